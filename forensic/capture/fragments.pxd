cimport cython

from forensic.capture.keys cimport KeyIndex
from forensic.capture.memory cimport Buffer
from forensic.capture.overlaps cimport Overlaps
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

# A packet's headers, apart from the frame that they came in.
ctypedef struct Head:
    Packet packet
    Int depth  # in tunnels
    unsigned char addresses[48]  # what the views in `packet` point at

ctypedef struct Coverage:
    Buffer blocks  # a bit for each 8 bytes
    Int unbroken  # bytes from the start, in whole blocks
    Int end

ctypedef struct Datagram:
    Head head  # the first fragment's, if it came
    Buffer pieces
    Buffer versions  # that have been given out
    Coverage sent
    Coverage captured
    Int sizes[2]  # by the earliest and the latest last fragment
    Int whole_size  # when it was last given out; 0 before that
    Int piece_count
    Int rounds  # of giving out
    Int first_offset  # of the fragment that came first
    Int least_merit
    Int began
    Int latest
    bint overlapped
    bint contested

# Its payload follows it.
ctypedef struct Reassembled:
    Reassembled* later
    Head head

@cython.final
cdef class Fragments:
    cdef readonly Int incomplete
    cdef Reassembled* ready
    cdef Int depth  # of the datagram last taken
    cdef Reassembled* _last_ready
    cdef Reassembled* _lent
    cdef Overlaps _overlaps
    cdef Buffer _datagrams  # oldest first; NULL for those that are gone
    cdef KeyIndex _keys
    cdef Buffer _places  # for each key, its latest datagram's place plus one
    cdef Buffer _key
    cdef Int _held_bytes

    cdef void add(self, Packet* packet, Int depth) noexcept nogil
    cdef bint take(self, Packet* packet) noexcept nogil
    cdef bint give_up_all(self) noexcept nogil
    cdef Datagram* _datagram_for(self, Packet* packet, Int merit) noexcept nogil
    cdef Int* _place(self, Packet* packet) noexcept nogil
    cdef void _give_up(self, Int most_kept, Int most_bytes) noexcept nogil
    cdef void _forget(self, Int place) noexcept nogil
    cdef void _give_out(self, Datagram* datagram, Packet* completing) noexcept nogil
    cdef void _queue(self, Datagram* datagram, Packet* completing) noexcept nogil
