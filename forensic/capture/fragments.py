"""IP datagrams put together from their fragments. Where fragments conflict, each likely version is given."""

import cython
from cython.cimports.forensic.capture.fragments import Coverage, Datagram, Head, Reassembled
from cython.cimports.forensic.capture.keys import fixed_hash, number_of, release_index
from cython.cimports.forensic.capture.memory import allocate, append, append_int, contents, pad_to, release
from cython.cimports.forensic.capture.overlaps import (
    AS_READ,
    LATEST,
    POLICIES,
    Overlaps,
    Piece,
    add_piece,
    is_new,
    sums_to_zero,
)
from cython.cimports.forensic.capture.packet import SECOND, Packet, payload_size
from cython.cimports.forensic.capture.wire import Int, Octets, first, octets
from cython.cimports.libc.stdlib import free
from cython.cimports.libc.string import memcpy

_LONGEST_DATAGRAM = cython.declare(Int, 1 << 16)
_MOST_PIECES = cython.declare(Int, 1 << 15)  # of one datagram: four times as many as it can need
_MOST_DATAGRAMS = cython.declare(Int, 1 << 18)
_MOST_BYTES = cython.declare(Int, 64 << 20)
_LIFETIME = cython.declare(Int, 60 * SECOND)
_REMEMBERED = cython.declare(Int, 256)  # whole datagrams, in case a decoy completed one


