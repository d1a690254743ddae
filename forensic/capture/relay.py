"""The bridge from the packet loop to the protocols that are parsed in Python, with dpkt.

A `Framer` cuts a flow into messages and queues the parts that can become a row. One queue keeps them in the order of
the capture, so that no result depends on when it is drained.
"""

from collections.abc import Callable, Sequence
from typing import TypeVar

import cython
from cython.cimports.forensic.capture.memory import append, contents, release
from cython.cimports.forensic.capture.parser import STRANGER, Parser, Session
from cython.cimports.forensic.capture.relay import CLOSING, Envelope
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, as_bytes, first, nothing, octets, part, view_of
from cython.cimports.libc.string import memcpy

from forensic.tables.columns import Table

Shared = TypeVar("Shared")
Handlers = Sequence[Callable[["Message"], None]]  # one flow's, by kind of message


@cython.cclass
class Message:
    """`tag` and `extra` hold what the framer knows beyond the message's own bytes."""

    def add_row(self, rows: Rows, values: dict) -> int:  # type: ignore[type-arg]
        row = rows.add_message(self.flow, self.time, self.frame)
        rows.put(row, values)
        return row


@cython.cclass
class Relay:
    def __init__(self, parsers: list) -> None:  # type: ignore[type-arg]
        self._parsers = [parser for parser in parsers if isinstance(parser, Framer)]
        self._handlers = {}  # type: ignore[var-annotated]
        self._shared = {}  # type: ignore[var-annotated]
        self.tables = {table.name: Rows(table) for parser in self._parsers for table in parser.fills()}
        for number, parser in enumerate(self._parsers):
            framer: Framer = parser
            framer.relay, framer.number = self, number

    def __dealloc__(self) -> None:
        release(cython.address(self._queue))

    def shared(self, kind: Callable[..., Shared]) -> Shared:
        """The one `kind(relay)` of this case, for what is remembered from flow to flow."""
        if kind not in self._shared:
            self._shared[kind] = kind(self)
        return self._shared[kind]

    def take(self, least: int) -> bytes:
        """Empty the queue, if it holds so many bytes. Only between batches of packets."""
        if self._queue.size < least:
            return b""
        batch = as_bytes(contents(cython.address(self._queue)))
        self._queue.size = 0
        return batch

    def drain(self, batch: bytes) -> None:
        """Parse what `take` gave. This may run beside the packet loop, which never touches these tables."""
        from dpkt import UnpackError

        envelope = cython.declare(Envelope)
        rest = view_of(batch)
        while rest.size:
            memcpy(cython.address(envelope), rest.data, cython.sizeof(Envelope))
            rest = after(rest, cython.sizeof(Envelope))
            try:
                self._deliver(cython.address(envelope), rest)
            except UnpackError:
                self.unparsed += 1
            rest = after(rest, envelope.data_size + envelope.extra_size)

    def notes(self) -> list[str]:
        counts = {
            "Protocol messages left out as malformed or cut off": self.unparsed + self.unframed,
            "Encrypted or compressed SMB and LDAP messages, not judged": self.sealed,
        }
        return [f"{what}: {count:,}." for what, count in counts.items() if count]

    def _deliver(self, envelope: cython.pointer[Envelope], rest: Octets) -> cython.void:
        flow: object = envelope.flow
        if envelope.kind == CLOSING:
            del self._handlers[flow]
            return
        handlers = self._handlers.get(flow)
        if handlers is None:
            handlers = self._handlers[flow] = self._parsers[envelope.parser].handlers(self)
        message: Message = Message.__new__(Message)
        message.flow, message.time, message.frame = envelope.flow, envelope.time, envelope.frame
        message.tag, message.from_client = envelope.tag, envelope.from_client
        message.data = as_bytes(first(rest, envelope.data_size))
        message.extra = as_bytes(part(rest, envelope.data_size, envelope.extra_size))
        handlers[envelope.kind](message)


@cython.cclass
class Framer(Parser):
    """A subclass recognises its protocol as any parser does, and overrides the methods from here to `break_off`."""

    def __init__(self) -> None:
        self.tables = []  # type: ignore[var-annotated]

    def fills(self) -> tuple[Table, ...]:
        raise NotImplementedError

    def handlers(self, relay: Relay) -> Handlers:
        """The Python side of a new flow. It is imported here, when a capture first needs it."""
        raise NotImplementedError

    def measure(self, session: cython.pointer[Session], data: Octets) -> Int:
        """The size of the message that starts here; 0 if that takes more bytes; -1 if none does."""
        return -1

    def wanted(self, session: cython.pointer[Session], data: Octets) -> Int:
        """How much of that message to wait for. The rest is skipped."""
        return 1 << 16

    def select(self, session: cython.pointer[Session], message: Octets, size: Int) -> cython.void:
        """Forward what matters of the start of a message of this size."""

    def break_off(self, session: cython.pointer[Session]) -> cython.void:
        """This direction has lost its place."""

    def forward(
        self, session: cython.pointer[Session], kind: Int, tag: Int, data: Octets, extra: Octets
    ) -> cython.void:
        if kind != CLOSING:
            session.state[0] = session.flow.row + 1
        envelope = cython.declare(Envelope)
        envelope.flow, envelope.time, envelope.frame = session.state[0] - 1, session.time, session.frame
        envelope.tag, envelope.parser, envelope.kind = tag, self.number, kind
        envelope.from_client, envelope.data_size, envelope.extra_size = session.from_client, data.size, extra.size
        queue = cython.address(self.relay._queue)
        append(queue, octets(cython.address(envelope), cython.sizeof(Envelope)))
        append(queue, data)
        append(queue, extra)

    @cython.cfunc
    @cython.nogil
    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        size = self.measure(session, data)
        if size < 0:
            self.relay.unframed += 1
            self.break_off(session)
            # Another message may follow the malformed one in the same segment.
            for at in range(1, data.size):
                if self.stream_role(session.flow, after(data, at)) != STRANGER:
                    return at
        if size <= 0:
            return size
        wanted: Int = min(size, self.wanted(session, data))
        if data.size < wanted:
            return 0
        self.select(session, first(data, wanted), size)
        return size

    @cython.cfunc
    @cython.nogil
    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        size = self.measure(session, unread)
        if size > 0:
            self.select(session, unread, size)
        self.break_off(session)

    @cython.cfunc
    @cython.nogil
    def close(self, session: cython.pointer[Session]) -> cython.void:
        if session.state[0]:
            self.forward(session, CLOSING, 0, nothing(), nothing())
