"""TCP segments put in order: each direction by sequence number, and a reply after what it acknowledges.

Where segments overlap, the first to come counts.
"""

import cython
from cython.cimports.forensic.capture.flow import ESTABLISHED, INACTIVE, Flow
from cython.cimports.forensic.capture.memory import allocate
from cython.cimports.forensic.capture.packet import ACK, RST, SECOND, SYN, TCP, Packet, payload_size
from cython.cimports.forensic.capture.sessions import Conversation, Reader, Segment, conversation_of
from cython.cimports.forensic.capture.tcp import position
from cython.cimports.forensic.capture.wire import Int, after, octets
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

_MOST_HELD_SEGMENTS = cython.declare(Int, 1024)  # in one direction of one flow
_MOST_HELD_BYTES = cython.declare(Int, 128 << 20)  # in all flows
# What the receiver has acknowledged will not be sent again, so it can only be a little late in the capture.
_PATIENCE = cython.declare(Int, SECOND)
_PATIENCE_SEGMENTS = cython.declare(Int, 256)


@cython.cclass
class Streams:
    def __init__(self, reader: Reader) -> None:
        self.reader = reader

    def deliver(self, flow: cython.pointer[Flow], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        if packet.protocol != TCP:
            self.reader.read_datagram(flow, sender, packet)
        elif payload_size(packet) and not packet.flags & RST:
            self._take(conversation_of(flow), sender, packet)
        if flow.ignored:
            self.close(flow)

    def close(self, flow: cython.pointer[Flow]) -> cython.void:
        if not flow.session:
            return
        talk = conversation_of(flow)
        for sender in range(2):
            while talk.directions[sender].held:
                self._force(talk, sender)
        self.reader.close(talk)

    def _take(self, talk: cython.pointer[Conversation], sender: Int, packet: cython.pointer[Packet]) -> cython.void:
        flow = talk.session.flow
        own, peer = flow.sides + sender, flow.sides + 1 - sender
        segment = cython.declare(Segment)
        segment.start = position(own, packet.seq) + (packet.flags & SYN != 0)
        segment.size, segment.data = payload_size(packet), packet.rest
        segment.time, segment.frame = packet.time, packet.frame
        # Less the one position that a FIN takes.
        knows_peer: cython.bint = peer.state != INACTIVE or own.state == ESTABLISHED
        segment.follows = position(peer, packet.ack) - 1 if packet.flags & ACK and knows_peer else 0
        direction = talk.directions + sender
        if segment.start < direction.missed_end and 0 < own.acknowledged <= segment.start >= direction.missed_start:
            # What made us move on was forged or never arrived, and this is what the receiver reads.
            self.reader.miss(talk, sender, direction.to_skip + 1)
            direction.next, direction.missed_end = segment.start, 0
        if not direction.held and _is_ready(talk, sender, cython.address(segment)):
            self._pass_on(talk, sender, cython.address(segment))
        elif segment.start + segment.size > direction.next:
            self._hold(talk, sender, cython.address(segment))
        if direction.held or talk.directions[1 - sender].held:
            self._release_ready(talk)
            for side in range(2):
                while self._is_overdue(talk, side, packet.time):
                    self._force(talk, side)

    def _hold(self, talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.void:
        direction = talk.directions + sender
        copy = cython.cast(cython.pointer[Segment], allocate(cython.sizeof(Segment) + segment.data.size))
        copy[0] = segment[0]
        copy.data = octets(memcpy(copy + 1, segment.data.data, segment.data.size), segment.data.size)
        link = cython.address(direction.held)
        if direction.held and direction.last_held.start <= copy.start:
            link = cython.address(direction.last_held.later)
        while link[0] and link[0].start <= copy.start:
            link = cython.address(link[0].later)
        copy.later, link[0] = link[0], copy
        if not copy.later:
            direction.last_held = copy
        direction.held_count += 1
        self._held_bytes += cython.sizeof(Segment) + copy.data.size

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
        direction.held = segment.later
        direction.held_count -= 1
        self._held_bytes -= cython.sizeof(Segment) + segment.data.size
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

    def _is_overdue(self, talk: cython.pointer[Conversation], sender: Int, time: Int) -> cython.bint:
        direction = talk.directions + sender
        if not direction.held:
            return False
        if direction.held_count > _MOST_HELD_SEGMENTS or self._held_bytes > _MOST_HELD_BYTES:
            return True
        may_be_resent: cython.bint = direction.held.start > max(
            direction.next, talk.session.flow.sides[sender].acknowledged
        )
        return not may_be_resent and (
            time - direction.held.time > _PATIENCE or direction.held_count > _PATIENCE_SEGMENTS
        )

    def _pass_on(
        self, talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]
    ) -> cython.void:
        direction = talk.directions + sender
        end = segment.start + segment.size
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
def _is_ready(talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.bint:
    other = talk.directions + 1 - sender
    return segment.start <= talk.directions[sender].next and segment.follows <= max(other.next, other.excused)