@cython.cclass
class Fragments:
    def __init__(self, overlaps: Overlaps) -> None:
        self._overlaps = overlaps

    def __dealloc__(self) -> None:
        packet = cython.declare(Packet)
        while self.take(cython.address(packet)):
            pass
        for place in range(_count(self)):
            self._forget(place)
        release(cython.address(self._datagrams))
        release_index(cython.address(self._keys))
        release(cython.address(self._places))
        release(cython.address(self._key))

    def add(self, packet: cython.pointer[Packet], depth: Int) -> cython.void:
        """What this fragment completes or pushes out is then `ready`."""
        start, size = packet.fragment_offset, payload_size(packet)
        if start + size > _LONGEST_DATAGRAM:
            self.incomplete += 1
            return
        merit = _merit(packet)
        datagram = self._datagram_for(packet, merit)
        if not datagram.piece_count or (not start and datagram.head.packet.fragment_offset):
            _keep_head(cython.address(datagram.head), packet, depth)
            datagram.head.packet.ip_length -= size
        self._held_bytes -= _weight(datagram)
        overlaps: cython.bint = _add_fragment(datagram, packet, merit)
        self._held_bytes += _weight(datagram)
        whole_size: Int = 0
        for index in range(2):
            if datagram.sizes[index] <= datagram.sent.unbroken:
                whole_size = max(whole_size, datagram.sizes[index])
        if whole_size and (overlaps or whole_size != datagram.whole_size):
            datagram.whole_size = whole_size
            self._give_out(datagram, packet)
        if self._held_bytes >= _MOST_BYTES or _count(self) >= _MOST_DATAGRAMS:
            self._give_up(_MOST_DATAGRAMS // 2, _MOST_BYTES // 2)

    def take(self, packet: cython.pointer[Packet]) -> cython.bint:
        """The packet becomes the next datagram that is ready, until the next call.

        One that was given up is as if cut short, or is a fragment if its start is lost.
        """
        free(self._lent)
        self._lent = self.ready
        if not self.ready:
            return False
        packet[0], self.depth = self.ready.head.packet, self.ready.head.depth
        self.ready = self.ready.later
        return True

    def give_up_all(self) -> cython.bint:
        """Gives whether that made any ready."""
        self._give_up(0, 0)
        return self.ready != cython.NULL

    def _datagram_for(self, packet: cython.pointer[Packet], merit: Int) -> cython.pointer[Datagram]:
        place: cython.pointer[Int] = self._place(packet)
        datagram: cython.pointer[Datagram] = _all(self)[place[0] - 1] if place[0] else cython.NULL
        if datagram and _belongs(datagram, packet, merit):
            return datagram
        old: Int = _count(self) - _REMEMBERED
        if old >= 0 and _all(self)[old] and _all(self)[old].whole_size:
            self._forget(old)
        datagram = cython.cast(cython.pointer[Datagram], allocate(cython.sizeof(Datagram)))
        datagram.began, datagram.first_offset, datagram.least_merit = packet.time, packet.fragment_offset, merit
        append(cython.address(self._datagrams), octets(cython.address(datagram), cython.sizeof(cython.p_void)))
        self._held_bytes += _weight(datagram)
        place[0] = _count(self)
        return datagram

    def _place(self, packet: cython.pointer[Packet]) -> cython.pointer[Int]:
        key = cython.address(self._key)
        key.size = 0
        append_int(key, packet.ip_id << 8 | (packet.protocol if packet.source.size == 4 else 0))
        append(key, packet.source)
        append(key, packet.destination)
        number = number_of(cython.address(self._keys), contents(key))
        pad_to(cython.address(self._places), (number + 1) * cython.sizeof(Int))
        return cython.cast(cython.pointer[Int], self._places.data) + number

    def _give_up(self, most_kept: Int, most_bytes: Int) -> cython.void:
        """The oldest go first, so that junk cannot push out a datagram that has only just begun."""
        release_index(cython.address(self._keys))
        self._places.size = 0
        kept: Int = 0
        for place in range(_count(self)):
            datagram = _all(self)[place]
            if datagram and (self._held_bytes > most_bytes or _count(self) - place > most_kept):
                if not datagram.whole_size:
                    self.incomplete += 1
                    self._give_out(datagram, cython.NULL)
                self._forget(place)
            elif datagram:
                _all(self)[kept] = datagram
                kept += 1
                self._place(cython.address(datagram.head.packet))[0] = kept
        self._datagrams.size = kept * cython.sizeof(cython.p_void)

    def _forget(self, place: Int) -> cython.void:
        datagram = _all(self)[place]
        if datagram:
            self._held_bytes -= _weight(datagram)
            release(cython.address(datagram.pieces))
            release(cython.address(datagram.versions))
            release(cython.address(datagram.sent.blocks))
            release(cython.address(datagram.captured.blocks))
            free(datagram)
            _all(self)[place] = cython.NULL

    def _give_out(self, datagram: cython.pointer[Datagram], completing: cython.pointer[Packet]) -> cython.void:
        head, pieces = cython.address(datagram.head.packet), cython.address(datagram.pieces)
        self._overlaps.paint(pieces, 0, 0, AS_READ)
        self._queue(datagram, completing)
        if datagram.overlapped and not datagram.contested:
            conflict = self._overlaps.compare()
            datagram.contested = conflict.size > 0
            if datagram.contested:
                self._overlaps.report(conflict, "fragments", head.source, head.destination)
        if datagram.contested or datagram.sizes[0] != datagram.sizes[1]:
            # A late fragment can matter only to a receiver that never had the one before it.
            for policy in range(
                cython.cast(Int, LATEST if datagram.rounds or not completing else 1), cython.cast(Int, POLICIES)
            ):
                self._overlaps.paint(pieces, 0, 0, policy)
                self._queue(datagram, completing)
        datagram.rounds += 1

    def _queue(self, datagram: cython.pointer[Datagram], completing: cython.pointer[Packet]) -> cython.void:
        """The version last painted, unless it has been given before."""
        start: cython.pointer[Piece] = self._overlaps.best_first()
        last: cython.pointer[Piece] = self._overlaps.best_last(
            datagram.sent.unbroken if completing else _LONGEST_DATAGRAM
        )
        size: Int = last.start + last.size + last.uncaptured if last else datagram.sent.end
        data = self._overlaps.painted(0, min(size, datagram.captured.unbroken, datagram.captured.end))
        protocol: Int = start.protocol if start else datagram.head.packet.protocol
        if not is_new(cython.address(datagram.versions), fixed_hash(data, protocol)):
            return
        whole = cython.cast(cython.pointer[Reassembled], allocate(cython.sizeof(Reassembled) + data.size))
        _keep_head(cython.address(whole.head), cython.address(datagram.head.packet), datagram.head.depth)
        packet = cython.address(whole.head.packet)
        packet.rest = _copied(cython.cast(cython.p_uchar, whole + 1), data)
        packet.protocol, packet.uncaptured, packet.more_fragments = protocol, size - data.size, False
        packet.ip_length += size
        if completing:
            packet.time, packet.frame = completing.time, completing.frame
        if self.ready:
            self._last_ready.later = whole
        else:
            self.ready = whole
        self._last_ready = whole


@cython.cfunc
@cython.nogil
@cython.inline
def _all(fragments: Fragments) -> cython.pointer[cython.pointer[Datagram]]:
    return cython.cast(cython.pointer[cython.pointer[Datagram]], fragments._datagrams.data)


@cython.cfunc
@cython.nogil
@cython.inline
def _count(fragments: Fragments) -> Int:
    return fragments._datagrams.size // cython.sizeof(cython.p_void)


@cython.cfunc
@cython.nogil
def _weight(datagram: cython.pointer[Datagram]) -> Int:
    return (
        cython.sizeof(Datagram)
        + datagram.pieces.capacity
        + datagram.sent.blocks.capacity
        + datagram.captured.blocks.capacity
    )


@cython.cfunc
@cython.nogil
def _merit(packet: cython.pointer[Packet]) -> Int:
    """Decoys have a wrong header checksum, a TTL too low to arrive, or options that the receiver refuses."""
    header_size: Int = packet.ip_length - payload_size(packet)
    is_sound: cython.bint = packet.source.size != 4 or sums_to_zero(octets(packet.source.data - 12, header_size), 0)
    return (is_sound << 8 | packet.ttl) * _LONGEST_DATAGRAM - header_size


@cython.cfunc
@cython.nogil
def _belongs(datagram: cython.pointer[Datagram], packet: cython.pointer[Packet], merit: Int) -> cython.bint:
    """Ids come round again, and a sender that reuses one begins as it began before."""
    if not -_LIFETIME < packet.time - datagram.began < _LIFETIME or datagram.piece_count >= _MOST_PIECES:
        return False
    if not datagram.whole_size:
        return True
    if datagram.rounds >= 64 or datagram.rounds * datagram.piece_count > 2 * _MOST_PIECES:
        return False
    follows_closely: cython.bint = (
        packet.time - datagram.latest < SECOND and packet.fragment_offset != datagram.first_offset
    )
    return follows_closely or datagram.contested or merit > datagram.least_merit


@cython.cfunc
@cython.nogil
def _add_fragment(datagram: cython.pointer[Datagram], packet: cython.pointer[Packet], merit: Int) -> cython.bint:
    """Gives whether it overlaps another."""
    start, size = packet.fragment_offset, payload_size(packet)
    piece = add_piece(cython.address(datagram.pieces), start, 0, packet.rest)
    piece.time, piece.frame, piece.merit, piece.ttl = packet.time, packet.frame, merit, packet.ttl
    piece.is_last, piece.protocol, piece.uncaptured = not packet.more_fragments, packet.protocol, packet.uncaptured
    datagram.piece_count += 1
    datagram.latest, datagram.least_merit = packet.time, min(datagram.least_merit, merit)
    if piece.is_last:
        datagram.sizes[0], datagram.sizes[1] = datagram.sizes[0] or start + size, start + size
    _cover(cython.address(datagram.captured), start, packet.rest.size, piece.is_last and not packet.uncaptured)
    overlaps: cython.bint = _cover(cython.address(datagram.sent), start, size, piece.is_last)
    datagram.overlapped |= overlaps
    return overlaps


@cython.cfunc
@cython.nogil
def _cover(coverage: cython.pointer[Coverage], start: Int, size: Int, is_last: cython.bint) -> cython.bint:
    """Gives whether any of it was covered before. Only the last fragment may end within a block."""
    end: Int = (start + size + (7 if is_last else 0)) // 8
    pad_to(cython.address(coverage.blocks), end // 8 + 1)
    bits = coverage.blocks.data
    was_covered: cython.bint = False
    for block in range(start // 8, end):
        was_covered |= bits[block >> 3] >> (block & 7) & 1
        bits[block >> 3] |= 1 << (block & 7)
    while bits[coverage.unbroken >> 6] >> (coverage.unbroken >> 3 & 7) & 1:
        coverage.unbroken += 8
    coverage.end = max(coverage.end, start + size)
    return was_covered


@cython.cfunc
@cython.nogil
def _keep_head(head: cython.pointer[Head], packet: cython.pointer[Packet], depth: Int) -> cython.void:
    head.packet, head.depth = packet[0], depth
    head.packet.source = _copied(head.addresses, first(packet.source, 16))
    head.packet.destination = _copied(head.addresses + 16, first(packet.destination, 16))
    head.packet.source_mac = _copied(head.addresses + 32, first(packet.source_mac, 8))
    head.packet.destination_mac = _copied(head.addresses + 40, first(packet.destination_mac, 8))


@cython.cfunc
@cython.nogil
def _copied(home: cython.p_uchar, view: Octets) -> Octets:
    memcpy(home, view.data, view.size)
    return octets(home, view.size)
