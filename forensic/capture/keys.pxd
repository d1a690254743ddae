from libc.stdint cimport uint64_t

from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

# Numbers distinct byte strings from 0, in order of first sight. All zeros is an empty one.
ctypedef struct KeyIndex:
    Buffer keys
    Buffer ends
    uint64_t* slots  # the hash's top half, then the number plus one
    Int slot_count
    Int count

cdef uint64_t secret_hash(Octets key) noexcept nogil
cdef uint64_t fixed_hash(Octets key, uint64_t seed) noexcept nogil
cdef Int number_of(KeyIndex* index, Octets key) noexcept nogil
cdef Octets key_at(KeyIndex* index, Int number) noexcept nogil
cdef void release_index(KeyIndex* index) noexcept nogil
