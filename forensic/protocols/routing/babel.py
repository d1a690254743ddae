"""Babel.

https://www.rfc-editor.org/rfc/rfc8966#section-4
"""

from collections.abc import Iterator

import dpkt

from forensic.protocols.routing.fields import Fields, addresses_in, options_in

_HELLO, _HEARD_YOU, _ROUTER_ID, _UPDATE = 4, 5, 6, 8
_REQUESTS = (9, 10)
_LEAST_SIZES = {_HELLO: 6, _ROUTER_ID: 10, _UPDATE: 10}
_ADDRESS_SIZES = {1: 4, 2: 16, 4: 4}  # by encoding
_LINK_LOCAL = b"\xfe\x80" + bytes(6)


class Hello(dpkt.Packet):
    __hdr__ = (("flags", "H", 0), ("serial", "H", 0), ("interval", "H", 400))


class Update(dpkt.Packet):
    __hdr__ = (
        ("encoding", "B", 2),
        ("flags", "B", 0),
        ("prefix_bits", "B", 0),
        ("omitted", "B", 0),
        ("interval", "H", 0),
        ("sequence", "H", 0),
        ("metric", "H", 0),
    )


def read(data: bytes, _address_size: int) -> Iterator[Fields]:
    origin, is_malformed = None, False
    default_prefixes: dict[int, bytes] = {}
    for kind, value in options_in(data[4 : 4 + int.from_bytes(data[2:4])]):
        if len(value) < _LEAST_SIZES.get(kind, 0):
            is_malformed = True
        elif kind == _HELLO:
            hello = Hello(value)
            yield {"kind": "hello", "serial": hello.serial, "lifetime": hello.interval / 100}
        elif kind == _HEARD_YOU and value[:1] in (b"\1", b"\2", b"\3"):
            size = _ADDRESS_SIZES.get(value[0], 16)
            address = (_LINK_LOCAL * (value[0] == 3) + value[6:])[:size]
            yield {"kind": "heard-you", "metric": int.from_bytes(value[2:4]), "listed": addresses_in(address, size)}
        elif kind == _ROUTER_ID:
            origin = value[2:10]
        elif kind == _UPDATE:
            update = Update(value)
            prefix = _prefix(update, default_prefixes)
            if prefix and update.flags & 0x40:
                origin = prefix[-8:].rjust(8, b"\0")
            yield {
                "kind": "update",
                "origin": origin,
                "target": prefix,
                "sequence": update.sequence,
                "metric": update.metric,
            }
        elif kind in _REQUESTS:
            yield {"kind": "request"}
    if is_malformed:
        raise dpkt.NeedData("Babel message")


def _prefix(update: Update, defaults: dict[int, bytes]) -> bytes | None:
    size = _ADDRESS_SIZES.get(update.encoding)
    if not size:
        return None
    whole = defaults.get(update.encoding, bytes(size))[: update.omitted] + update.data
    prefix = whole[: min(size, (update.prefix_bits + 7) // 8)].ljust(size, b"\0")
    if update.flags & 0x80:
        defaults[update.encoding] = prefix
    return prefix
