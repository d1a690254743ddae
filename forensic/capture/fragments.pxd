from forensic.capture.keys cimport KeyIndex
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef enum:
    LONGEST_DATAGRAM = 65536

ctypedef struct Datagram:
    Buffer data
    unsigned char seen[LONGEST_DATAGRAM >> 6]  # a bit for each 8 bytes
    Int blocks_seen
    Int size  # 0 until the last fragment comes
    Int captured  # where the snap length first cut it
    Int began
    Packet head  # the first fragment's headers, if it came
    unsigned char addresses[48]  # what the views in `head` point at

cdef class Fragments:
    cdef readonly Int incomplete
    cdef KeyIndex _keys
    cdef Buffer _datagrams
    cdef Buffer _key
    cdef Int _held_bytes
    cdef Int _swept
    cdef Datagram* _lent

    cdef bint add(self, Packet* packet) noexcept nogil
    cdef bint is_full(self) noexcept nogil
    cdef bint give_up_next(self, Packet* packet) noexcept nogil
    cdef Datagram** _slot(self, Packet* packet) noexcept nogil
    cdef Datagram** _slot_for_key(self) noexcept nogil
    cdef void _lend(self, Datagram** slot) noexcept nogil
