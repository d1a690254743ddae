cimport cython

from forensic.capture.keys cimport KeyIndex
from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

cdef enum Storage:
    NUMBERS, TEXTS, LISTS, LABELS

cdef enum:
    NAME_SLOTS = 512
    RECENT_LABELS = 256
    ITEM_SEPARATOR = 0x1F  # a control code, which `spell_text` never lets through

ctypedef struct Span:
    Int start
    Int size

ctypedef struct RecentLabel:
    Int word
    int size_plus_one
    int number

ctypedef struct Cells:
    const char* name
    Storage storage
    Int width  # bytes a row in `values`
    Buffer values
    Buffer filled  # Arrow's validity bitmap
    Buffer offsets  # for lists, once sealed
    Buffer text  # what the spans in `values` point into
    KeyIndex distinct  # labels, or raw values to be spelled later
    RecentLabel* recent  # short labels, to spare a look in `distinct`
    Buffer deferred  # pairs of row and number in `distinct`

ctypedef struct NameSlot:
    const char* name
    Cells* cells

@cython.final
cdef class Rows:
    cdef readonly object table
    cdef readonly Int count
    cdef readonly dict spellers
    cdef list _names
    cdef Cells* _cells
    cdef Int _column_count
    cdef Int _room
    cdef NameSlot _slots[NAME_SLOTS]
    cdef const char* _unknown_name

    cdef Int add(self) noexcept nogil
    cdef Int add_message(self, Int flow, Int time, Int frame) noexcept nogil
    cdef void number(self, Int row, const char* name, Int value) noexcept nogil
    cdef void real(self, Int row, const char* name, double value) noexcept nogil
    cdef void text(self, Int row, const char* name, Octets raw) noexcept nogil
    cdef void more_text(self, Int row, const char* name, Octets raw) noexcept nogil
    cdef void item(self, Int row, const char* name, Octets raw) noexcept nogil
    cdef void code(self, Int row, const char* name, Int value) noexcept nogil
    cdef void defer(self, Int row, const char* name, Octets raw) noexcept nogil
    cdef Int intern(self, const char* name, Octets raw) noexcept nogil
    cdef bint has(self, Int row, const char* name) noexcept nogil
    cdef Int number_at(self, Int row, const char* name) noexcept nogil
    cdef Octets text_at(self, Int row, const char* name) noexcept nogil
    cdef Cells* _find(self, const char* name) noexcept nogil
    cdef inline Cells* _cell(self, Int row, const char* name) noexcept nogil
    cdef Cells* _named(self, str name) except NULL
