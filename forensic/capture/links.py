"""Link layers, tags and labels: everything in front of the network header.

https://www.tcpdump.org/linktypes.html
"""

import cython
from cython.cimports.forensic.capture.packet import (
    BATMAN,
    ETHERNET,
    IPV4,
    IPV6,
    LINK,
    LLC,
    MALFORMED,
    MPLS,
    OTHER,
    PPP,
    RAW_IP,
    Packet,
    enter,
)
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, be24, be32, le16, le32, part, u8

_MOST_HEADERS = cython.declare(Int, 32)


def unwrap_links(packet: cython.pointer[Packet]) -> cython.void:
    """Until `packet.layer` is a network protocol, or something that is not known here."""
    for _ in range(_MOST_HEADERS):
        if packet.layer in (IPV4, IPV6) or not (_unwrap_ethernet(packet) or _unwrap_other_link(packet)):
            return
    packet.layer = MALFORMED


@cython.cfunc
@cython.nogil
@cython.inline
def _enter_type(packet: cython.pointer[Packet], type_at: Int, header_size: Int) -> cython.void:
    """Follow a field that holds an EtherType or, if it is small, the length of an LLC frame."""
    ethertype = be16(packet.rest, type_at)
    enter(packet, ethertype if ethertype >= 0x600 else LLC, header_size)


@cython.cfunc
@cython.nogil
def _unwrap_ethernet(packet: cython.pointer[Packet]) -> cython.bint:
    layer, data = packet.layer, packet.rest
    if layer in (LINK + 1, ETHERNET):
        packet.destination_mac, packet.source_mac = part(data, 0, 6), part(data, 6, 6)
        _enter_type(packet, 12, 14)
    elif layer in (0x8100, 0x88A8, 0x9100):  # VLAN; id 0 only carries a priority
        if packet.vlan < 0 and be16(data, 0) & 0xFFF:
            packet.vlan = be16(data, 0) & 0xFFF
        _enter_type(packet, 2, 4)
    elif layer == LLC:
        is_snap: cython.bint = be24(data, 0) == 0xAAAA03 and be24(data, 3) in (0, 0xF8)
        enter(packet, be16(data, 6) if is_snap else OTHER, 8 if is_snap else 0)
    elif layer in (MPLS, 0x8848):
        _unwrap_label(packet)
    elif layer in (0x8864, LINK + 51):  # PPPoE
        enter(packet, PPP, 6)
    elif layer == 0x88E7:  # provider backbone bridging
        enter(packet, ETHERNET, 4)
    elif layer == 0x8903:  # Cisco FabricPath
        enter(packet, ETHERNET, 2)
    elif layer == 0x8926:  # VN-Tag
        _enter_type(packet, 4, 6)
    else:
        return False
    return True


@cython.cfunc
@cython.nogil
def _unwrap_label(packet: cython.pointer[Packet]) -> cython.void:
    # MPLS does not say what it carries, so the first four bits after the last label have to.
    data = packet.rest
    if not u8(data, 2) & 1:
        enter(packet, MPLS, 4)
    elif u8(data, 4) >> 4 in (4, 6):
        enter(packet, RAW_IP, 4)
    else:
        enter(packet, ETHERNET, 4 if be16(data, 4) else 8)  # a pseudowire, perhaps with a control word


@cython.cfunc
@cython.nogil
def _unwrap_other_link(packet: cython.pointer[Packet]) -> cython.bint:
    link, data = packet.layer - LINK, packet.rest
    if link in (101, 12, 14, 228, 229):
        packet.layer = IPV6 if u8(data, 0) >> 4 == 6 else IPV4
    elif link in (0, 108):  # loopback: an address family, in either byte order
        enter(packet, RAW_IP if u8(data, 0) | u8(data, 3) in (2, 10, 23, 24, 28, 30) else OTHER, 4)
    elif link == 113:  # Linux cooked
        packet.source_mac = part(data, 6, 6 if be16(data, 4) == 6 else 0)
        _enter_type(packet, 14, 16)
    elif link == 276:  # Linux cooked, version 2
        packet.source_mac = part(data, 12, 6 if u8(data, 11) == 6 else 0)
        _enter_type(packet, 0, 20)
    elif link in (9, 50, 104) or packet.layer == PPP:
        _unwrap_ppp(packet)
    elif link == 204:  # PPP behind a direction byte
        enter(packet, PPP, 1)
    elif link == 10:  # FDDI
        enter(packet, LLC, 13)
    elif link == 117:  # pflog
        enter(packet, RAW_IP, u8(data, 0) + 3 & ~3)
    elif link == 239:
        _unwrap_nflog(packet)
    elif link == 192:  # PPI
        enter(packet, LINK + (le32(data, 4) & 0xFFFF), max(le16(data, 2), 8))
    elif link == 119 and be32(data, 0) >> 4 != 0x8021100:  # Prism
        enter(packet, LINK + 105, 144)
    elif link in (119, 163):  # AVS
        enter(packet, LINK + 105, be32(data, 4))
    elif packet.layer == BATMAN and batman_header_size(data):
        enter(packet, ETHERNET, batman_header_size(data))
    else:
        return False
    return True


@cython.cfunc
@cython.nogil
def _unwrap_ppp(packet: cython.pointer[Packet]) -> cython.void:
    data = packet.rest
    if be16(data, 0) in (0x0F00, 0x8F00):  # Cisco HDLC
        enter(packet, be16(data, 2), 4)
        return
    at = 2 if be16(data, 0) == 0xFF03 else 0
    size = 1 if u8(data, at) & 1 else 2
    protocol = u8(data, at) if size == 1 else be16(data, at)
    enter(packet, RAW_IP if protocol in (0x21, 0x57) else MPLS if protocol == 0x281 else OTHER, at + size)


@cython.cfunc
@cython.nogil
def _unwrap_nflog(packet: cython.pointer[Packet]) -> cython.void:
    attributes = after(packet.rest, 4)
    while le16(attributes, 0) >= 4 and le16(attributes, 2) != 9:  # NFULA_PAYLOAD
        attributes = after(attributes, le16(attributes, 0) + 3 & ~3)
    packet.rest = attributes
    enter(packet, RAW_IP, 4)


def batman_header_size(header: Octets) -> Int:
    """In front of an Ethernet frame; 0 for batman-adv's own messages."""
    kind = be16(header, 0)  # and version
    return 14 if kind == 0x010F else 10 if kind == 0x400F else 18 if kind == 0x420F else 0
