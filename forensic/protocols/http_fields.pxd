cimport cython

from forensic.capture.memory cimport Buffer
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets

cdef bint is_request_line(Octets start) noexcept nogil
cdef bint ends_in_version(Octets line) noexcept nogil
cdef Int find_request(Octets data) noexcept nogil
cdef bint is_status_line(Octets start) noexcept nogil

@cython.final
cdef class HttpFields:
    cdef Rows rows
    cdef Buffer _work

    cdef void request_line(self, Int row, Octets line) noexcept nogil
    cdef const char* request_header(self, Int row, Octets line, Octets name, Octets value, bint listed) noexcept nogil
    cdef void folded_line(self, Int row, const char* column, Octets line) noexcept nogil
    cdef void reply_header(self, Int row, Octets name, Octets value) noexcept nogil
    cdef const char* _column_for(self, Int row, Octets name) noexcept nogil
    cdef void _read_credentials(self, Int row, Octets authorization) noexcept nogil
