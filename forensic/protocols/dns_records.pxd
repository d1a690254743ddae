from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

cdef enum:
    HEADER_SIZE = 12

ctypedef struct Record:
    Int name_at
    Int kind
    Int ttl
    Int data_at
    Octets data

cdef Int skip_name(Octets message, Int at) noexcept nogil
cdef Int skip_questions(Octets message) noexcept nogil
cdef Int read_record(Octets message, Int at, Record* record) noexcept nogil
cdef void spell_name(Buffer* out, Octets message, Int at) noexcept nogil
cdef void spell_record(Buffer* out, Octets message, Record* record, bint is_netbios) noexcept nogil
