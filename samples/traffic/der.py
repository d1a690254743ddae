"""ASN.1 elements, for Kerberos and LDAP (https://www.itu.int/rec/T-REC-X.690)."""


def element(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    size = len(content).to_bytes(max(1, (len(content).bit_length() + 7) // 8))
    return bytes([tag]) + (size if len(content) < 128 else bytes([0x80 + len(size)]) + size) + content


def sequence(*parts: bytes) -> bytes:
    return element(0x30, *parts)


def integer(value: int, tag: int = 2) -> bytes:
    return element(tag, value.to_bytes(value.bit_length() // 8 + 1, signed=True))


def octets(value: str | bytes, tag: int = 4) -> bytes:
    return element(tag, value.encode() if isinstance(value, str) else value)
