from forensic.capture.keys cimport KeyIndex
from forensic.capture.memory cimport Buffer
from forensic.capture.pages cimport Pages
from forensic.capture.wire cimport Int, Octets

cdef enum Storage:
    NUMBERS, LABELS, TEXTS, TEXT_LISTS, NUMBER_LISTS

cdef enum:
    RECENT_LABELS = 1024
    ITEM_SEPARATOR = 0x1F  # a control code, which `spell_text` never lets through

ctypedef struct Span:
    Int start
    int size
    int spare  # bytes after it that are kept for it

ctypedef struct RecentLabel:
    Int word
    int size_plus_one
    int number

ctypedef struct Cells:
    const char* name
    Storage storage
    Int width  # bytes a row in `values`
    Pages values
    Pages filled  # Arrow's validity bitmap
    Buffer text  # what the spans in `values` point into
    KeyIndex distinct  # labels, or raw values to be spelled later
    RecentLabel* recent  # short labels, to spare a look in `distinct`
    Buffer deferred  # pairs of row and number in `distinct`

cdef Int label_number(Cells* cells, Octets raw) noexcept nogil
cdef void continue_text(Cells* cells, Int row, bint new_item, Octets raw) noexcept nogil
cdef void continue_numbers(Cells* cells, Int row, Int value) noexcept nogil
cdef void release_cells(Cells* cells) noexcept nogil

cdef inline bint is_filled(Cells* cells, Int row) noexcept nogil:
    return cells.filled.data[row >> 3] >> (row & 7) & 1

cdef inline void fill(Cells* cells, Int row) noexcept nogil:
    cells.filled.data[row >> 3] |= 1 << (row & 7)

cdef inline Span* span_at(Cells* cells, Int row) noexcept nogil:
    return <Span*>cells.values.data + row

cdef inline Int load(Cells* cells, Int row) noexcept nogil:
    if cells.width == 8:
        return (<Int*>cells.values.data)[row]
    return (<int*>cells.values.data)[row] if cells.width == 4 else cells.values.data[row]

cdef inline void store(Cells* cells, Int row, Int value) noexcept nogil:
    # A first zero is there already. Left unwritten, half of a flood's columns take no memory.
    if value | is_filled(cells, row):
        if cells.width == 8:
            (<Int*>cells.values.data)[row] = value
        elif cells.width == 4:
            (<int*>cells.values.data)[row] = <int>value
        else:
            cells.values.data[row] = value != 0
    fill(cells, row)
