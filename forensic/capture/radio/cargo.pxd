from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop

cdef void identify_cargo(Packet* packet, Hop* hop) noexcept nogil
