from libc.stdint cimport int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from forensic.capture.packet cimport is_group
from forensic.capture.wire cimport Int, Octets, octets

cdef enum TcpState:
    INACTIVE, SYN_SENT, SYN_ACK_SENT, PARTIAL, ESTABLISHED, CLOSED, RESET

cdef enum:
    LONGEST_HISTORY = 31
    MOST_SERVICES = 4

# The lesser end comes first, so both directions give the same key.
ctypedef struct FlowKey:
    uint64_t addresses[4]
    uint16_t ports[2]
    uint8_t protocol
    uint8_t address_size
    uint8_t one_way  # for ICMP that has no reply: the sending side plus one

ctypedef struct Side:
    Int packets
    Int ip_bytes
    Int data_packets
    Int payload_bytes
    # TCP positions count from the SYN, so that the first byte of data is at 1.
    Int sent
    Int acknowledged
    uint32_t first_seq
    uint32_t last_control  # the position of the last SYN, FIN or RST
    int32_t hole_bytes  # missing below `sent`, and still to be retransmitted or acknowledged
    uint32_t hole_start
    uint32_t hole_end
    uint32_t retransmissions
    uint32_t zero_windows
    uint32_t gaps
    uint32_t opening  # the fingerprint of its first packet
    uint8_t mac[8]
    uint8_t mac_size
    uint8_t ttl
    uint8_t state
    uint8_t previous_state
    uint8_t letters  # which of the once-only history letters it has had
    uint8_t did_close
    uint8_t sent_fin
    uint8_t mirrored

ctypedef struct Flow:
    FlowKey key
    Flow* next  # in its hash bucket
    void* session
    Int deadline
    Int idle_limit
    Int start
    Int end  # as Zeek has it: the last packet before both sides closed
    Int latest
    Int latest_data
    Int burst_start
    Int last_frame
    Int missed_bytes
    Int longest_gap
    double gap_sum
    double gap_squares
    double size_squares
    uint32_t hash
    int32_t row  # in conn; -1 once the flow has been written there
    int32_t largest
    uint8_t originator  # an index into `sides`
    uint8_t saw_syn
    uint8_t closing
    uint8_t ignored  # no parser wants more of it
    uint8_t misses  # payloads that no parser recognised
    uint8_t history_size
    uint8_t history[LONGEST_HISTORY]  # capitals for side 0, whichever is the originator
    const char* services[MOST_SERVICES]
    Side sides[2]

cdef inline Octets address_of(Flow* flow, Int side) noexcept nogil:
    return octets(&flow.key.addresses[2 * side], flow.key.address_size)

cdef inline Int server_port(Flow* flow) noexcept nogil:
    return flow.key.ports[1 - flow.originator]

cdef inline bint uses_port(Flow* flow, Int port) noexcept nogil:
    return flow.key.ports[0] == port or flow.key.ports[1] == port

cdef inline void add_history(Flow* flow, Int side, Int capital) noexcept nogil:
    if flow.history_size < LONGEST_HISTORY:
        flow.history[flow.history_size] = capital + 32 * side
        flow.history_size += 1

cdef inline void flip(Flow* flow) noexcept nogil:
    """The responder turns out to be the client, which a broadcast or multicast address never is."""
    if not is_group(address_of(flow, 1 - flow.originator)):
        flow.originator = 1 - flow.originator
        add_history(flow, 0, 94)  # ^

cdef inline void add_service(Flow* flow, const char* name) noexcept nogil:
    """The name must be a literal."""
    cdef Int at
    for at in range(<Int>MOST_SERVICES):
        if flow.services[at] == NULL or flow.services[at] == name:
            flow.services[at] = name
            return
