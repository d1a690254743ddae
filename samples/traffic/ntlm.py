"""NTLM's three tokens (https://learn.microsoft.com/openspecs/windows_protocols/ms-nlmp, 2.2.1). Proofs are filler."""

import struct

_FLAGS = struct.pack("<I", 0x00888205)  # Unicode, with the server's names


def wide(text: str) -> bytes:
    return text.encode("utf-16-le")


def negotiate() -> bytes:
    return b"NTLMSSP\0\x01\0\0\0" + _FLAGS + bytes(16)


def challenge(server: str = "FILES", dns_domain: str = "corp.example") -> bytes:
    names = {1: wide(server), 3: wide(f"{server.lower()}.{dns_domain}"), 0: b""}
    info = b"".join(struct.pack("<HH", kind, len(name)) + name for kind, name in names.items())
    return b"NTLMSSP\0\x02\0\0\0" + _pointer(b"", 48) + _FLAGS + b"12345678" + bytes(8) + _pointer(info, 48) + info


def authenticate(user: str, domain: str = "CORP", host: str = "DESK") -> bytes:
    pointers, payload = b"", b""
    for field in (bytes(24), bytes(range(24)), wide(domain), wide(user), wide(host), b""):
        pointers += _pointer(field, 64 + len(payload))
        payload += field
    return b"NTLMSSP\0\x03\0\0\0" + pointers + _FLAGS + payload


def _pointer(field: bytes, at: int) -> bytes:
    return struct.pack("<HHI", len(field), len(field), at)
