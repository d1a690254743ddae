"""Routing messages to rows."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from forensic.capture.relay import Handlers, Message, Relay
from forensic.protocols.routing import aodv, babel, batman, olsr, ospf, rpl, zigbee
from forensic.protocols.routing.fields import Fields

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


class RoutingMessages:
    def __init__(self, relay: Relay) -> None:
        self._rows = relay.tables["routing"]
        self.handlers: Handlers = [partial(self._add, protocol) for protocol in _READERS]

    def _add(self, protocol: str, message: Message) -> None:
        place = {"ts": message.time, "frame": message.frame, "vlan": message.tag if message.tag >= 0 else None}
        for fields in _parsed(protocol, message.data, message.extra):
            self._rows.append(fields | place)


@lru_cache(1024)  # most messages are hellos, which repeat word for word
def _parsed(protocol: str, data: bytes, addresses: bytes) -> list[Fields]:
    link: Fields = {"protocol": protocol.encode()}
    for name in ("src_mac", "dst_mac", "sender", "receiver"):
        size = addresses[0]
        link[name], addresses = addresses[1 : 1 + size] or None, addresses[1 + size :]
    return [link | fields for fields in _READERS[protocol](data, size)]
