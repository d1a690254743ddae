from forensic.capture.flow cimport Flow
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef bint reuses_ports(Flow* flow, Int sender, Packet* packet) noexcept nogil
cdef bint may_survive(Flow* flow, Int time) noexcept nogil
cdef bint survives_closing(Flow* flow, Int sender, Packet* packet) noexcept nogil
