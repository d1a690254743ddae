"""OSPF, versions 2 and 3.

https://www.rfc-editor.org/rfc/rfc2328#appendix-A and https://www.rfc-editor.org/rfc/rfc5340#appendix-A
"""

from collections.abc import Iterator

import dpkt
from dpkt.ospf import OSPF

from forensic.protocols.routing.fields import Fields, addresses_in

_KINDS = {1: "hello", 2: "description", 3: "request", 4: "update", 5: "acknowledgement"}
_LONGEST_LIFE = 3600


class Header3(dpkt.Packet):
    __hdr__ = (*OSPF.__hdr__[:6], ("instance", "H", 0))


class Advertisement(dpkt.Packet):
    __hdr__ = (
        ("age", "H", 0),
        ("type", "H", 1),
        ("id", "4s", bytes(4)),
        ("origin", "4s", bytes(4)),
        ("sequence", "i", -0x7FFFFFFF),
        ("checksum", "H", 0),
        ("size", "H", 20),
    )


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    header = OSPF(data) if data[0] == 2 else Header3(data)
    body = data[header.__hdr_len__ : header.len]
    fields: Fields = {"kind": _KINDS.get(header.type, "other"), "router": header.router.to_bytes(4)}
    if header.type == 1:
        dead_interval = int.from_bytes(body[8:12] if header.v == 2 else body[10:12])
        yield fields | {
            "lifetime": dead_interval,
            "listed": addresses_in(body[20:], 4),
            "is_cut": header.len > len(data),
        }
    elif header.type != 4:
        yield fields
    else:
        at = 4
        while at + Advertisement.__hdr_len__ <= len(body):
            state = Advertisement(body[at : at + Advertisement.__hdr_len__])
            yield fields | {
                "origin": state.origin,
                "target": state.id,
                "serial": state.type & 0xFF if header.v == 2 else state.type,
                "sequence": state.sequence,
                "lifetime": _LONGEST_LIFE - (state.age & 0x7FFF),
            }
            at += max(state.size, Advertisement.__hdr_len__)
