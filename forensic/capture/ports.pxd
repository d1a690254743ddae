from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef bint comes_from_server(Packet* packet) noexcept nogil
cdef bint is_tcp_service(Int port) noexcept nogil
