"""What a protocol's module implements. One parser serves every flow, and keeps each flow's state in its session."""

import cython
from cython.cimports.forensic.capture.flow import Flow
from cython.cimports.forensic.capture.memory import Buffer, append_int, drop_front, int_at, int_count, release
from cython.cimports.forensic.capture.packet import Packet
from cython.cimports.forensic.capture.parser import STRANGER, Role, Session
from cython.cimports.forensic.capture.wire import Int, Octets
from cython.cimports.libc.string import memmove

_MOST_AWAITED = cython.declare(Int, 512)


def expect(session: cython.pointer[Session], ticket: Int, row: Int) -> cython.void:
    """Note that a reply with this ticket will complete this row."""
    awaited = cython.address(session.awaited)
    if int_count(awaited) == 2 * _MOST_AWAITED:
        drop_front(awaited, awaited.size // 2)
    append_int(awaited, ticket)
    append_int(awaited, row)


def await_only_latest(session: cython.pointer[Session]) -> cython.void:
    """When replies may be lost, the next is most likely to the latest request."""
    drop_front(cython.address(session.awaited), session.awaited.size - 2 * cython.sizeof(Int))


def claim(session: cython.pointer[Session], ticket: Int) -> Int:
    """The oldest row that awaits this ticket, or -1."""
    awaited = cython.address(session.awaited)
    for at in range(0, int_count(awaited), 2):
        if int_at(awaited, at) == ticket:
            row = int_at(awaited, at + 1)
            awaited.size -= 16
            memmove(awaited.data + 8 * at, awaited.data + 8 * at + 16, awaited.size - 8 * at)
            return row
    return -1


@cython.cclass
class Parser:
    """A subclass lists its `Rows` in `tables`, and overrides the methods for the ways that its protocol travels."""

    def __dealloc__(self) -> None:
        release(cython.address(self.work))

    def stream_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        """Recognise a TCP stream by how it starts. A short start is offered again, with more, up to 32 bytes."""
        return STRANGER

    def junk_before(self, flow: cython.pointer[Flow], data: Octets) -> Int:
        """Where a client's first message starts in bytes that no parser recognises, or 0."""
        return 0

    def feed(self, session: cython.pointer[Session], data: Octets) -> Int:
        """Read from one direction's bytes, in order. Gives how many are dealt with.

        0 waits for more. More than `data.size` skips bytes still to come, even if they were not captured.
        -1 says that this is not the protocol: see `resumes`.
        """
        return -1

    def interrupt(self, session: cython.pointer[Session], unread: Octets) -> cython.void:
        """This direction breaks off, at a gap or at the end. `unread` is the start of a message, or empty."""

    def resumes(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        """After a gap or a refusal, whether reading can go on from this segment."""
        return self.stream_role(session.flow, data) != STRANGER

    def overhear(self, session: cython.pointer[Session], data: Octets) -> cython.bint:
        """The last parser is shown the TCP bytes that none has recognised. Gives whether it wants more.

        If another parser takes the flow after all, the session is wiped; otherwise `close` is called at the end.
        """
        return False

    def datagram_role(self, flow: cython.pointer[Flow], data: Octets) -> Role:
        """Recognise a flow that is not TCP, by one of its first datagrams."""
        return STRANGER

    def datagram(self, session: cython.pointer[Session], data: Octets) -> cython.void:
        """Read one datagram."""

    def close(self, session: cython.pointer[Session]) -> cython.void:
        """The last call for this session."""

    def frame(self, packet: cython.pointer[Packet]) -> cython.bint:
        """Take a frame that is not IP, if `packet.layer` is this protocol."""
        return False

    def blank(self) -> cython.pointer[Buffer]:
        """An empty buffer to compose a value in."""
        self.work.size = 0
        return cython.address(self.work)

    def finish(self) -> None:
        """Complete the tables, after the last packet."""
