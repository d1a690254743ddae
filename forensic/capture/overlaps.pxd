cimport cython
from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy, memset

from forensic.capture.memory cimport Buffer, extend
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets, octets

# Which copy a receiver keeps where pieces overlap.
cdef enum Policy:
    AS_READ  # the first in the list
    EARLIEST
    LOWEST_EARLIEST  # the one that starts lowest, as in BSD and Windows
    LOWEST_LONGEST  # Linux's TCP
    LOWEST_LATEST  # Linux's fragments, before it came to drop them
    HIGHEST
    FURTHEST  # the one that ends last, as in Solaris
    LATEST
    SOUNDEST  # the likeliest to have arrived and been accepted
    POLICIES

cdef enum:
    WIDEST_SPAN = 1 << 21

# A segment or a fragment, in a list that is one buffer. Its header and its data follow it there.
ctypedef struct Piece:
    Int start
    Int time
    Int frame
    Int merit
    int32_t size
    uint8_t header_size
    uint8_t side
    uint8_t ttl
    uint8_t differs  # from what was read
    uint8_t is_last  # of a datagram's fragments
    uint8_t protocol
    uint16_t uncaptured

ctypedef struct Ranked:
    Int keys[3]
    Piece* piece

ctypedef struct Conflict:
    Piece* piece  # the first that differs
    Int size  # bytes that differ
    Int ttl_gap

cdef inline Int footprint(Piece* piece) noexcept nogil:
    return <Int>sizeof(Piece) + ((piece.header_size + piece.size + 7) & ~7)

cdef inline Octets header_of(Piece* piece) noexcept nogil:
    return octets(piece + 1, piece.header_size)

cdef inline Octets data_of(Piece* piece) noexcept nogil:
    return octets(<unsigned char*>(piece + 1) + piece.header_size, piece.size)

cdef inline Piece* next_piece(Buffer* pieces, Piece* piece) noexcept nogil:
    """The first, if given NULL; NULL after the last."""
    cdef unsigned char* place = <unsigned char*>piece + footprint(piece) if piece else pieces.data
    return <Piece*>place if place < pieces.data + pieces.size else NULL

cdef inline Piece* add_piece(Buffer* pieces, Int start, Int header_size, Octets data) noexcept nogil:
    """The header stands just before the data."""
    cdef Piece* piece = <Piece*>extend(pieces, <Int>sizeof(Piece) + ((header_size + data.size + 7) & ~7))
    memset(piece, 0, sizeof(Piece))
    piece.start, piece.header_size, piece.size = start, header_size, data.size
    memcpy(piece + 1, data.data - header_size, header_size + data.size)
    return piece

cdef bint sums_to_zero(Octets data, Int more) noexcept nogil
cdef Int word_sum(Octets data) noexcept nogil
cdef bint is_new(Buffer* versions, uint64_t version) noexcept nogil

@cython.final
cdef class Overlaps:
    cdef readonly Rows rows
    cdef Buffer _canvas
    cdef Buffer _ranking
    cdef Int _base

    cdef void paint(self, Buffer* pieces, Int side, Int base, Int policy) noexcept nogil
    cdef Octets painted(self, Int start, Int size) noexcept nogil
    cdef uint64_t version(self) noexcept nogil
    cdef Piece* best_last(self, Int most) noexcept nogil
    cdef Piece* best_first(self) noexcept nogil
    cdef Conflict compare(self) noexcept nogil
    cdef void report(self, Conflict conflict, const char* layer, Octets sender, Octets receiver) noexcept nogil
    cdef Piece* _ranked(self, Int place) noexcept nogil
    cdef Octets _within(self, Piece* piece) noexcept nogil
