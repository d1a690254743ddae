from forensic.capture.wire cimport Int, Octets, after, be32, u8

# What `Packet.rest` begins with: an EtherType, or LINK plus a pcap link type.
cdef enum:
    IPV4 = 0x0800
    ARP = 0x0806
    BATMAN = 0x4305
    ETHERNET = 0x6558
    IPV6 = 0x86DD
    PPP = 0x880B
    MPLS = 0x8847
    LINK = 0x10000
    RAW_IP = LINK + 101
    LLC = 0x20000
    OTHER = 0x20001  # well-formed, and carrying nothing that we read
    ENCRYPTED_RADIO = 0x20002
    MALFORMED = 0x20003
    ZEP = 0x20004
    LOWPAN = 0x20005
    ZIGBEE = 0x20006

cdef enum:
    ICMP = 1
    TCP = 6
    UDP = 17
    ICMPV6 = 58

cdef enum:
    FIN = 1
    SYN = 2
    RST = 4
    PSH = 8
    ACK = 16
    URG = 32

cdef extern from *:
    const Int SECOND "1000000LL"  # not an enum, whose multiples would overflow at 36 minutes

# One frame, as far as it has been unwrapped.
ctypedef struct Packet:
    Int time  # microseconds
    Int frame
    Int layer
    Octets rest
    Int uncaptured  # bytes at the end of `rest` that the snap length cut off

    Octets source_mac  # empty where the link has none
    Octets destination_mac
    Int vlan  # -1 if untagged

    Octets source
    Octets destination
    Int protocol
    Int ttl
    Int ip_id  # 0 where there is none
    Int ip_length
    Int fragment_offset
    bint more_fragments

    Octets segment  # the transport header and payload
    Int source_port
    Int destination_port
    bint one_way  # an ICMP type that has no reply
    Int flags
    Int seq
    Int ack
    Int window

cdef inline void enter(Packet* packet, Int layer, Int header_size) noexcept nogil:
    """Step over a header."""
    packet.layer = layer if 0 <= header_size <= packet.rest.size else MALFORMED
    packet.rest = after(packet.rest, header_size)

cdef inline Int payload_size(Packet* packet) noexcept nogil:
    return packet.rest.size + packet.uncaptured

cdef inline bint is_group(Octets address) noexcept nogil:
    """Multicast, or the limited broadcast address."""
    if address.size == 4:
        return u8(address, 0) >> 4 == 14 or be32(address, 0) == <Int>0xFFFFFFFFU
    return u8(address, 0) == 0xFF
