"""Kerberos messages (https://www.rfc-editor.org/rfc/rfc4120#section-5.4). What would be encrypted is filler.

Over UDP: `capture.exchange(client, kdc, kerberos.PORT, kerberos.as_request("ann"), kerberos.as_reply("ann"))`.
Over TCP, put each message through `framed`.
"""

from collections.abc import Sequence

from samples.traffic.der import element, integer, octets, sequence
from samples.traffic.framing import prefixed

PORT = 88
REALM = "CORP.EXAMPLE"
KRBTGT = f"krbtgt/{REALM}"
AES128, AES256, RC4 = 17, 18, 23
UNKNOWN_CLIENT, PREAUTH_FAILED, PREAUTH_REQUIRED = 6, 24, 25

_VERSION = integer(5)
_REALM = octets(REALM, 0x1B)
_TIME = octets("20370913024805Z", 0x18)
_NO_OPTIONS = element(3, bytes(5))


def framed(message: bytes) -> bytes:
    return prefixed(4, message)


def as_request(user: str, *, preauthenticated: bool = True, ciphers: Sequence[int] = (AES256, AES128, RC4)) -> bytes:
    proof = _padata(2, _encrypted(ciphers[0])) if preauthenticated else b""
    return _request(10, proof + _padata(128, _fields({0: element(1, b"\xff")})), {1: _name(user)}, KRBTGT, ciphers)


def tgs_request(service: str, *, ciphers: Sequence[int] = (AES256, AES128, RC4)) -> bytes:
    proof = _fields({0: _VERSION, 1: integer(14), 2: _NO_OPTIONS, 3: _ticket(KRBTGT, AES256), 4: _encrypted(AES256)})
    return _request(12, _padata(1, element(0x6E, proof)), {}, service, ciphers)


def as_reply(user: str, *, cipher: int = AES256, reply_cipher: int = AES256) -> bytes:
    return _reply(11, user, _ticket(KRBTGT, cipher), reply_cipher)


def tgs_reply(user: str, service: str, *, cipher: int = AES256) -> bytes:
    return _reply(13, user, _ticket(service, cipher), AES256)


def error(code: int, service: str = KRBTGT) -> bytes:
    fields = {0: _VERSION, 1: integer(30), 4: _TIME, 5: integer(0), 6: integer(code), 9: _REALM, 10: _name(service)}
    return element(0x7E, _fields(fields))


def _fields(fields: dict[int, bytes]) -> bytes:
    return sequence(*(element(0xA0 + number, value) for number, value in sorted(fields.items())))


def _name(name: str) -> bytes:
    return _fields({0: integer(1), 1: sequence(*(octets(part, 0x1B) for part in name.split("/")))})


def _encrypted(cipher: int) -> bytes:
    return _fields({0: integer(cipher), 2: octets(bytes(range(200)))})


def _padata(kind: int, value: bytes) -> bytes:
    return _fields({1: integer(kind), 2: octets(value)})


def _ticket(service: str, cipher: int) -> bytes:
    return element(0x61, _fields({0: _VERSION, 1: _REALM, 2: _name(service), 3: _encrypted(cipher)}))


def _request(kind: int, padata: bytes, client: dict[int, bytes], service: str, ciphers: Sequence[int]) -> bytes:
    body = {0: _NO_OPTIONS, 2: _REALM, 3: _name(service), 5: _TIME, 7: integer(1), 8: sequence(*map(integer, ciphers))}
    return element(
        0x60 + kind, _fields({1: _VERSION, 2: integer(kind), 3: sequence(padata), 4: _fields(body | client)})
    )


def _reply(kind: int, user: str, ticket: bytes, cipher: int) -> bytes:
    fields = {0: _VERSION, 1: integer(kind), 3: _REALM, 4: _name(user), 5: ticket, 6: _encrypted(cipher)}
    return element(0x60 + kind, _fields(fields))
