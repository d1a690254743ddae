cimport cython

from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop
from forensic.capture.radio.register cimport Register
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets

ctypedef struct Station:
    Int sent  # distinct frames
    Int last_sent  # these four are numbers in the log
    Int last_gap
    Int waiting  # the latest frame to it since it last sent one
    Int unanswered  # its frame that an acknowledgement would now be for
    Int unanswered_at
    Int promptness  # of the acknowledgements that it gets
    Int row  # plus one
    Int second

ctypedef struct Counter:
    bint started
    Int sequence

@cython.final
cdef class Stations:
    cdef Rows rows
    cdef Register _stations
    cdef Register _counters

    cdef Int number(self, Octets address) noexcept nogil
    cdef Station* at(self, Int number) noexcept nogil
    cdef Octets address(self, Int number) noexcept nogil
    cdef Int skipped(self, Int number, Hop* hop) noexcept nogil
    cdef void count(self, Int number, Packet* packet, Hop* hop, bint is_repeat, Int skipped) noexcept nogil

cdef inline void increase(Rows rows, Int row, const char* name, Int amount) noexcept nogil:
    rows.number(row, name, rows.number_at(row, name) + amount)
