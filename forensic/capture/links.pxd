from forensic.capture.packet cimport Packet

cdef void unwrap_links(Packet* packet) noexcept nogil
