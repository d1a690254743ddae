from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int, Octets

cdef void unwrap_links(Packet* packet) noexcept nogil
cdef Int batman_header_size(Octets header) noexcept nogil
