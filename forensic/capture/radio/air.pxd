cimport cython
from libc.stdint cimport uint64_t

from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop
from forensic.capture.radio.ledger cimport Ledger
from forensic.capture.radio.lowpan cimport Lowpan
from forensic.capture.radio.stations cimport Stations
from forensic.capture.radio.wpan cimport Trailers
from forensic.capture.wire cimport Int

cdef enum:
    RECENT = 1 << 14

ctypedef struct Heard:
    uint64_t fingerprint
    Int time
    Int number  # in the log
    Int sent  # by its station, up to then
    Int copies

ctypedef struct Unanswered:
    Int number
    Int frame

@cython.final
cdef class Air:
    cdef Int repeats
    cdef Lowpan lowpan
    cdef Stations _stations
    cdef Ledger _ledger
    cdef Trailers _trailers
    cdef Hop _hop  # the frame at hand, which the packet may point into
    cdef Heard* _recent
    cdef Unanswered _by_sequence[256]
    cdef bint _is_mesh

    cdef bint hear(self, Packet* packet) noexcept nogil
    cdef list finish(self)
    cdef bint _hear_station(self, Packet* packet, Hop* hop) noexcept nogil
    cdef void _expect_acknowledgement(self, Packet* packet, Hop* hop, Int sender, Int number) noexcept nogil
    cdef void _acknowledge(self, Packet* packet, Hop* hop) noexcept nogil
