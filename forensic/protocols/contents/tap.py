"""The way by which a compiled parser passes what it would otherwise skip to a listener in Python."""

from collections.abc import Callable

import cython
from cython.cimports.forensic.capture.parser import Session
from cython.cimports.forensic.capture.relay import Framer, Relay
from cython.cimports.forensic.capture.sessions import Conversation
from cython.cimports.forensic.capture.tcp import stream_size
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, literal, nothing, view_of
from cython.cimports.forensic.protocols.contents.tap import HANG_UP
from cython.cimports.forensic.protocols.file_types import mime_type

from forensic.capture.relay import Handlers
from forensic.tables.columns import Table
from forensic.tables.schemas.contents import FILES


def type_of(start: bytes) -> bytes | None:
    kind = mime_type(view_of(start))
    return as_bytes(literal(kind)) if kind else None


def sent_in_all(session: cython.pointer[Session], side: Int) -> Int:
    """The bytes that one side sent, captured or not; -1 unless it was seen to finish."""
    return stream_size(session.flow.sides + side) if session.flow.sides[side].sent_fin else -1


def is_drained(session: cython.pointer[Session]) -> cython.bint:
    """Whether the direction at hand has been read up to its FIN."""
    talk = cython.cast(cython.pointer[Conversation], session)
    side: Int = talk.client if session.from_client else 1 - talk.client
    return 0 <= sent_in_all(session, side) < talk.directions[side].next


@cython.cclass
class Tap(Framer):
    """It stands among the parsers to share their relay, and recognises no flow itself."""

    def __init__(self, listener: Callable[..., object], store: Callable[..., object]) -> None:
        """Each flow gets a `listener`, made from the one `store`, which is made from the relay."""
        super().__init__()
        self._listener, self._store = listener, store

    def fills(self) -> tuple[Table, ...]:
        return (FILES,)

    def handlers(self, relay: Relay) -> Handlers:
        return self._listener(relay.shared(self._store)).handlers()

    def send(self, session: cython.pointer[Session], event: Int, tag: Int, data: Octets, extra: Octets) -> cython.void:
        # A framer keeps its place in the session's state, which here is another parser's.
        kept: Int = session.state[0]
        self.forward(session, event, tag, data, extra)
        if event == HANG_UP:
            Framer.close(self, session)
        session.state[0] = kept

    def signal(self, session: cython.pointer[Session], event: Int, tag: Int) -> cython.void:
        self.send(session, event, tag, nothing(), nothing())

    def hang_up(self, session: cython.pointer[Session]) -> cython.void:
        self.signal(session, HANG_UP, 0)
