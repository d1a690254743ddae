cimport cython
from libc.stdint cimport uint64_t

from forensic.capture.flow cimport Side
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef enum:
    REMEMBERED = 4096

ctypedef struct Sighting:
    uint64_t fingerprint
    Int time

@cython.final
cdef class MirrorFilter:
    cdef readonly Int copies
    cdef Sighting _sightings[REMEMBERED]

    cdef bint is_copy_in_flow(self, Side* side, Packet* packet) noexcept nogil
    cdef bint is_copy(self, uint64_t fingerprint, Int time) noexcept nogil
    cdef void _remember(self, uint64_t fingerprint, Int time) noexcept nogil
