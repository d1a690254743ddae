from libc.stdint cimport int64_t, uint64_t

cdef extern from *:
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

ctypedef int64_t Number
ctypedef uint64_t Hash

ctypedef struct Slots:
    Hash* slots  # half of a hash, then a first row plus one
    Number mask
    Number used
