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

cdef enum:
    SECRET_WORDS = 64

cdef uint64_t SECRET[SECRET_WORDS + 1]  # random in each run

cdef inline uint64_t stirred(uint64_t value) noexcept nogil:
    value = (value ^ value >> 32) * <uint64_t>0x51AFD7ED558CCD9B
    return value ^ value >> 29

cdef inline uint64_t secret_product(uint64_t word, Int place) noexcept nogil:
    """Sums of these make a hash whose collisions no capture can choose."""
    return SECRET[2 * place] * <unsigned int>word + SECRET[2 * place + 1] * (word >> 32)

cdef uint64_t fixed_hash(Octets key, uint64_t seed) noexcept nogil
cdef Int number_of(KeyIndex* index, Octets key) noexcept nogil
cdef Octets key_at(KeyIndex* index, Int number) noexcept nogil
cdef void release_index(KeyIndex* index) noexcept nogil
