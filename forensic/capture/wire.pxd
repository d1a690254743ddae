# Views of untrusted bytes. Every reader checks its bounds: past the end it gives zero, or an empty view.

from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memchr, memcmp, strlen

ctypedef int64_t Int

ctypedef struct Octets:
    const unsigned char* data
    Int size

cdef inline Octets octets(const void* data, Int size) noexcept nogil:
    cdef Octets view
    view.data = <const unsigned char*>data
    view.size = size
    return view

cdef inline Octets literal(const char* text) noexcept nogil:
    return octets(text, strlen(text))

cdef inline Octets nothing() noexcept nogil:
    return literal("")

cdef inline bint holds(Octets o, Int at, Int size) noexcept nogil:
    return 0 <= at <= o.size - size

cdef inline Int u8(Octets o, Int at) noexcept nogil:
    return o.data[at] if holds(o, at, 1) else 0

cdef inline Int be16(Octets o, Int at) noexcept nogil:
    return o.data[at] << 8 | o.data[at + 1] if holds(o, at, 2) else 0

cdef inline Int be24(Octets o, Int at) noexcept nogil:
    return be16(o, at) << 8 | o.data[at + 2] if holds(o, at, 3) else 0

cdef inline Int be32(Octets o, Int at) noexcept nogil:
    if not holds(o, at, 4):
        return 0
    cdef const unsigned char* p = o.data + at
    return <unsigned int>p[0] << 24 | <unsigned int>p[1] << 16 | <unsigned int>p[2] << 8 | p[3]

cdef inline Int le16(Octets o, Int at) noexcept nogil:
    return o.data[at + 1] << 8 | o.data[at] if holds(o, at, 2) else 0

cdef inline Int le32(Octets o, Int at) noexcept nogil:
    if not holds(o, at, 4):
        return 0
    cdef const unsigned char* p = o.data + at
    return <unsigned int>p[3] << 24 | <unsigned int>p[2] << 16 | <unsigned int>p[1] << 8 | p[0]

cdef inline Int be64(Octets o, Int at) noexcept nogil:
    return <uint64_t>be32(o, at) << 32 | <uint64_t>be32(o, at + 4)

cdef inline Int le64(Octets o, Int at) noexcept nogil:
    if not holds(o, at, 8):
        return 0
    return <uint64_t>le32(octets(o.data + at, 8), 4) << 32 | <uint64_t>le32(octets(o.data + at, 8), 0)

cdef inline uint64_t word_at(Octets o, Int at) noexcept nogil:
    """Up to eight bytes as one number, for hashing and comparing."""
    cdef Int size = o.size - at
    if size >= 8:
        return le64(o, at)
    if size >= 4:
        return le32(o, at) | <uint64_t>le32(o, o.size - 4) << (8 * (size - 4))
    return u8(o, at) | u8(o, at + 1) << 8 | u8(o, at + 2) << 16

cdef inline Octets after(Octets o, Int at) noexcept nogil:
    return octets(o.data + at, o.size - at) if 0 <= at <= o.size else octets(o.data, 0)

cdef inline Octets first(Octets o, Int size) noexcept nogil:
    return octets(o.data, max(0, min(size, o.size)))

cdef inline Octets part(Octets o, Int at, Int size) noexcept nogil:
    return first(after(o, at), size)

cdef inline bint same(Octets a, Octets b) noexcept nogil:
    return a.size == b.size and (a.size == 0 or memcmp(a.data, b.data, a.size) == 0)

cdef inline Int lower(Int letter) noexcept nogil:
    return letter + 32 if 65 <= letter <= 90 else letter

cdef inline Int upper(Int letter) noexcept nogil:
    return letter - 32 if 97 <= letter <= 122 else letter

cdef inline bint starts_with(Octets o, const char* text) noexcept nogil:
    return o.size >= <Int>strlen(text) and memcmp(o.data, text, strlen(text)) == 0

cdef inline bint starts_with_nocase(Octets o, const char* lowered) noexcept nogil:
    cdef Int at
    for at in range(<Int>strlen(lowered)):
        if lower(u8(o, at)) != lowered[at]:
            return False
    return True

cdef inline bint equals_nocase(Octets o, const char* lowered) noexcept nogil:
    return o.size == <Int>strlen(lowered) and starts_with_nocase(o, lowered)

cdef inline Int find(Octets o, Int byte) noexcept nogil:
    """Where the byte first stands, or -1."""
    cdef const void* found = memchr(o.data, byte, o.size) if o.size else NULL
    return <const unsigned char*>found - o.data if found else -1

cdef inline Int find_nocase(Octets o, const char* lowered) noexcept nogil:
    cdef Int at
    for at in range(o.size):
        if lower(o.data[at]) == lowered[0] and starts_with_nocase(after(o, at), lowered):
            return at
    return -1

cdef inline Octets before(Octets o, Int byte) noexcept nogil:
    """Up to the byte's first place, or everything."""
    cdef Int at = find(o, byte)
    return o if at < 0 else first(o, at)

cdef inline Octets beyond(Octets o, Int byte) noexcept nogil:
    """What follows the byte's first place, or nothing."""
    return after(o, before(o, byte).size + 1)

cdef inline Octets trimmed(Octets o) noexcept nogil:
    while o.size and o.data[0] in b" \t\r\n":
        o = after(o, 1)
    while o.size and o.data[o.size - 1] in b" \t\r\n":
        o.size -= 1
    return o

cdef inline Int digit(Int letter, Int base) noexcept nogil:
    """A decimal or hexadecimal digit's value, or -1."""
    if 48 <= letter <= 57:
        return letter - 48
    return lower(letter) - 87 if base == 16 and 97 <= lower(letter) <= 102 else -1

cdef inline Int leading_number(Octets o, Int base) noexcept nogil:
    """The number that the text starts with, held below 2**52, or -1."""
    cdef Int at = 0, value = 0
    while digit(u8(o, at), base) >= 0:
        value = min(value * base + digit(u8(o, at), base), <Int>1 << 52)
        at += 1
    return value if at else -1

cdef inline bint is_text(Octets o) noexcept nogil:
    cdef Int at
    for at in range(o.size):
        if not (32 <= o.data[at] < 127 or o.data[at] in b"\t\r\n"):
            return False
    return True

cdef inline bytes as_bytes(Octets o):
    return o.data[:o.size] if o.size else b""

cdef inline Octets view_of(bytes data):
    """Good only while `data` lives."""
    return octets(<const char*>data, len(data))
