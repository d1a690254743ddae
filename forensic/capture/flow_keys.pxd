from libc.stdint cimport uint64_t

from forensic.capture.flow cimport FlowKey
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

ctypedef struct Place:
    FlowKey key
    Int hash
    Int sender  # the side of the key that sent the packet

cdef void locate(Packet* packet, Place* place) noexcept nogil

cdef inline uint64_t last_word(FlowKey* key) noexcept nogil:
    cdef uint64_t kind = key.protocol << 16 | key.address_size << 8 | key.one_way
    return (kind << 16 | key.ports[0]) << 16 | key.ports[1]

cdef inline bint differ(FlowKey* one, FlowKey* other) noexcept nogil:
    cdef uint64_t difference = last_word(one) ^ last_word(other)
    cdef Int word
    for word in range(4):
        difference |= one.addresses[word] ^ other.addresses[word]
    return difference != 0
