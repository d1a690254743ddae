cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int, Octets

@cython.final
cdef class PcapngWriter:
    cdef object _file
    cdef Buffer _unwritten
    cdef Buffer _link_types  # of the interfaces, in order

    cdef void add(self, Packet* packet, Int nanoseconds, Octets comment) noexcept nogil
    cdef Int _interface(self, Int link_type) noexcept nogil
