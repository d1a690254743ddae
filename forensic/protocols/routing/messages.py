"""Routing messages to rows."""

from collections.abc import Callable, Iterator
from functools import partial

from forensic.capture.relay import Handlers, Message, Relay
from forensic.protocols.routing import aodv, babel, batman, olsr, ospf, rpl, zigbee
from forensic.protocols.routing.fields import Fields
from forensic.protocols.routing.repeats import Repeater

# In the order of the framer's kinds of message.
_READERS: dict[str, Callable[[bytes, int], Iterator[Fields]]] = {
    "aodv": aodv.read,
    "olsr": olsr.read,
    "rpl": rpl.read,
    "babel": babel.read,
    "ospf": ospf.read,
    "batman": batman.read,
    "zigbee": zigbee.read,
}
_MOST_REMEMBERED = 4096


class RoutingMessages:
    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["routing"]
        self._repeater = Repeater(self._rows)
        self._first_rows: dict[tuple[str, bytes, bytes, int], int] = {}
        self.handlers: Handlers = [partial(self._add, protocol) for protocol in _READERS]

    def _add(self, protocol: str, message: Message) -> None:
        key = protocol, message.data, message.extra, message.tag
        if key in self._first_rows:
            self._repeater.repeat(self._first_rows[key], message.time, message.frame)
            return
        place: Fields = {"ts": message.time, "frame": message.frame, "protocol": protocol}
        place["vlan"] = message.tag if message.tag >= 0 else None
        addresses = message.extra
        for name in ("src_mac", "dst_mac", "sender", "receiver"):
            size = addresses[0]
            place[name], addresses = addresses[1 : 1 + size] or None, addresses[1 + size :]
        rows, fields = [], place
        for fields in _READERS[protocol](message.data, size):  # those before a malformed one are kept
            rows.append(self._rows.append(place | fields))
        if len(rows) == 1 and "listed" not in fields:
            if len(self._first_rows) == _MOST_REMEMBERED:
                self._first_rows.clear()
            self._first_rows[key] = rows[0]
