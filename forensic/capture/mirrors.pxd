cimport cython
from libc.stdint cimport uint64_t

from forensic.capture.flow cimport Side
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef enum:
    REMEMBERED = 4096
    OPENING_PACKETS = 3

ctypedef struct Sighting:
    uint64_t fingerprint
    Int time

@cython.final
cdef class MirrorFilter:
    cdef readonly Int copies
    cdef Sighting _sightings[REMEMBERED]

    cdef inline bint is_copy_in_flow(self, Side* side, Packet* packet) noexcept nogil:
        """A mirror doubles a flow from its first packet. Identical packets later on are the sender's own doing."""
        return (side.packets <= OPENING_PACKETS or side.mirrored) and self._is_doubled(side, packet)

    cdef bint _is_doubled(self, Side* side, Packet* packet) noexcept nogil
    cdef bint is_copy(self, uint64_t fingerprint, Int time) noexcept nogil
    cdef void _remember(self, uint64_t fingerprint, Int time) noexcept nogil
