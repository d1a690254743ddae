cimport cython

from forensic.capture.flow cimport Flow
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int

@cython.final
cdef class ConnWriter:
    cdef readonly Rows conn
    cdef readonly Rows burst
    cdef readonly Int one_sided
    cdef Buffer _text

    cdef Int begin(self, Packet* packet) noexcept nogil
    cdef void note_data(self, Flow* flow, Int sender, Packet* packet) noexcept nogil
    cdef void finish(self, Flow* flow) noexcept nogil
    cdef void _write_sides(self, Flow* flow) noexcept nogil
    cdef void _write_statistics(self, Flow* flow) noexcept nogil
    cdef void _write_story(self, Flow* flow) noexcept nogil
