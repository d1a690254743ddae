from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

# An IPv6 packet being rebuilt from its compressed form.
ctypedef struct Expansion:
    Octets unread
    bint overrun
    Buffer* out
    Octets link_source
    Octets link_destination
    unsigned char* prefixes  # eight bytes for each of 16 contexts

cdef bint expand(Expansion* work, Int whole_size, Int uncaptured) noexcept nogil
