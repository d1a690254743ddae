from forensic.capture.packet cimport Packet

cdef bint enter_ip_tunnel(Packet* packet) noexcept nogil
cdef const char* enter_udp_tunnel(Packet* packet) noexcept nogil
