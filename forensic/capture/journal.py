"""The segments of a connection's current exchange, kept so that it can be read again if copies of them conflict.

The first reading takes each byte as it first comes. The others add rows to it, and take none away.
"""

import cython
from cython.cimports.forensic.capture.flow import Flow, address_of, server_port
from cython.cimports.forensic.capture.journal import GLIMPSE, SPARES
from cython.cimports.forensic.capture.memory import Buffer, release
from cython.cimports.forensic.capture.overlaps import (
    AS_READ,
    POLICIES,
    SOUNDEST,
    WIDEST_SPAN,
    Overlaps,
    Piece,
    add_piece,
    data_of,
    footprint,
    header_of,
    is_new,
    next_piece,
    sums_to_zero,
    word_sum,
)
from cython.cimports.forensic.capture.packet import ACK, SECOND, SYN, TCP, URG
from cython.cimports.forensic.capture.sessions import Conversation, Reader, Segment, is_midway
from cython.cimports.forensic.capture.tcp import position
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, first, same, u8
from cython.cimports.libc.string import memmove

_MOST_BYTES = cython.declare(Int, 1 << 20)  # in one journal
_RECENT = cython.declare(Int, 32 << 10)  # bytes of a direction that are kept though acknowledged
_LARGEST_SPARE = cython.declare(Int, 4096)
_MD5_OPTION = cython.declare(Int, 19)
_TIMESTAMP_OPTION = cython.declare(Int, 8)


