cimport cython

from forensic.capture.conn cimport ConnWriter
from forensic.capture.flow cimport Flow, FlowKey
from forensic.capture.memory cimport Buffer
from forensic.capture.mirrors cimport MirrorFilter
from forensic.capture.packet cimport Packet
from forensic.capture.streams cimport Streams
from forensic.capture.wire cimport Int

cdef extern from *:
    """
    #ifdef __GNUC__
    #define prefetch(address) __builtin_prefetch(address)
    #else
    #define prefetch(address)
    #endif
    """
    void prefetch(const void* address) noexcept nogil

@cython.final
cdef class Flows:
    cdef readonly ConnWriter writer
    cdef readonly Int ended_early
    cdef Streams _streams
    cdef MirrorFilter _mirrors
    cdef Flow** _buckets
    cdef Int _bucket_count
    cdef Buffer _open  # flows in the order that they began
    cdef Flow* _spare
    cdef Int _until_sweep
    cdef Int _recent_time

    cdef Flow* add(self, Packet* packet) noexcept nogil
    cdef Int foresee(self, Packet* packet) noexcept nogil
    cdef void fetch(self, Int hashed) noexcept nogil
    cdef void end_all(self) noexcept nogil
    cdef Flow* _begin(self, FlowKey* key, Int hashed, Int sender, Packet* packet) noexcept nogil
    cdef void _end(self, Flow* flow) noexcept nogil
    cdef void _tick(self, Int time) noexcept nogil
    cdef void _sweep(self, Int time, Int evict_before) noexcept nogil
    cdef void _rehash(self, Int bucket_count) noexcept nogil
