cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int, Octets

cdef enum Step:
    FRAME, SKIPPED, NEED_MORE, DAMAGE

ctypedef struct Interface:
    Int link_type
    Int snap_length
    Int ticks_a_second
    Int offset_seconds

@cython.final
cdef class Records:
    cdef Octets unread
    cdef readonly Int frames
    cdef readonly Int non_packets  # among the frames
    cdef readonly Int damaged_bytes
    cdef readonly Int undeclared
    cdef Int nanoseconds  # beyond the latest frame's microsecond
    cdef Int _time
    cdef bint _is_pcapng
    cdef bint _big_endian
    cdef bint _lost
    cdef Int _record_header_size
    cdef Buffer _interfaces

    cdef bint next(self, Packet* packet) noexcept nogil
    cdef inline Step _step(self, Packet* packet) noexcept nogil
    cdef Step _pcap_header(self) noexcept nogil
    cdef inline Step _pcap_record(self, Packet* packet) noexcept nogil
    cdef Step _doubt_record(self, bint vouches) noexcept nogil
    cdef inline bint _is_record(self, Octets data, Int near) noexcept nogil
    cdef Step _await_block(self, Int size) noexcept nogil
    cdef inline Step _pass_over(self, Int size) noexcept nogil
    cdef Step _block(self, Packet* packet) noexcept nogil
    cdef Step _packet_block(self, Packet* packet, Int kind, Octets body) noexcept nogil
    cdef void _describe_interface(self, Octets body) noexcept nogil
    cdef inline Interface* _interface(self, Int index) noexcept nogil
    cdef inline Step _frame(self, Packet* packet, Interface* interface, Octets data, Int wire_size) noexcept nogil
    cdef inline Int _u16(self, Octets data, Int at) noexcept nogil
    cdef inline Int _u32(self, Octets data, Int at) noexcept nogil
