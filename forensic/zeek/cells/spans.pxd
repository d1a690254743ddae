from libc.string cimport memcmp

from forensic.capture.memory cimport Buffer, contents, extend, prefetch, release
from forensic.capture.wire cimport Int, Octets, as_bytes, octets, part, same

ctypedef struct Span:
    int start
    int size

cdef enum:
    UNSET = -1
    ROWS_AHEAD = 16

cdef inline Octets whole(const unsigned char[::1] block) noexcept:
    return octets(&block[0] if block.shape[0] else NULL, block.shape[0])

cdef inline Span* first_span(const int[:, ::1] spans) noexcept:
    return <Span*>&spans[0, 0] if spans.shape[0] else NULL

cdef inline Octets cell_at(Octets block, Span span) noexcept nogil:
    """Empty if it is unset."""
    return part(block, span.start, span.size)

cdef inline Octets cell_in_turn(Octets block, Span* column, Int row, Int rows) noexcept nogil:
    """For a loop down a column, whose cells lie too far apart for the processor to foresee."""
    if row + ROWS_AHEAD < rows:
        prefetch(block.data + column[row + ROWS_AHEAD].start)
    return cell_at(block, column[row])

cdef inline Span span_of(Octets block, Octets cell) noexcept nogil:
    cdef Span span
    span.start = cell.data - block.data
    span.size = cell.size
    return span

cdef inline bint matches(Octets a, Octets b) noexcept nogil:
    """As `same`, and quicker for short texts."""
    if a.size != b.size or (a.size and a.data[a.size - 1] != b.data[a.size - 1]):
        return False
    if a.size > 16:
        return same(a, b)
    if a.size >= 8:
        return not (memcmp(a.data, b.data, 8) or memcmp(a.data + a.size - 8, b.data + a.size - 8, 8))
    if a.size >= 4:
        return not (memcmp(a.data, b.data, 4) or memcmp(a.data + a.size - 4, b.data + a.size - 4, 4))
    return a.size < 2 or (a.data[0] == b.data[0] and a.data[1] == b.data[1])

cdef inline Span zeek_span(Octets block, Octets cell, Octets unset, Octets empty) noexcept nogil:
    """Of a cell that may be one of Zeek's two placeholders."""
    cdef Span span = span_of(block, cell)
    if cell.size == unset.size == 1:
        span.size = UNSET if cell.data[0] == unset.data[0] else 1
    elif cell.size == unset.size and same(cell, unset):
        span.size = UNSET
    if cell.size == empty.size and span.size != UNSET and same(cell, empty):
        span.size = 0
    return span

cdef inline void add_span(Buffer* spans, Span span) noexcept nogil:
    (<Span*>extend(spans, sizeof(Span)))[0] = span

cdef inline bytes taken(Buffer* buffer):
    """Its bytes, which it gives up."""
    cdef bytes data = as_bytes(contents(buffer))
    release(buffer)
    return data
