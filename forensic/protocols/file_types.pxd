from forensic.capture.wire cimport Octets

cdef const char* mime_type(Octets start) noexcept nogil
