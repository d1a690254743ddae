from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop
from forensic.capture.wire cimport Int, Octets

# How the frames so far have ended, which tells a checksum from a sniffer's own two bytes.
ctypedef struct Trailers:
    Int seen
    Int valid

cdef bint is_wpan(Int layer) noexcept nogil
cdef void unwrap_wpan(Packet* packet, Hop* hop, Trailers* trailers) noexcept nogil
cdef Octets turned(Octets address, unsigned char* room) noexcept nogil
