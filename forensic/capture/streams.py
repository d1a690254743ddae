"""TCP segments put in order: each direction by sequence number, and a reply after what it acknowledges.

Where segments overlap, the first in that order is passed on; `journal` sees to the others.
"""

import cython
from cython.cimports.forensic.capture.flow import ESTABLISHED, INACTIVE, Flow
from cython.cimports.forensic.capture.journal import Rereader, is_bulk
from cython.cimports.forensic.capture.memory import allocate, append, release
from cython.cimports.forensic.capture.overlaps import Overlaps
from cython.cimports.forensic.capture.packet import ACK, RST, SECOND, SYN, TCP, Packet, payload_size
from cython.cimports.forensic.capture.sessions import Conversation, Reader, Segment, conversation_of, is_midway
from cython.cimports.forensic.capture.tcp import position
from cython.cimports.forensic.capture.wire import Int, after, first, octets
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

_MOST_HELD_BYTES = cython.declare(Int, 4 << 20)  # in one direction of one flow
_MOST_KEPT_BYTES = cython.declare(Int, 128 << 20)  # in all flows
# What the receiver has acknowledged will not be sent again, so it can only be a little late in the capture.
_PATIENCE = cython.declare(Int, SECOND)
_PATIENCE_SEGMENTS = cython.declare(Int, 256)


