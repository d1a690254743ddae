"""IP and transport headers. Each reader says whether the header was sound. Checksums are ignored.

RFC 791 (IPv4), RFC 8200 (IPv6), RFC 9293 (TCP), RFC 768 (UDP), RFC 792 and RFC 4443 (ICMP).
"""

import cython
from cython.cimports.forensic.capture.packet import ICMP, ICMPV6, TCP, UDP, Packet, payload_size
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be32, first, part, u8


@cython.cfunc
@cython.nogil
@cython.inline
def _narrow(packet: cython.pointer[Packet], header_size: Int, total_size: Int) -> cython.void:
    """Step over a header to a payload of a declared size, dropping the link's padding."""
    total_size = min(total_size, payload_size(packet))
    packet.rest = after(first(packet.rest, total_size), header_size)
    packet.uncaptured = max(0, total_size - header_size - packet.rest.size)


def read_ip(packet: cython.pointer[Packet]) -> cython.bint:
    version = u8(packet.rest, 0) >> 4
    return _read_ipv4(packet) if version == 4 else version == 6 and _read_ipv6(packet)


@cython.cfunc
@cython.nogil
def _read_ipv4(packet: cython.pointer[Packet]) -> cython.bint:
    data = packet.rest
    header_size = 4 * (u8(data, 0) & 15)
    # A segment left to the network card to cut up has a length of zero.
    packet.ip_length = be16(data, 2) or payload_size(packet)
    if not 20 <= header_size <= min(data.size, packet.ip_length):
        return False
    packet.ip_id = be16(data, 4)
    packet.fragment_offset = 8 * (be16(data, 6) & 0x1FFF)
    packet.more_fragments = u8(data, 6) & 0x20 != 0
    packet.ttl, packet.protocol = u8(data, 8), u8(data, 9)
    packet.source, packet.destination = part(data, 12, 4), part(data, 16, 4)
    # Tools that cut packets do not all keep the wire length, so the header's word counts.
    packet.uncaptured = max(packet.uncaptured, packet.ip_length - data.size)
    _narrow(packet, header_size, packet.ip_length)
    return True


@cython.cfunc
@cython.nogil
def _read_ipv6(packet: cython.pointer[Packet]) -> cython.bint:
    data = packet.rest
    if data.size < 40:
        return False
    packet.protocol, packet.ttl = u8(data, 6), u8(data, 7)
    packet.ip_length = 40 + be16(data, 4) if be16(data, 4) or packet.protocol == 59 else payload_size(packet)
    packet.ip_id = packet.fragment_offset = 0
    packet.more_fragments = False
    packet.source, packet.destination = part(data, 8, 16), part(data, 24, 16)
    packet.uncaptured = max(packet.uncaptured, packet.ip_length - data.size)
    _narrow(packet, 40, packet.ip_length)
    return skip_extensions(packet)


def skip_extensions(packet: cython.pointer[Packet]) -> cython.bint:
    """IPv6 extension headers, up to the transport header or to the data of a fragment."""
    while packet.protocol in (0, 43, 44, 51, 60) and not (packet.fragment_offset or packet.more_fragments):
        data, kind = packet.rest, packet.protocol
        size = 8 if kind == 44 else 4 * (u8(data, 1) + 2) if kind == 51 else 8 * (u8(data, 1) + 1)
        if size > data.size:
            return False
        if kind == 44:
            packet.fragment_offset, packet.more_fragments = be16(data, 2) & ~7, u8(data, 3) & 1
            packet.ip_id = be32(data, 4)
        elif kind == 43 and u8(data, 2) in (0, 2) and u8(data, 3) and size >= 24:
            packet.destination = part(data, size - 16, 16)  # the end of a source route
        elif kind == 60:
            _take_home_address(packet, part(data, 2, size - 2))
        packet.protocol, packet.rest = u8(data, 0), after(data, size)
    return True


@cython.cfunc
@cython.nogil
def _take_home_address(packet: cython.pointer[Packet], options: Octets) -> cython.void:
    """A mobile node's connections belong to its home address (RFC 6275)."""
    while options.size:
        if be16(options, 0) == 0xC910 and options.size >= 18:
            packet.source = part(options, 2, 16)
        options = after(options, 2 + u8(options, 1) if u8(options, 0) else 1)


def read_transport(packet: cython.pointer[Packet]) -> cython.bint:
    """Leaves the payload in `packet.rest`. A protocol without ports gets port 0."""
    data = packet.segment = packet.rest
    size = payload_size(packet)
    packet.source_port, packet.destination_port = be16(data, 0), be16(data, 2)
    packet.one_way = False
    packet.flags = 0
    if packet.protocol == TCP:
        header_size = 4 * (u8(data, 12) >> 4)
        packet.seq, packet.ack = be32(data, 4), be32(data, 8)
        packet.flags, packet.window = u8(data, 13) & 0x3F, be16(data, 14)
        _narrow(packet, header_size, size)
        return data.size >= 14 and 20 <= header_size <= size
    if packet.protocol == UDP:
        _narrow(packet, 8, be16(data, 4) if be16(data, 4) >= 8 else size)
        return data.size >= 8
    if packet.protocol in (ICMP, ICMPV6):
        # As in Zeek, a request's and its reply's types serve as the ports.
        counterpart = _icmp_counterpart(u8(data, 0), packet.protocol)
        packet.one_way = counterpart < 0
        packet.source_port = u8(data, 0)
        packet.destination_port = u8(data, 1) if packet.one_way else counterpart
        _narrow(packet, 8, size)
        return data.size >= 4
    packet.source_port = packet.destination_port = 0
    return True


@cython.cfunc
@cython.nogil
def _icmp_counterpart(kind: Int, protocol: Int) -> Int:
    if protocol == ICMP:
        if kind in (0, 8):
            return 8 - kind
        return kind + 1 if kind in (9, 13, 15, 17) else kind - 1 if kind in (10, 14, 16, 18) else -1
    if kind in (128, 130, 133, 135, 139, 144):
        return kind + 1
    return kind - 1 if kind in (129, 131, 134, 136, 140, 145) else -1
