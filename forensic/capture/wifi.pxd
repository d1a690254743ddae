from forensic.capture.packet cimport Packet

cdef void unwrap_wifi(Packet* packet) noexcept nogil
