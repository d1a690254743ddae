# What parsers tell a flow about its ends.

from forensic.capture.flow cimport Flow, flip, server_port
from forensic.capture.packet cimport SECOND
from forensic.capture.parser cimport EITHER, Role

cdef inline Role lower_port_serves(Flow* flow) noexcept nogil:
    """The role of bytes that either end might send. Without a handshake, the lower port is taken for the server."""
    if not flow.saw_syn and flow.key.ports[flow.originator] < server_port(flow):
        flip(flow)
    return EITHER

cdef inline bint client_is_silent(Flow* flow) noexcept nogil:
    return flow.saw_syn and not flow.sides[flow.originator].data_packets

cdef inline void allow_long_silence(Flow* flow) noexcept nogil:
    """A person at a prompt may pause for long. Zeek waits an hour."""
    flow.idle_limit = max(flow.idle_limit, <long long>3600 * SECOND)
