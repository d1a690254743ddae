from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop

cdef void unwrap_wifi(Packet* packet, Hop* hop) noexcept nogil
