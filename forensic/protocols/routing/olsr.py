"""OLSR, with olsrd's link quality messages.

https://www.rfc-editor.org/rfc/rfc3626
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields, addresses_in

_KINDS = {1: "hello", 2: "update", 3: "interfaces", 4: "networks", 201: "hello", 202: "update"}
_LOST_LINK = 3


def _header(address_size: int) -> tuple[tuple[str, str, object], ...]:
    origin = ("origin", f"{address_size}s", bytes(address_size))
    return (
        ("type", "B", 1),
        ("validity", "B", 0),
        ("size", "H", 0),
        origin,
        ("ttl", "B", 1),
        ("hops", "B", 0),
        ("serial", "H", 0),
    )


class Message(dpkt.Packet):
    __hdr__ = _header(4)


class Message6(dpkt.Packet):
    __hdr__ = _header(16)


def read(data: bytes, address_size: int) -> Iterator[Fields]:
    header = Message if address_size == 4 else Message6
    at = 4
    while at + header.__hdr_len__ <= len(data):
        size = int.from_bytes(data[at + 2 : at + 4])
        message = header(data[at : at + size])
        at += size
        kind = _KINDS.get(message.type, "other")
        fields: Fields = {
            "kind": kind,
            "origin": message.origin,
            "serial": message.serial,
            "hops": message.hops,
            "lifetime": (16 + (message.validity >> 4)) * 2 ** (message.validity & 15) / 256,
            "is_cut": at > len(data),
        }
        stride = address_size + 4 * (message.type > 200)
        if kind == "hello":
            fields["listed"] = _neighbours(message.data[4:], address_size, stride)
        elif kind == "update":
            fields["sequence"] = int.from_bytes(message.data[:2])
            fields["listed"] = addresses_in(message.data[4:], address_size, stride)
        elif kind == "interfaces":
            fields["listed"] = addresses_in(message.data, address_size)
        yield fields


def _neighbours(links: bytes, address_size: int, stride: int) -> list[str]:
    heard, at = [], 0
    while (size := int.from_bytes(links[at + 2 : at + 4])) >= 4:
        if links[at] & 3 != _LOST_LINK:
            heard += addresses_in(links[at + 4 : at + size], address_size, stride)
        at += size
    return heard
