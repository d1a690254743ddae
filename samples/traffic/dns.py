"""DNS messages, which also serve for mDNS and LLMNR (https://www.rfc-editor.org/rfc/rfc1035).

Packed here because dpkt refuses the record types that it does not know.
"""

import struct
from collections.abc import Sequence
from ipaddress import ip_address
from typing import NamedTuple

from samples.traffic.capture import Capture
from samples.traffic.framing import prefixed
from samples.traffic.host import Host

A, CNAME, SOA, NULL, PTR, MX, TXT, AAAA, SRV, HTTPS, ANY = 1, 5, 6, 10, 12, 15, 16, 28, 33, 65, 255
NOERROR, SERVFAIL, NXDOMAIN = 0, 2, 3
POINTER_TO_QUESTION = b"\xc0\x0c"


class Record(NamedTuple):
    """An answer of any type, as raw data. Without an owner, it belongs to the name that was asked for."""

    rtype: int
    data: bytes
    ttl: int = 300
    owner: str | None = None


def encode_name(name: str) -> bytes:
    return b"".join(prefixed(1, label) for label in name.encode().split(b".") if label) + b"\0"


def address(ip: str, ttl: int = 300, owner: str | None = None) -> Record:
    return Record(AAAA if ":" in ip else A, ip_address(ip).packed, ttl, owner)


def cname(target: str, ttl: int = 300) -> Record:
    return Record(CNAME, encode_name(target), ttl)


def txt(text: bytes, ttl: int = 300) -> Record:
    return Record(TXT, b"".join(prefixed(1, text[at : at + 255]) for at in range(0, len(text) or 1, 255)), ttl)


def query(name: str, qtype: int = A, *, identifier: int = 1) -> bytes:
    return _message(identifier, 0x0100, name, qtype, ())


def response(
    name: str, qtype: int = A, answers: Sequence[Record] = (), *, rcode: int = NOERROR, identifier: int = 1
) -> bytes:
    return _message(identifier, 0x8180 | rcode, name, qtype, answers)


def lookup(
    capture: Capture,
    client: Host,
    server: Host,
    name: str,
    *answers: Record | str,
    qtype: int | None = None,
    rcode: int = NOERROR,
) -> None:
    """A query over UDP and its response. An answer may be an address as text; `qtype` follows the last answer."""
    records = [address(answer) if isinstance(answer, str) else answer for answer in answers]
    qtype = qtype or (records[-1].rtype if records else A)
    identifier = capture.rng.getrandbits(16)
    answer = response(name, qtype, records, rcode=rcode, identifier=identifier)
    capture.exchange(client, server, 53, query(name, qtype, identifier=identifier), answer)


def over_tcp(message: bytes) -> bytes:
    return prefixed(2, message)


def _message(identifier: int, flags: int, name: str, qtype: int, answers: Sequence[Record]) -> bytes:
    parts = [
        struct.pack("!6H", identifier, flags, 1, len(answers), 0, 0),
        encode_name(name),
        struct.pack("!HH", qtype, 1),
    ]
    for record in answers:
        owner = POINTER_TO_QUESTION if record.owner is None else encode_name(record.owner)
        parts += [owner, struct.pack("!HHI", record.rtype, 1, record.ttl), prefixed(2, record.data)]
    return b"".join(parts)
