"""802.11 frames, with or without radiotap.

https://www.radiotap.org and IEEE 802.11-2020, clause 9.
"""

import cython
from cython.cimports.forensic.capture.keys import fixed_hash
from cython.cimports.forensic.capture.packet import ENCRYPTED_RADIO, LINK, LLC, MALFORMED, OTHER, Packet, enter
from cython.cimports.forensic.capture.radio.hop import ACKNOWLEDGEMENT, DATA, MANAGEMENT, WIFI, Hop
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, first, holds, le16, le32, part, same, u8

_PADDED = cython.declare(Int, 0x20)
_FAILED_CHECK = cython.declare(Int, 0x40)


def unwrap_wifi(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    hop.medium = WIFI
    radio_flags: Int = 0
    if packet.layer == LINK + 127:
        radio_flags = _read_radiotap(first(packet.rest, le16(packet.rest, 2)), hop)
        enter(packet, MALFORMED if radio_flags & _FAILED_CHECK else LINK + 105, le16(packet.rest, 2))
        if packet.layer == MALFORMED:
            return
    data = packet.rest
    control = u8(data, 0)
    hop.retry = u8(data, 1) & 8 != 0
    hop.receiver, hop.transmitter = part(data, 4, 0 if u8(data, 4) & 1 else 6), part(data, 10, 6)
    hop.sequence = le16(data, 22) >> 4
    packet.layer = OTHER
    if control in (0xD4, 0x94):  # of one frame, or of a block
        hop.purpose = ACKNOWLEDGEMENT
    elif control & 0x0F == 0 and data.size >= 24:
        hop.purpose = MANAGEMENT
    elif control & 0x4F == 0x08:  # data with a body
        _unwrap_data(packet, hop, radio_flags)


@cython.cfunc
@cython.nogil
def _unwrap_data(packet: cython.pointer[Packet], hop: cython.pointer[Hop], radio_flags: Int) -> cython.void:
    data = packet.rest
    flags = u8(data, 1)
    to_ds, from_ds = flags & 1, flags & 2
    packet.destination_mac = part(data, 16 if to_ds else 4, 6)
    packet.source_mac = part(data, 24 if to_ds and from_ds else 16 if from_ds else 10, 6)
    size: Int = 30 if to_ds and from_ds else 24
    is_aggregate: cython.bint = False
    if u8(data, 0) & 0x80:  # QoS, perhaps followed by HT control
        is_aggregate = u8(data, size) & 0x80 != 0
        hop.queue = u8(data, size) & 15
        size += 6 if flags & 0x80 else 2
    if radio_flags & _PADDED:
        size = size + 3 & ~3
    if not (to_ds or from_ds) and data.size >= size:  # ad hoc
        hop.purpose = DATA
    if flags & 0x40 and be16(data, size) != 0xAAAA:  # some drivers decrypt and leave the flag
        packet.layer = ENCRYPTED_RADIO
        return
    if is_aggregate:
        packet.destination_mac, packet.source_mac = part(data, size, 6), part(data, size + 6, 6)
        size += 14
    enter(packet, LLC, size + _read_mesh_control(after(data, size), packet, hop))


@cython.cfunc
@cython.nogil
def _read_radiotap(header: Octets, hop: cython.pointer[Hop]) -> Int:
    """Gives the flags."""
    present = le32(header, 4)
    at: Int = 8
    while le32(header, at - 4) >> 31:
        at += 4
    if present & 1:  # timer
        at = (at + 7 & ~7) + 8
    flags = u8(header, at) if present & 2 else 0
    at += (present >> 1 & 1) + (present >> 2 & 1)  # flags and rate
    if present & 8:  # channel
        at = (at + 1 & ~1) + 4
    if present & 16:  # hopping pattern
        at = (at + 1 & ~1) + 2
    if present & 32 and holds(header, at, 1):
        hop.signal = cython.cast(cython.schar, u8(header, at))
    return flags


@cython.cfunc
@cython.nogil
def _read_mesh_control(body: Octets, packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> Int:
    """Gives the size of the 802.11s header, if there is one."""
    extra_addresses = u8(body, 0)
    size = 6 + 6 * extra_addresses
    if extra_addresses > 2 or be16(body, size) != 0xAAAA:
        return 0
    hop.purpose = DATA
    if not (same(packet.source_mac, hop.transmitter) and same(packet.destination_mac, hop.receiver)):
        hop.cargo.source, hop.cargo.destination = packet.source_mac, packet.destination_mac
        hop.cargo.fingerprint, hop.cargo.hops_left = fixed_hash(packet.source_mac, le32(body, 2)), u8(body, 1)
    if extra_addresses:  # of hosts that the mesh bridges
        packet.source_mac = part(body, size - 6, 6)
    if extra_addresses == 2:
        packet.destination_mac = part(body, 6, 6)
    return size
