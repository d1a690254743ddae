from forensic.capture.packet cimport Packet

cdef bint read_ip(Packet* packet) noexcept nogil
cdef bint skip_extensions(Packet* packet) noexcept nogil
cdef bint read_transport(Packet* packet) noexcept nogil
