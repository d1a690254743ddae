"""Recognise a packet from one hop to the next, by the parts that relays leave alone.

RFC 6554 (RPL source routes), the Zigbee specification, section 3.3, and Linux's batadv_packet.h.
"""

import cython
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.links import batman_header_size, unwrap_links
from cython.cimports.forensic.capture.network import read_ip
from cython.cimports.forensic.capture.packet import BATMAN, IPV4, IPV6, LLC, UDP, ZIGBEE, Packet, is_group
from cython.cimports.forensic.capture.radio.hop import Hop
from cython.cimports.forensic.capture.radio.wpan import turned
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, first, nothing, part, u8
from cython.cimports.libc.string import memcpy


def identify_cargo(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    """Leaves `hop.cargo` empty for what is meant for the neighbours alone."""
    if hop.cargo.fingerprint:
        return
    if packet.layer == ZIGBEE:
        _identify_zigbee(packet.rest, hop)
    elif packet.layer == LLC and be16(packet.rest, 6) == BATMAN:
        _identify_batman(after(packet.rest, 8), hop)
    else:
        unwrap_links(packet)
        if packet.layer in (IPV4, IPV6) and hop.receiver.size:
            _identify_ip(packet, hop)


@cython.cfunc
@cython.nogil
def _identify_ip(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    inner: Packet = packet[0]
    if not read_ip(cython.address(inner)) or _is_for_neighbours(cython.address(inner)):
        return
    hop.cargo.hops_left = inner.ttl
    if inner.source.size == 16:
        inner.destination = _end_of_source_route(packet.rest, inner.destination, hop)
    if inner.protocol == 41 and not read_ip(cython.address(inner)):  # RPL's root wraps what it passes down
        return
    hop.cargo.source, hop.cargo.destination = inner.source, inner.destination
    # IPv4 has an id. IPv6 has only its content, and a prefix that may be learnt between two hops.
    content = first(inner.rest, 8 if inner.source.size == 4 or inner.uncaptured else 64)
    seed = fixed_hash(after(inner.source, inner.source.size - 4), inner.ip_id << 16 | inner.fragment_offset)
    hop.cargo.fingerprint = fixed_hash(content, fixed_hash(after(inner.destination, inner.destination.size - 2), seed))
    # A hop's link addresses say nothing of the two ends.
    packet.source_mac = packet.destination_mac = nothing()


@cython.cfunc
@cython.nogil
def _is_for_neighbours(packet: cython.pointer[Packet]) -> cython.bint:
    if is_group(packet.destination) or (packet.source.size == 16 and be16(packet.destination, 0) == 0xFE80):
        return True
    return packet.protocol == UDP and be16(packet.rest, 2) in (654, 698)  # AODV and OLSR


@cython.cfunc
@cython.nogil
def _end_of_source_route(datagram: Octets, destination: Octets, hop: cython.pointer[Hop]) -> Octets:
    kind, header = u8(datagram, 6), after(datagram, 40)
    if kind == 0:
        kind, header = u8(header, 0), after(header, 8 * u8(header, 1) + 8)
    if kind != 43 or u8(header, 2) != 3 or not u8(header, 3):
        return destination
    size: Int = 16 - (u8(header, 4) & 15)
    last = part(header, 8 * u8(header, 1) + 8 - (u8(header, 5) >> 4) - size, size)
    memcpy(hop.spelled + 16, destination.data, 16)
    memcpy(hop.spelled + 32 - last.size, last.data, last.size)
    destination.data = hop.spelled + 16
    return destination


@cython.cfunc
@cython.nogil
def _identify_zigbee(header: Octets, hop: cython.pointer[Hop]) -> cython.void:
    hop.cargo.destination = turned(part(header, 2, 2), hop.spelled + 16)
    hop.cargo.source = turned(part(header, 4, 2), hop.spelled + 18)
    hop.cargo.hops_left = u8(header, 6)
    hop.cargo.fingerprint = fixed_hash(part(header, 2, 4), u8(header, 7))


@cython.cfunc
@cython.nogil
def _identify_batman(header: Octets, hop: cython.pointer[Hop]) -> cython.void:
    if size := batman_header_size(header):
        hop.cargo.source, hop.cargo.destination = part(header, size + 6, 6), part(header, 4, 6)
        hop.cargo.hops_left = u8(header, 2)
        hop.cargo.fingerprint = fixed_hash(part(header, size, 48), 0)
