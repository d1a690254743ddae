from libc.string cimport memcpy

from forensic.capture.wire cimport Int, Octets, octets

cdef extern from *:
    void prefetch "__builtin_prefetch" (const void* address) noexcept nogil

# All zeros is an empty buffer.
ctypedef struct Buffer:
    unsigned char* data
    Int size
    Int capacity

cdef void* granted(void* block) noexcept nogil
cdef void* allocate(Int size) noexcept nogil
cdef void grow(Buffer* buffer, Int capacity) noexcept nogil
cdef void pad_to(Buffer* buffer, Int size) noexcept nogil
cdef void drop_front(Buffer* buffer, Int size) noexcept nogil
cdef void release(Buffer* buffer) noexcept nogil

cdef inline Octets contents(Buffer* buffer) noexcept nogil:
    """Good until the buffer next grows."""
    return octets(buffer.data, buffer.size)

cdef inline unsigned char* extend(Buffer* buffer, Int size) noexcept nogil:
    """Room for so many more bytes, for the caller to fill."""
    if buffer.size + size > buffer.capacity:
        grow(buffer, buffer.size + size)
    buffer.size += size
    return buffer.data + buffer.size - size

cdef inline void append(Buffer* buffer, Octets more) noexcept nogil:
    if more.size:
        memcpy(extend(buffer, more.size), more.data, more.size)

cdef inline void append_byte(Buffer* buffer, Int byte) noexcept nogil:
    extend(buffer, 1)[0] = <unsigned char>byte

cdef inline void append_int(Buffer* buffer, Int value) noexcept nogil:
    append(buffer, octets(&value, sizeof(Int)))

cdef inline Int int_count(Buffer* buffer) noexcept nogil:
    return buffer.size // <Int>sizeof(Int)

cdef inline Int int_at(Buffer* buffer, Int index) noexcept nogil:
    return (<Int*>buffer.data)[index] if 0 <= index < int_count(buffer) else 0