@cython.cclass
class Streams:
    def __init__(self, reader: Reader, overlaps: Overlaps) -> None:
        self.reader = reader
        self._rereader = Rereader(reader, overlaps)

    def __dealloc__(self) -> None:
        release(cython.address(self._talks))

    def deliver(self, flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        if packet.protocol != TCP:
            self.reader.read_datagram(flow, sender, packet)
        else:
            if payload_size(packet) and not packet.flags & RST:
                self._take(self._open(flow), sender, packet)
            if flow.session:
                self._follow_up(cython.cast(cython.pointer[Conversation], flow.session))
        if flow.ignored:
            self.close(flow)

    def close(self, flow: cython.pointer[Flow]) -> cython.void:
        if not flow.session:
            return
        talk = conversation_of(flow)
        if flow.key.protocol == TCP:
            self._empty(talk)
            self._talks.size -= cython.sizeof(cython.p_void)
            last: cython.pointer[Conversation] = _talks(self)[_talk_count(self)]
            last.place = talk.place
            _talks(self)[talk.place] = last
        self.reader.close(talk)

    def _open(self, flow: cython.pointer[Flow]) -> cython.pointer[Conversation]:
        if flow.session:
            return cython.cast(cython.pointer[Conversation], flow.session)
        talk: cython.pointer[Conversation] = conversation_of(flow)
        talk.place = _talk_count(self)
        append(cython.address(self._talks), octets(cython.address(talk), cython.sizeof(cython.p_void)))
        return talk

    def _follow_up(self, talk: cython.pointer[Conversation]) -> cython.void:
        flow = talk.session.flow
        if flow.ignored and not talk.deaf_until:
            talk.deaf_until = talk.directions[flow.originator].next
        if talk.deaf_until:
            # What made the parsers give up may be a decoy, until the receiver has acknowledged it.
            client = flow.sides + flow.originator
            is_soon: cython.bint = talk.directions[flow.originator].next - talk.deaf_until < _MOST_HELD_BYTES
            flow.ignored = not (flow.saw_syn and is_soon and 0 < client.acknowledged < talk.deaf_until)
            if flow.ignored:
                self._rereader.settle(talk)
        elif flow.sides[0].did_close and flow.sides[1].did_close and not is_midway(talk, flow.originator):
            self._close_journal(talk)
        if self._kept_bytes > _MOST_KEPT_BYTES:
            self._make_room()

    def _take(self, talk: cython.pointer[Conversation], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        flow = talk.session.flow
        own, peer = flow.sides + sender, flow.sides + 1 - sender
        segment = cython.declare(Segment)
        segment.start = position(own, packet.seq) + (packet.flags & SYN != 0)
        segment.size, segment.data = payload_size(packet), packet.rest
        segment.header = first(packet.segment, packet.rest.data - packet.segment.data)
        segment.time, segment.frame, segment.ttl = packet.time, packet.frame, packet.ttl
        # Less the one position that a FIN takes.
        knows_peer: cython.bint = peer.state != INACTIVE or own.state == ESTABLISHED
        segment.follows = position(peer, packet.ack) - 1 if packet.flags & ACK and knows_peer else 0
        direction = talk.directions + sender
        if segment.start < direction.missed_end and 0 < own.acknowledged <= segment.start >= direction.missed_start:
            # What made us move on was forged or never arrived, and this is what the receiver reads.
            self.reader.miss(talk, sender, direction.to_skip + 1)
            direction.next, direction.missed_end = segment.start, 0
        is_old: cython.bint = segment.start + segment.size <= direction.next
        if is_old or (not direction.held and _is_ready(talk, sender, cython.address(segment))):
            self._pass_on(talk, sender, cython.address(segment))
        else:
            self._hold(talk, sender, cython.address(segment))
        if direction.held or talk.directions[1 - sender].held:
            self._release_ready(talk)
            for side in range(2):
                while _is_overdue(talk, side, packet.time):
                    self._force(talk, side)

    def _hold(self, talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.void:
        direction = talk.directions + sender
        header_size: Int = segment.header.size
        copy = cython.cast(cython.pointer[Segment], allocate(_weight(segment)))
        copy[0] = segment[0]
        memcpy(copy + 1, segment.header.data, header_size + segment.data.size)
        copy.header.data = cython.cast(cython.p_uchar, copy + 1)
        copy.data.data = copy.header.data + header_size
        copy.below[0] = copy.below[1] = cython.NULL
        direction.held = _merged(direction.held, copy)
        direction.held_count += 1
        direction.held_bytes += _weight(copy)
        self._kept_bytes += _weight(copy)

    def _release_ready(self, talk: cython.pointer[Conversation]) -> cython.void:
        sender: Int = 0
        stuck: Int = 0
        while stuck < 2:
            segment = talk.directions[sender].held
            if segment and _is_ready(talk, sender, segment):
                self._release_first(talk, sender)
                stuck = 0
            else:
                sender, stuck = 1 - sender, stuck + 1

    def _release_first(self, talk: cython.pointer[Conversation], sender: Int) -> cython.void:
        direction = talk.directions + sender
        segment = direction.held
        direction.held = _merged(segment.below[0], segment.below[1])
        direction.held_count -= 1
        direction.held_bytes -= _weight(segment)
        self._kept_bytes -= _weight(segment)
        if 0 < talk.session.flow.sides[sender].acknowledged < direction.missed_end:
            talk.session.flow.misses = 0  # bytes that the receiver has not reached are no reason to give the flow up
        self._pass_on(talk, sender, segment)
        free(segment)

    def _force(self, talk: cython.pointer[Conversation], sender: Int) -> cython.void:
        """Stop waiting for whatever the first held segment lacks."""
        other = talk.directions + 1 - sender
        follows = talk.directions[sender].held.follows
        while other.held and other.held.start < follows:
            self._release_first(talk, 1 - sender)
        other.excused = max(other.excused, follows)
        self._release_first(talk, sender)
        self._release_ready(talk)

    def _empty(self, talk: cython.pointer[Conversation]) -> cython.void:
        """Read all that it keeps."""
        for sender in range(2):
            while talk.directions[sender].held:
                self._force(talk, sender)
        self._close_journal(talk)

    def _close_journal(self, talk: cython.pointer[Conversation]) -> cython.void:
        self._kept_bytes -= talk.journal.pieces.capacity
        self._rereader.close(talk)

    def _make_room(self) -> cython.void:
        """At the cost of those that keep the most, so that junk does not crowd out a request."""
        share: Int = self._kept_bytes // (2 * _talk_count(self))
        for place in range(_talk_count(self)):
            talk: cython.pointer[Conversation] = _talks(self)[place]
            if talk.directions[0].held_bytes + talk.directions[1].held_bytes + talk.journal.pieces.capacity > share:
                self._empty(talk)

    def _pass_on(
        self, talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]
    ) -> cython.void:
        direction = talk.directions + sender
        end = segment.start + segment.size
        if not is_bulk(talk, sender, segment):
            self._kept_bytes -= talk.journal.pieces.capacity
            self._rereader.note(talk, sender, segment)
            self._kept_bytes += talk.journal.pieces.capacity
        if end <= direction.next:
            return
        talk.session.time, talk.session.frame = segment.time, segment.frame
        if segment.start > direction.next:
            self._miss(talk, sender, direction.next, segment.start)
            direction.next = segment.start
        fresh = after(segment.data, direction.next - segment.start)
        if fresh.size:
            self.reader.read_stream(talk, sender, fresh)
        if direction.next + fresh.size < end:
            self._miss(talk, sender, direction.next + fresh.size, end)
        direction.next = end

    def _miss(self, talk: cython.pointer[Conversation], sender: Int, start: Int, end: Int) -> cython.void:
        direction = talk.directions + sender
        if direction.missed_end <= talk.session.flow.sides[sender].acknowledged:
            direction.missed_start, direction.missed_end = start, end
        self.reader.miss(talk, sender, end - start)


@cython.cfunc
@cython.nogil
@cython.inline
def _talks(streams: Streams) -> cython.pointer[cython.pointer[Conversation]]:
    return cython.cast(cython.pointer[cython.pointer[Conversation]], streams._talks.data)


@cython.cfunc
@cython.nogil
@cython.inline
def _talk_count(streams: Streams) -> Int:
    return streams._talks.size // cython.sizeof(cython.p_void)


@cython.cfunc
@cython.nogil
@cython.inline
def _weight(segment: cython.pointer[Segment]) -> Int:
    return cython.sizeof(Segment) + segment.header.size + segment.data.size


@cython.cfunc
@cython.nogil
def _merged(one: cython.pointer[Segment], other: cython.pointer[Segment]) -> cython.pointer[Segment]:
    """Of two skew heaps, whose tops are the segments that start lowest and, of those, came first."""
    top: cython.pointer[Segment] = cython.NULL
    link: cython.pointer[cython.pointer[Segment]] = cython.address(top)
    while one and other:
        if other.start < one.start or (other.start == one.start and other.frame < one.frame):
            one, other = other, one
        link[0] = one
        link = cython.address(one.below[0])
        rest: cython.pointer[Segment] = one.below[1]
        one.below[1] = one.below[0]
        one = rest
    link[0] = one or other
    return top


@cython.cfunc
@cython.nogil
def _is_overdue(talk: cython.pointer[Conversation], sender: Int, time: Int) -> cython.bint:
    direction = talk.directions + sender
    if not direction.held:
        return False
    if direction.held_bytes > _MOST_HELD_BYTES:
        return True
    may_be_resent: cython.bint = direction.held.start > max(
        direction.next, talk.session.flow.sides[sender].acknowledged
    )
    return not may_be_resent and (time - direction.held.time > _PATIENCE or direction.held_count > _PATIENCE_SEGMENTS)


@cython.cfunc
@cython.nogil
@cython.inline
def _is_ready(talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.bint:
    other = talk.directions + 1 - sender
    return segment.start <= talk.directions[sender].next and segment.follows <= max(other.next, other.excused)
