"""batman-adv's own messages, in compatibility version 15.

https://github.com/torvalds/linux/blob/master/include/uapi/linux/batadv_packet.h
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields


class OriginatorIv(dpkt.Packet):
    __hdr__ = (
        ("type", "B", 0),
        ("version", "B", 15),
        ("ttl", "B", 50),
        ("flags", "B", 0),
        ("sequence", "I", 0),
        ("origin", "6s", bytes(6)),
        ("previous", "6s", bytes(6)),
        ("reserved", "B", 0),
        ("quality", "B", 255),
        ("extra_size", "H", 0),
    )


class OriginatorV(dpkt.Packet):
    __hdr__ = (
        ("type", "B", 4),
        ("version", "B", 15),
        ("ttl", "B", 50),
        ("flags", "B", 0),
        ("sequence", "I", 0),
        ("origin", "6s", bytes(6)),
        ("extra_size", "H", 0),
        ("quality", "I", 0xFFFFFFFF),
    )


class Probe(dpkt.Packet):
    __hdr__ = (
        ("type", "B", 3),
        ("version", "B", 15),
        ("origin", "6s", bytes(6)),
        ("serial", "I", 0),
        ("interval", "I", 500),
    )


_FIRST_TTL = 50
_ORIGINATORS = {b"\x00\x0f": OriginatorIv, b"\x04\x0f": OriginatorV}


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    if data[0] == 3:
        probe = Probe(data)
        yield {"kind": "hello", "origin": probe.origin, "serial": probe.serial, "lifetime": probe.interval / 1000}
    at = 0
    while (header := _ORIGINATORS.get(data[at : at + 2])) and at + header.__hdr_len__ <= len(data):
        message = header(data[at : at + header.__hdr_len__])
        yield {
            # In B.A.T.M.A.N. IV a node's own announcement is also its hello.
            "kind": "hello" if header is OriginatorIv and message.ttl == _FIRST_TTL else "update",
            "origin": message.origin,
            "target": message.origin,
            "sequence": message.sequence,
            "hops": max(_FIRST_TTL - message.ttl, 0),
            "metric": message.quality,
        }
        at += header.__hdr_len__ + message.extra_size
