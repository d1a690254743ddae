# The header of an ASN.1 element: https://www.itu.int/rec/T-REC-X.690, 8.1. Tags are one byte in all that we read.

from forensic.capture.wire cimport Int, Octets, after, part, u8

cdef inline Int header_size(Octets element) noexcept nogil:
    return 2 + (u8(element, 1) & 0x7F if u8(element, 1) & 0x80 else 0)

cdef inline Int content_size(Octets element) noexcept nogil:
    """As declared, held below 2**40."""
    cdef Int at, size = 0
    if u8(element, 1) < 0x80:
        return u8(element, 1)
    for at in range(2, header_size(element)):
        size = min(size << 8 | u8(element, at), <Int>1 << 40)
    return size

cdef inline Int element_size(Octets element) noexcept nogil:
    return header_size(element) + content_size(element)

cdef inline Octets content_of(Octets element) noexcept nogil:
    return part(element, header_size(element), content_size(element))

cdef inline Octets following(Octets element) noexcept nogil:
    return after(element, element_size(element))
