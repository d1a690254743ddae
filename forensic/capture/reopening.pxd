from forensic.capture.flow cimport Flow
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef bint reuses_ports(Flow* flow, Int sender, Packet* packet) noexcept nogil
cdef bint survives_reset(Flow* flow, Int sender, Packet* packet) noexcept nogil
