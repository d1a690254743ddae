from forensic.capture.memory cimport Buffer
from forensic.capture.rows cimport Rows
from forensic.capture.wire cimport Int, Octets

cdef enum Mechanism:
    PLAIN, LOGIN, CRAM, OPAQUE

cdef Octets mailbox(Octets argument) noexcept nogil
cdef const char* note_header(Rows rows, Int row, const char* column, Octets line) noexcept nogil
cdef Mechanism mechanism_of(Octets name) noexcept nogil
cdef void note_credentials(
    Rows rows, Int row, Mechanism mechanism, Int answers_due, Octets answer, Buffer* work
) noexcept nogil
