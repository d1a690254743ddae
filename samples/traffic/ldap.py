"""LDAP messages (https://www.rfc-editor.org/rfc/rfc4511#section-4)."""

from collections.abc import Sequence

from samples.traffic.der import element, integer, octets, sequence
from samples.traffic.framing import prefixed

PORT = 389
BASE = "DC=corp,DC=example"
IN_PROGRESS, INVALID_CREDENTIALS = 14, 49
_ENUMERATED = 0x0A


def bind(name: str, password: str, number: int = 1) -> bytes:
    return _message(number, 0x60, integer(3), octets(name), octets(password, 0x80))


def sasl_bind(token: bytes, number: int = 1) -> bytes:
    return _message(number, 0x60, integer(3), octets(""), element(0xA3, octets("GSS-SPNEGO"), octets(token)))


def bind_result(code: int = 0, number: int = 1, token: bytes = b"") -> bytes:
    return _message(number, 0x61, _result(code), token and octets(token, 0x87))


def search(condition: bytes, attributes: Sequence[str] = (), number: int = 2) -> bytes:
    """Of the whole tree. `condition` comes from the functions below."""
    options = integer(2, _ENUMERATED) + integer(0, _ENUMERATED) + integer(0) + integer(0) + element(1, b"\0")
    return _message(number, 0x63, octets(BASE), options, condition, sequence(*map(octets, attributes)))


def search_results(names: Sequence[str], number: int = 2) -> bytes:
    entries = b"".join(_message(number, 0x64, octets(f"CN={name},{BASE}"), sequence()) for name in names)
    return entries + _message(number, 0x65, _result(0))


def equals(attribute: str, value: str) -> bytes:
    return element(0xA3, octets(attribute), octets(value))


def present(attribute: str) -> bytes:
    return octets(attribute, 0x87)


def has_bits(attribute: str, bits: int) -> bytes:
    return element(0xA9, octets("1.2.840.113556.1.4.803", 0x81), octets(attribute, 0x82), octets(str(bits), 0x83))


def all_of(*conditions: bytes) -> bytes:
    return element(0xA0, *conditions)


def signed(messages: bytes) -> bytes:
    """In a SASL buffer, behind NTLM's signature."""
    return prefixed(4, b"\x01" + bytes(15) + messages)


def _message(number: int, tag: int, *parts: bytes) -> bytes:
    return sequence(integer(number), element(tag, *parts))


def _result(code: int) -> bytes:
    return integer(code, _ENUMERATED) + octets("") + octets("")
