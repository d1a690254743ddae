from forensic.capture.memory cimport Buffer
from forensic.capture.wire cimport Int, Octets

cdef void spell_decimal(Buffer* out, Int value) noexcept nogil
cdef void spell_hex(Buffer* out, Int value, Int digits) noexcept nogil
cdef void spell_address(Buffer* out, Octets address) noexcept nogil
cdef void spell_text(Buffer* out, Octets raw) noexcept nogil
cdef void decode_base64(Buffer* out, Octets text) noexcept nogil
