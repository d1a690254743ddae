"""What goes over FTP's data connections, named by the commands on the control channel. Listings are left out."""

import re
from dataclasses import dataclass

from forensic.capture.relay import Message, Relay
from forensic.protocols.contents.store import Flaw, Label, Listener, Store, Transfer
from forensic.protocols.pending import Pending

_UPLOADS = (b"STOR", b"STOU", b"APPE")
_LISTINGS = (b"LIST", b"NLST", b"MLSD")
_ABORTED = (426, 451, 452, 551, 552)
_SIZE = re.compile(rb"\((\d{1,18}) bytes\)")


@dataclass
class _Order:
    """What was asked of one data connection."""

    verb: bytes = b""
    path: bytes | None = None
    size: int | None = None
    flaw: Flaw | None = None


class _Orders(Pending[_Order]):
    """By the frame that announced the port."""

    def __init__(self, relay: Relay) -> None:
        super().__init__()


class FtpListener(Listener):
    """To a control channel, or to a data connection."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._orders = store.relay.shared(_Orders)
        self._announced, self._running = _Order(), _Order()
        self._is_restarted = self._is_compressed = False
        self._data: Transfer | None = None

    def begin(self, message: Message) -> None:
        self._announced = _Order()
        self._orders.add(message.tag, self._announced)

    def field(self, message: Message) -> None:
        """A command and its argument, or a reply's code, as the tag, and text."""
        verb = message.data.upper()
        if not message.from_client:
            if message.tag in _ABORTED:
                self._running.flaw = Flaw.FAILED
            elif message.tag == 150 and (size := _SIZE.search(message.data)):
                self._running.size = int(size[1])
        elif verb == b"REST":
            self._is_restarted = message.extra.strip() != b"0"
        elif verb == b"MODE":
            self._is_compressed = message.extra.strip().upper() != b"S"
        elif verb in (b"RETR", *_UPLOADS, *_LISTINGS):
            order = self._running = self._announced
            order.verb, order.path = verb, message.extra
            is_part, self._is_restarted = self._is_restarted or verb == b"APPE", False
            order.flaw = Flaw.UNDECODED if self._is_compressed else Flaw.PART if is_part else None

    def content(self, message: Message) -> None:
        if self._data is None:
            self._data, self._running = Transfer(self.store.spool(), message), self._orders.pop(message.tag, _Order())
        self._data.add(message)

    def end(self, message: Message) -> None:
        """The tag is the number of bytes sent, or -1 if that is not known."""
        if self._data is None:
            return
        order, spool = self._running, self._data.spool
        if order.verb not in _LISTINGS:
            is_short = message.tag < 0 or spool.size < (order.size or 0)
            flaw = order.flaw or (Flaw.GAP if spool.size < message.tag else Flaw.UNFINISHED if is_short else None)
            name = order.path and order.path.rpartition(b"/")[2]
            label = Label("FTP", order.verb in _UPLOADS, name, order.path, order.size)
            self.store.add(self._data, label, spool.blocks(0, spool.size), flaw)
        spool.discard()
