cimport cython

from forensic.capture.keys cimport KeyIndex
from forensic.capture.memory cimport Buffer
from forensic.capture.packet cimport Packet
from forensic.capture.radio.hop cimport Hop
from forensic.capture.wire cimport Int, Octets

@cython.final
cdef class Trace:
    cdef KeyIndex _addresses
    cdef Int _watched
    cdef KeyIndex _datagrams
    cdef Buffer _beginnings  # for each of those, the frame and time of its first fragment
    cdef Buffer _key
    cdef Buffer _sightings
    cdef Buffer _flows
    cdef Buffer _fragments

    cdef void note_link(self, Packet* packet) noexcept nogil
    cdef void note_hop(self, Packet* packet, Hop* hop) noexcept nogil
    cdef void note_ip(self, Packet* packet) noexcept nogil
    cdef void note_flow(self, Packet* packet, Int row) noexcept nogil
    cdef void _sight(self, Packet* packet, Octets address) noexcept nogil
    cdef Int* _beginning(self, Octets source, Octets destination, Int serial) noexcept nogil
    cdef void _join(self, Packet* packet, Int* beginning) noexcept nogil
