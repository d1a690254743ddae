"""Packets inside packets.

RFC 2784 and RFC 2637 (GRE), draft-foschiano-erspan, RFC 7348 (VXLAN), RFC 8926 (Geneve), 3GPP TS 29.281 (GTP-U),
RFC 4380 (Teredo).
"""

import cython
from cython.cimports.forensic.capture.packet import ETHERNET, IPV4, IPV6, MPLS, RAW_IP, ZEP, Packet, enter, payload_size
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, nothing, u8


@cython.cfunc
@cython.nogil
def _descend(packet: cython.pointer[Packet], layer: Int, header_size: Int) -> cython.bint:
    """Unless nothing is inside, as in a keep-alive or a protocol scan."""
    if packet.rest.size < header_size + 14:
        return False
    # The outer frame's link addresses are the tunnel's ends, and say nothing of the hosts inside.
    packet.source_mac = packet.destination_mac = nothing()
    enter(packet, layer, header_size)
    return True


def enter_ip_tunnel(packet: cython.pointer[Packet]) -> cython.bint:
    if packet.protocol in (4, 41):
        return _descend(packet, IPV4 if packet.protocol == 4 else IPV6, 0)
    if packet.protocol == 47:
        return _enter_gre(packet)
    if packet.protocol == 97:  # EtherIP
        return _descend(packet, ETHERNET, 2)
    return packet.protocol == 137 and _descend(packet, MPLS, 0)


@cython.cfunc
@cython.nogil
def _enter_gre(packet: cython.pointer[Packet]) -> cython.bint:
    data = packet.rest
    flags, carried = be16(data, 0), be16(data, 2)
    has_sequence = flags >> 12 & 1
    size: Int = 4 * (1 + (flags >> 15) + (flags >> 13 & 1) + has_sequence + (flags & 0x87 == 0x81))
    if flags & 0x4006 or carried < 0x600:
        return False
    if carried == 0x88BE:  # ERSPAN type II, or type I with no header
        return _descend(packet, ETHERNET, size + 8 * has_sequence)
    if carried == 0x22EB:  # ERSPAN type III
        is_ip: cython.bint = u8(data, size + 10) >> 2 & 31 == 2
        return _descend(packet, RAW_IP if is_ip else ETHERNET, size + 12 + 8 * (u8(data, size + 11) & 1))
    return _descend(packet, carried, size)


def enter_udp_tunnel(packet: cython.pointer[Packet]) -> cython.p_const_char:
    """The tunnel's name, or NULL if the datagram is none."""
    data, port = packet.rest, packet.destination_port
    if port in (4789, 8472) and u8(data, 0) & 8 and _descend(packet, ETHERNET, 8):
        return "vxlan"
    if port == 6081 and u8(data, 0) < 64 and _descend(packet, be16(data, 2), 8 + 4 * u8(data, 0)):
        return "geneve"
    if 2152 in (port, packet.source_port) and _enter_gtp(packet):
        return "gtpv1"
    if port == 4754 and _enter_gre(packet):
        return "gre"
    if port == 6635 and _descend(packet, MPLS, 0):
        return "mpls"
    if port == 17754 and _enter_zep(packet):
        return "zep"
    if _enter_teredo(packet):
        return "teredo"
    return cython.NULL


@cython.cfunc
@cython.nogil
def _enter_zep(packet: cython.pointer[Packet]) -> cython.bint:
    """An 802.15.4 sniffer's data, in version 1 or 2."""
    start = be32(packet.rest, 0)
    return (start >> 8 == 0x455801 or start == 0x45580201) and _descend(packet, ZEP, 0)


@cython.cfunc
@cython.nogil
def _enter_gtp(packet: cython.pointer[Packet]) -> cython.bint:
    data = packet.rest
    if u8(data, 0) >> 4 != 3 or u8(data, 1) != 255:
        return False
    size: Int = 12 if u8(data, 0) & 7 else 8
    while u8(data, 0) & 4 and u8(data, size - 1) and u8(data, size):
        size += 4 * u8(data, size)
    return u8(data, size) >> 4 in (4, 6) and _descend(packet, RAW_IP, size)


@cython.cfunc
@cython.nogil
def _enter_teredo(packet: cython.pointer[Packet]) -> cython.bint:
    data = packet.rest
    size: Int = 0
    if 3544 in (packet.source_port, packet.destination_port):
        if be16(data, 0) == 1:  # authentication
            size = 13 + u8(data, 2) + u8(data, 3)
        if be16(data, size) == 0:  # origin
            size += 8
    elif not _has_teredo_address(data):
        return False
    inner = after(data, size)
    is_ipv6: cython.bint = u8(inner, 0) >> 4 == 6 and size + 40 + be16(inner, 4) == payload_size(packet)
    return is_ipv6 and _descend(packet, IPV6, size)


@cython.cfunc
@cython.nogil
def _has_teredo_address(header: Octets) -> cython.bint:
    return be32(header, 8) == 0x20010000 or be32(header, 24) == 0x20010000
