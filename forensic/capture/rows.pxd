cimport cython

from forensic.capture.cells cimport Cells
from forensic.capture.wire cimport Int, Octets

cdef enum:
    NAME_SLOTS = 512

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
    cdef Cells* cells_of(self, str name) except NULL