@cython.cclass
class Rereader:
    def __init__(self, reader: Reader, overlaps: Overlaps) -> None:
        self._reader = reader
        self._overlaps = overlaps

    def __dealloc__(self) -> None:
        release(cython.address(self._versions))
        for index in range(self._spare_count):
            release(self._spares + index)

    def note(self, talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.void:
        """Called before the segment is read."""
        journal, direction = cython.address(talk.journal), talk.directions + sender
        end: Int = segment.start + segment.data.size
        is_repeat: cython.bint = segment.start < direction.next
        if is_repeat:
            if not 0 < journal.begins[sender] < end or _is_keep_alive(talk, sender, segment):
                return
        elif _opens_exchange(talk, sender) and self.settle(talk):
            self._reader.rewind(talk, False)  # the last version may have been a decoy that leaves a message open
        journal.last_sender = sender
        # A review goes through every piece, so a long journal has them less often.
        journal.unreviewed += segment.data.size + 64
        if journal.unreviewed > max(_RECENT, journal.pieces.size // 2) or _has_leapt(talk, sender, end):
            self._review(talk, sender, end)
        if not is_repeat and not _is_worth_keeping(talk, sender, segment):
            return
        if journal.pieces.size >= 2 * _MOST_BYTES:
            return
        if not journal.pieces.data and self._spare_count:
            self._spare_count -= 1
            journal.pieces = self._spares[self._spare_count]
        is_whole: cython.bint = sender == talk.session.flow.originator or is_repeat or journal.has_repeats[sender]
        data = segment.data if is_whole else first(segment.data, GLIMPSE)
        piece = add_piece(cython.address(journal.pieces), segment.start, segment.header.size, data)
        piece.time, piece.frame, piece.side, piece.ttl = segment.time, segment.frame, sender, segment.ttl
        journal.begins[sender] = journal.begins[sender] or segment.start
        # FTP, Telnet and rlogin send urgent data as a matter of course.
        if u8(segment.header, 13) & URG and server_port(talk.session.flow) not in (21, 23, 513):
            journal.has_urgent[sender] = True
        journal.has_repeats[sender] |= is_repeat

    def settle(self, talk: cython.pointer[Conversation]) -> cython.bint:
        """Read the other versions of this exchange, and forget it. Gives whether it had any."""
        has_reread: cython.bint = _is_doubtful(talk) and self._reread(talk)
        talk.journal.pieces.size = talk.journal.unreviewed = talk.journal.begins[0] = talk.journal.begins[1] = 0
        return has_reread

    def close(self, talk: cython.pointer[Conversation]) -> cython.void:
        """Settle, and take the journal's memory back."""
        self.settle(talk)
        if 0 < talk.journal.pieces.capacity <= _LARGEST_SPARE and self._spare_count < SPARES:
            self._spares[self._spare_count] = talk.journal.pieces
            self._spare_count += 1
            talk.journal.pieces = Buffer(cython.NULL, 0, 0)
        elif talk.journal.pieces.data:
            release(cython.address(talk.journal.pieces))

    def _review(self, talk: cython.pointer[Conversation], sender: Int, end: Int) -> cython.void:
        """In a long exchange, forget what the receiver has had for some time."""
        journal = cython.address(talk.journal)
        journal.unreviewed = 0
        has_room: cython.bint = journal.pieces.size < _MOST_BYTES and end - journal.begins[sender] < WIDEST_SPAN // 2
        if has_room and _is_doubtful(talk):
            return
        if _is_doubtful(talk) and self._reread(talk):
            self.settle(talk)
        else:
            _forget_old(talk)

    def _reread(self, talk: cython.pointer[Conversation]) -> cython.bint:
        """Gives whether there was another version."""
        time, frame = talk.session.time, talk.session.frame
        has_reread: cython.bint = False
        for side in range(2):
            if talk.journal.has_repeats[side] or talk.journal.has_urgent[side]:
                has_reread |= self._reread_side(talk, side)
            talk.journal.has_repeats[side] = talk.journal.has_urgent[side] = False
        if has_reread and talk.session.flow.ignored:
            self._reader.rewind(talk, False)
        talk.session.time, talk.session.frame = time, frame
        return has_reread

    def _reread_side(self, talk: cython.pointer[Conversation], side: Int) -> cython.bint:
        flow, pieces, base = talk.session.flow, cython.address(talk.journal.pieces), talk.journal.begins[side]
        self._overlaps.paint(pieces, side, base, AS_READ)
        conflict = self._overlaps.compare()
        if conflict.size > _padding(pieces, side):
            self._overlaps.report(conflict, "segments", address_of(flow, side), address_of(flow, 1 - side))
        if conflict.size:
            self._versions.size = 0
            is_new(cython.address(self._versions), self._overlaps.version())
            piece: cython.pointer[Piece] = cython.NULL
            while piece := next_piece(pieces, piece):
                piece.merit = _merit(flow, piece)
            for policy in range(1, cython.cast(Int, POLICIES)):
                self._overlaps.paint(pieces, side, base, policy)
                if is_new(cython.address(self._versions), self._overlaps.version()):
                    self._replay(talk, side, False)
        if talk.journal.has_urgent[side]:
            self._overlaps.paint(pieces, side, base, SOUNDEST)
            self._replay(talk, side, True)
        return conflict.size > 0 or talk.journal.has_urgent[side]

    def _replay(self, talk: cython.pointer[Conversation], side: Int, without_urgent: cython.bint) -> cython.void:
        """Read the exchange with one side's bytes as last painted. Most programs never get an urgent byte."""
        pieces, witness = cython.address(talk.journal.pieces), self._witness(cython.address(talk.journal.pieces), side)
        reached = cython.declare(Int[2])
        reached[0], reached[1] = talk.journal.begins[0], talk.journal.begins[1]
        self._reader.rewind(talk, reached[talk.session.flow.originator] == 1)
        piece: cython.pointer[Piece] = cython.NULL
        while piece := next_piece(pieces, piece):
            sender: Int = piece.side
            start, end = max(piece.start, reached[sender]), piece.start + piece.size
            if end <= start:
                continue
            talk.session.time, talk.session.frame = piece.time, witness if witness and sender == side else piece.frame
            if start > reached[sender]:
                self._reader.miss(talk, sender, start - reached[sender])
            data = (
                self._overlaps.painted(start, end - start)
                if sender == side
                else after(data_of(piece), start - piece.start)
            )
            urgent: Int = piece.start + be16(header_of(piece), 18) - 1
            if without_urgent and sender == side and u8(header_of(piece), 13) & URG and start <= urgent < end:
                self._reader.read_stream(talk, sender, first(data, urgent - start))
                data = after(data, urgent - start + 1)
            self._reader.read_stream(talk, sender, data)
            reached[sender] = end
        for sender in range(2):
            if 0 < reached[sender] < talk.directions[sender].next:
                self._reader.miss(talk, sender, talk.directions[sender].next - reached[sender])

    def _witness(self, pieces: cython.pointer[Buffer], side: Int) -> Int:
        """A frame that shows bytes of the version last painted, which the first reading lacks; or 0."""
        piece: cython.pointer[Piece] = cython.NULL
        while piece := next_piece(pieces, piece):
            if (
                piece.side == side
                and piece.differs
                and same(data_of(piece), self._overlaps.painted(piece.start, piece.size))
            ):
                return piece.frame
        return 0


@cython.cfunc
@cython.nogil
@cython.inline
def _is_doubtful(talk: cython.pointer[Conversation]) -> cython.bint:
    journal = cython.address(talk.journal)
    return journal.has_repeats[0] | journal.has_repeats[1] | journal.has_urgent[0] | journal.has_urgent[1]


@cython.cfunc
@cython.nogil
@cython.inline
def _opens_exchange(talk: cython.pointer[Conversation], sender: Int) -> cython.bint:
    """The originator speaks again, after a whole message that has arrived and been answered."""
    flow = talk.session.flow
    if sender != flow.originator or talk.journal.last_sender == sender or not talk.journal.begins[sender]:
        return False
    return flow.sides[sender].acknowledged >= talk.directions[sender].next and not is_midway(talk, sender)


@cython.cfunc
@cython.nogil
@cython.inline
def _has_leapt(talk: cython.pointer[Conversation], sender: Int, end: Int) -> cython.bint:
    """Over a long gap, so that what follows is out of the journal's reach until the old pieces go."""
    is_far: cython.bint = end - talk.directions[sender].next > _RECENT
    return is_far and 64 * talk.journal.unreviewed > talk.journal.pieces.size


@cython.cfunc
@cython.nogil
@cython.inline
def _is_worth_keeping(talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.bint:
    """Bulk that the parser skips is not, unless it may be a decoy that makes the parser skip it."""
    journal = cython.address(talk.journal)
    if journal.begins[sender] and not 0 <= segment.start - journal.begins[sender] < WIDEST_SPAN // 2:
        return False
    if talk.directions[sender].to_skip >= segment.size and not journal.has_repeats[sender]:
        return sender == talk.session.flow.originator and journal.pieces.size < _RECENT // 4
    return journal.pieces.size < _MOST_BYTES


@cython.cfunc
@cython.nogil
def _is_keep_alive(talk: cython.pointer[Conversation], sender: Int, segment: cython.pointer[Segment]) -> cython.bint:
    """It repeats the last position with any byte (RFC 9293, 3.8.4)."""
    flow = talk.session.flow
    if segment.size != 1 or segment.start + 1 != talk.directions[sender].next:
        return False
    if flow.sides[1 - sender].packets:
        return flow.sides[sender].acknowledged > segment.start
    return segment.time - talk.session.time >= SECOND // 2


@cython.cfunc
@cython.nogil
def _padding(pieces: cython.pointer[Buffer], side: Int) -> Int:
    """Some devices count the zeros that fill a short Ethernet frame in its IP length."""
    size: Int = 0
    piece: cython.pointer[Piece] = cython.NULL
    while piece := next_piece(pieces, piece):
        if piece.side == side and piece.header_size + piece.size == 26 and not word_sum(data_of(piece)):
            size += piece.size
    return size


@cython.cfunc
@cython.nogil
def _forget_old(talk: cython.pointer[Conversation]) -> cython.void:
    flow, journal = talk.session.flow, cython.address(talk.journal)
    is_crowded: cython.bint = journal.pieces.size > _MOST_BYTES // 2
    kept: Int = 0
    journal.begins[0] = journal.begins[1] = 0
    piece: cython.pointer[Piece] = next_piece(cython.address(journal.pieces), cython.NULL)
    while piece:
        later: cython.pointer[Piece] = next_piece(cython.address(journal.pieces), piece)
        side, end, size = piece.side, piece.start + piece.size, footprint(piece)
        has_arrived: cython.bint = end <= flow.sides[side].acknowledged or not flow.sides[1 - side].packets
        if not has_arrived or not (is_crowded or end < talk.directions[side].next - _RECENT):
            journal.begins[side] = journal.begins[side] or piece.start
            memmove(journal.pieces.data + kept, piece, size)
            kept += size
        piece = later
    journal.pieces.size = kept


@cython.cfunc
@cython.nogil
def _merit(flow: cython.pointer[Flow], piece: cython.pointer[Piece]) -> Int:
    """Decoys are made so that the receiver drops them, or never gets them, or takes them for old (RFC 7323, 5)."""
    header, peer = header_of(piece), flow.sides + 1 - piece.side
    pseudo_header: Int = word_sum(address_of(flow, 0)) + word_sum(address_of(flow, 1)) + TCP + header.size + piece.size
    soundness: Int = sums_to_zero(data_of(piece), pseudo_header + word_sum(header))
    soundness += u8(header, 13) & (SYN | ACK) == ACK
    soundness += position(peer, be32(header, 8)) <= peer.sent
    soundness += not _option(header, _MD5_OPTION).size
    stamp = _option(header, _TIMESTAMP_OPTION)
    return (soundness << 8 | piece.ttl) << 33 | (be32(stamp, 2) if stamp.size else cython.cast(Int, 1) << 32)


@cython.cfunc
@cython.nogil
def _option(header: Octets, kind: Int) -> Octets:
    """The options from the one of this kind on, or nothing."""
    options = after(header, 20)
    while u8(options, 0) not in (0, kind):
        options = after(options, 1 if u8(options, 0) == 1 else max(2, u8(options, 1)))
    return options if u8(options, 0) else first(options, 0)
