"""RPL.

https://www.rfc-editor.org/rfc/rfc6550#section-6
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields, addresses_in, options_in

_CONFIGURATION, _TARGET, _TRANSIT = 4, 5, 6


class Dio(dpkt.Packet):
    __hdr__ = (
        ("instance", "B", 0),
        ("version", "B", 240),
        ("rank", "H", 256),
        ("mode", "B", 0),
        ("trigger", "B", 0),
        ("flags", "H", 0),
        ("dodag", "16s", bytes(16)),
    )


class Dao(dpkt.Packet):
    __hdr__ = (("instance", "B", 0), ("flags", "B", 0), ("reserved", "B", 0), ("sequence", "B", 0))


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    """The data starts at the ICMPv6 header."""
    code, body = data[1], data[4:]
    if code == 1:
        yield _advertisement(Dio(body))
    elif code == 2:
        yield _registration(Dao(body))
    else:
        yield {"kind": {0: "dis", 3: "dao-ack"}.get(code, "other")}


def _advertisement(dio: Dio) -> Fields:
    settings = dict(options_in(dio.data)).get(_CONFIGURATION)
    return {
        "kind": "dio",
        "target": dio.dodag,
        "serial": dio.instance,
        "sequence": dio.version,
        "metric": dio.rank,
        "rank_step": int.from_bytes(settings[6:8]) if settings else None,
    }


def _registration(dao: Dao) -> Fields:
    options = dict(options_in(dao.data[16:] if dao.flags & 0x40 else dao.data))
    target, transit = options.get(_TARGET), options.get(_TRANSIT, b"")
    return {
        "kind": "dao",
        "target": target[2:18].ljust(16, b"\0") if target else None,
        "serial": dao.instance,
        "sequence": dao.sequence,
        "lifetime": transit[3] if len(transit) >= 4 else None,
        "listed": addresses_in(transit[4:], 16),  # the parent, in non-storing mode
    }
