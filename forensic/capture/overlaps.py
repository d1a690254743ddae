"""Segments or fragments that give different bytes for the same place, and the versions that receivers make of them.

A capture does not show which copy the receiver kept, so every likely version is read. See Ptacek and Newsham,
"Insertion, Evasion, and Denial of Service" (1998), and RFC 1071 for checksums.
"""

import cython
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.memory import (
    Buffer,
    append_int,
    contents,
    extend,
    int_at,
    int_count,
    pad_to,
    release,
)
from cython.cimports.forensic.capture.overlaps import (
    AS_READ,
    EARLIEST,
    FURTHEST,
    HIGHEST,
    LOWEST_EARLIEST,
    LOWEST_LATEST,
    LOWEST_LONGEST,
    SOUNDEST,
    WIDEST_SPAN,
    Conflict,
    Piece,
    Ranked,
    data_of,
    next_piece,
)
from cython.cimports.forensic.capture.rows import Rows
from cython.cimports.forensic.capture.wire import Int, Octets, after, first, literal, part, same, u8
from cython.cimports.libc.stdint import uint64_t
from cython.cimports.libc.stdlib import qsort
from cython.cimports.libc.string import memcpy

from forensic.tables.schemas.flows import CONFLICT


def word_sum(data: Octets) -> Int:
    total: Int = 0
    for at in range(data.size):
        total += u8(data, at) << (0 if at & 1 else 8)
    return total


def sums_to_zero(data: Octets, more: Int) -> cython.bint:
    """Whether the Internet checksum in the data is right, given the sum of what else it covers."""
    return (word_sum(data) + more) % 0xFFFF == 0


def is_new(versions: cython.pointer[Buffer], version: uint64_t) -> cython.bint:
    """Adds it to the list if so."""
    for at in range(int_count(versions)):
        if int_at(versions, at) == cython.cast(Int, version):
            return False
    append_int(versions, version)
    return True


@cython.cclass
class Overlaps:
    """The methods after `paint` speak of the version last painted."""

    def __init__(self) -> None:
        self.rows = Rows(CONFLICT)

    def __dealloc__(self) -> None:
        release(cython.address(self._canvas))
        release(cython.address(self._ranking))

    def paint(self, pieces: cython.pointer[Buffer], side: Int, base: Int, policy: Int) -> cython.void:
        """Lay one side's pieces over each other, the policy's favourite on top. What lies before `base` is left out."""
        self._base, self._ranking.size = base, 0
        count: Int = 0
        piece: cython.pointer[Piece] = cython.NULL
        while piece := next_piece(pieces, piece):
            if piece.side == side:
                room = extend(cython.address(self._ranking), cython.sizeof(Ranked))
                _rank(cython.cast(cython.pointer[Ranked], room), piece, policy, count)
                count += 1
        qsort(self._ranking.data, count, cython.sizeof(Ranked), _best_first)
        for place in range(count - 1, -1, -1):
            data, at = self._within(self._ranked(place)), max(0, self._ranked(place).start - base)
            if data.size:
                pad_to(cython.address(self._canvas), at + data.size)
                memcpy(self._canvas.data + at, data.data, data.size)

    def painted(self, start: Int, size: Int) -> Octets:
        """Only what some piece covers has a meaning."""
        return part(contents(cython.address(self._canvas)), start - self._base, size)

    def version(self) -> uint64_t:
        """The same for two policies that give the same bytes."""
        total: uint64_t = 0
        place: Int = 0
        while piece := self._ranked(place):
            total += fixed_hash(self.painted(max(piece.start, self._base), self._within(piece).size), piece.start)
            place += 1
        return total

    def best_first(self) -> cython.pointer[Piece]:
        place: Int = 0
        while self._ranked(place) and self._ranked(place).start:
            place += 1
        return self._ranked(place)

    def best_last(self, most: Int) -> cython.pointer[Piece]:
        """Of the last fragments that make the datagram no longer than this."""
        place: Int = 0
        while piece := self._ranked(place):
            if piece.is_last and piece.start + piece.size + piece.uncaptured <= most:
                break
            place += 1
        return self._ranked(place)

    def compare(self) -> Conflict:
        """Marks the pieces that differ."""
        conflict: Conflict = Conflict(cython.NULL, 0, 0)
        least_ttl: Int = 255
        most_ttl: Int = 0
        place: Int = 0
        while piece := self._ranked(place):
            own = self._within(piece)
            shown = self.painted(max(piece.start, self._base), own.size)
            piece.differs = not same(own, shown)
            if piece.differs:
                conflict.piece = conflict.piece or piece
                for at in range(own.size):
                    conflict.size += u8(own, at) != u8(shown, at)
            least_ttl, most_ttl = min(least_ttl, piece.ttl), max(most_ttl, piece.ttl)
            place += 1
        conflict.ttl_gap = most_ttl - least_ttl
        return conflict

    def report(self, conflict: Conflict, layer: cython.p_const_char, sender: Octets, receiver: Octets) -> cython.void:
        row = self.rows.add()
        self.rows.number(row, "ts", conflict.piece.time)
        self.rows.number(row, "frame", conflict.piece.frame)
        self.rows.text(row, "sender", sender)
        self.rows.text(row, "receiver", receiver)
        self.rows.text(row, "pieces", literal(layer))
        self.rows.number(row, "differing", conflict.size)
        self.rows.number(row, "ttl_gap", conflict.ttl_gap)

    def _ranked(self, place: Int) -> cython.pointer[Piece]:
        if place * cython.cast(Int, cython.sizeof(Ranked)) >= self._ranking.size:
            return cython.NULL
        return cython.cast(cython.pointer[Ranked], self._ranking.data)[place].piece

    def _within(self, piece: cython.pointer[Piece]) -> Octets:
        return after(first(data_of(piece), self._base + WIDEST_SPAN - piece.start), max(0, self._base - piece.start))


@cython.cfunc
@cython.nogil
def _rank(ranked: cython.pointer[Ranked], piece: cython.pointer[Piece], policy: Int, place: Int) -> cython.void:
    """The lowest keys win."""
    ranked.piece = piece
    ranked.keys[0] = ranked.keys[1] = 0
    if policy in (LOWEST_EARLIEST, LOWEST_LONGEST, LOWEST_LATEST):
        ranked.keys[0], ranked.keys[1] = piece.start, -piece.size if policy == LOWEST_LONGEST else 0
    elif policy in (HIGHEST, FURTHEST):
        ranked.keys[0] = -piece.start - (piece.size if policy == FURTHEST else 0)
    elif policy == SOUNDEST:
        ranked.keys[0] = -piece.merit
    arrival: Int = piece.frame << 20 | place  # the versions of one datagram share a frame
    is_early: cython.bint = policy in (EARLIEST, LOWEST_EARLIEST, LOWEST_LONGEST)
    ranked.keys[2] = place if policy == AS_READ else arrival if is_early else -arrival


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _best_first(one: cython.p_const_void, other: cython.p_const_void) -> cython.int:
    for key in range(3):
        lead: Int = (
            cython.cast(cython.pointer[Ranked], one).keys[key] - cython.cast(cython.pointer[Ranked], other).keys[key]
        )
        if lead:
            return 1 if lead > 0 else -1
    return 0
