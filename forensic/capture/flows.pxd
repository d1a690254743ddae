cimport cython

from forensic.capture.conn cimport ConnWriter
from forensic.capture.flow cimport Flow
from forensic.capture.flow_keys cimport Place
from forensic.capture.memory cimport Buffer, prefetch
from forensic.capture.mirrors cimport MirrorFilter
from forensic.capture.packet cimport Packet
from forensic.capture.streams cimport Streams
from forensic.capture.wire cimport Int

cdef inline void prefetch_flow(Flow* flow) noexcept nogil:
    cdef Int line
    if flow:
        for line in range(<Int>sizeof(Flow) // 64 + 1):
            prefetch(<char*>flow + 64 * line)

@cython.final
cdef class Flows:
    cdef readonly ConnWriter writer
    cdef readonly Int ended_early
    cdef Streams _streams
    cdef MirrorFilter _mirrors
    cdef Flow** _buckets
    cdef Int _bucket_count
    cdef Buffer _open  # flows in the order that they began
    cdef Buffer _slabs  # of `Pages`
    cdef Flow* _spare
    cdef Flow* _unused  # in the last slab
    cdef Int _unused_count
    cdef Int _until_sweep
    cdef Int _recent_time

    cdef Flow* add(self, Packet* packet, Place* place) noexcept nogil
    cdef void foresee(self, Int hashed) noexcept nogil
    cdef void fetch(self, Int hashed) noexcept nogil
    cdef void end_all(self) noexcept nogil
    cdef Flow* _begin(self, Place* place, Packet* packet) noexcept nogil
    cdef Flow* _blank_flow(self) noexcept nogil
    cdef void _end(self, Flow* flow) noexcept nogil
    cdef void _tick(self, Int time) noexcept nogil
    cdef void _sweep(self, Int time, Int evict_before) noexcept nogil
    cdef void _rehash(self, Int bucket_count) noexcept nogil
