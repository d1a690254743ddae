"""AODV.

https://www.rfc-editor.org/rfc/rfc3561
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields, addresses_in

_UNKNOWN_SEQUENCE = 0x0800


class Request(dpkt.Packet):
    __hdr__ = (
        ("type", "B", 1),
        ("flags", "H", 0),
        ("hops", "B", 0),
        ("id", "I", 0),
        ("target", "4s", bytes(4)),
        ("sequence", "I", 0),
        ("origin", "4s", bytes(4)),
        ("origin_sequence", "I", 0),
    )


class Reply(dpkt.Packet):
    __hdr__ = (
        ("type", "B", 2),
        ("flags", "H", 0),
        ("hops", "B", 0),
        ("target", "4s", bytes(4)),
        ("sequence", "I", 0),
        ("origin", "4s", bytes(4)),
        ("lifetime", "I", 0),
    )


class Error(dpkt.Packet):
    __hdr__ = (("type", "B", 3), ("flags", "H", 0), ("count", "B", 0))


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    if data[0] == 1:
        request = Request(data)
        yield {
            "kind": "request",
            "origin": request.origin,
            "target": request.target,
            "serial": request.id,
            "sequence": None if request.flags & _UNKNOWN_SEQUENCE else request.sequence,
            "origin_sequence": request.origin_sequence,
            "hops": request.hops,
        }
    elif data[0] == 2:
        reply = Reply(data)
        yield {
            "kind": "hello" if reply.origin == reply.target else "reply",
            "origin": reply.origin,
            "target": reply.target,
            "sequence": reply.sequence,
            "hops": reply.hops,
            "lifetime": reply.lifetime / 1000,
        }
    elif data[0] == 3:
        error = Error(data)
        yield {"kind": "error", "listed": addresses_in(error.data[: 8 * error.count], 4, 8)}
    elif data[0] == 4:
        yield {"kind": "acknowledgement"}
