from forensic.capture.packet cimport Packet

cdef bint comes_from_server(Packet* packet) noexcept nogil
