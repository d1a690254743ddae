from forensic.capture.flow cimport Flow, Side
from forensic.capture.packet cimport Packet
from forensic.capture.wire cimport Int

cdef enum:
    WILD_JUMP = 1 << 20  # in sequence numbers

cdef inline Int position(Side* side, Int seq) noexcept nogil:
    """A sequence number as the position nearest to what the side has sent, so that wrapping does no harm."""
    cdef Int known = max(side.sent, side.acknowledged)
    return known + <int>(<unsigned int>(seq - side.first_seq - known))

cdef bint track_segment(Flow* flow, Int sender, Packet* packet) noexcept nogil
cdef void settle_gaps(Flow* flow) noexcept nogil
cdef Int stream_size(Side* side) noexcept nogil
cdef const char* tcp_state(Flow* flow) noexcept nogil
