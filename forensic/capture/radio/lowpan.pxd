cimport cython
from libc.stdint cimport uint64_t

from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop
from forensic.capture.wire cimport Int, Octets

cdef enum:
    ASSEMBLIES = 64
    LONGEST_DATAGRAM = 2048

ctypedef struct Assembly:
    uint64_t key
    Int touched  # the frame that last added to it
    Int missing  # units of eight bytes
    unsigned char present[LONGEST_DATAGRAM >> 3]
    unsigned char data[LONGEST_DATAGRAM]

@cython.final
cdef class Lowpan:
    cdef Int unread
    cdef Int begun
    cdef Int completed
    cdef Buffer _packet
    cdef unsigned char _prefixes[128]
    cdef Assembly _assemblies[ASSEMBLIES]

    cdef void unwrap(self, Packet* packet, Hop* hop) noexcept nogil
    cdef bint _decompress(self, Packet* packet, Int whole_size) noexcept nogil
    cdef void _assemble(self, Packet* packet, uint64_t key, Int size, Int offset) noexcept nogil
    cdef Assembly* _assembly(self, uint64_t key, Int size) noexcept nogil
    cdef void _learn_prefixes(self, Octets datagram) noexcept nogil
