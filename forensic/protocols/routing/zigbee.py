"""Zigbee's network commands, of which only the header is in the clear.

Zigbee specification 05-3474, sections 3.3 and 3.4.
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields

_ALL_ROUTERS = 0xFFFC


class Header(dpkt.Packet):
    __byte_order__ = "<"
    __hdr__ = (
        ("control", "H", 9),
        ("target", "H", _ALL_ROUTERS),
        ("origin", "H", 0),
        ("radius", "B", 1),
        ("serial", "B", 0),
    )


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    header = Header(data)
    yield {
        # A link status is the command that goes to every router, for one hop.
        "kind": "hello" if header.target == _ALL_ROUTERS and header.radius == 1 else "command",
        "origin": header.origin.to_bytes(2),
        "target": header.target.to_bytes(2),
        "serial": header.serial,
    }
