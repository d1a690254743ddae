"""802.11 data frames, with or without radiotap.

https://www.radiotap.org and IEEE 802.11-2020, clause 9.
"""

import cython
from cython.cimports.forensic.capture.packet import ENCRYPTED_WIFI, LINK, LLC, MALFORMED, OTHER, Packet, enter
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, le16, le32, part, u8

_PADDED = cython.declare(Int, 0x20)


def unwrap_wifi(packet: cython.pointer[Packet]) -> cython.void:
    radio_flags: Int = 0
    if packet.layer == LINK + 127:
        radio_flags = _radiotap_flags(packet.rest)
        enter(packet, LINK + 105, le16(packet.rest, 2))
        if packet.layer == MALFORMED:
            return
    data = packet.rest
    control, flags = u8(data, 0), u8(data, 1)
    if control & 0x4F != 0x08:  # not data, or data without a body
        packet.layer = OTHER
        return
    to_ds, from_ds = flags & 1, flags & 2
    packet.destination_mac = part(data, 16 if to_ds else 4, 6)
    packet.source_mac = part(data, 24 if to_ds and from_ds else 16 if from_ds else 10, 6)
    size: Int = 30 if to_ds and from_ds else 24
    is_aggregate: cython.bint = False
    if control & 0x80:  # QoS, perhaps followed by HT control
        is_aggregate = u8(data, size) & 0x80 != 0
        size += 6 if flags & 0x80 else 2
    if radio_flags & _PADDED:
        size = size + 3 & ~3
    if flags & 0x40 and be16(data, size) != 0xAAAA:  # some drivers decrypt and leave the flag
        packet.layer = ENCRYPTED_WIFI
        return
    if is_aggregate:
        packet.destination_mac, packet.source_mac = part(data, size, 6), part(data, size + 6, 6)
        size += 14
    enter(packet, LLC, size + _mesh_control_size(after(data, size)))


@cython.cfunc
@cython.nogil
def _radiotap_flags(header: Octets) -> Int:
    present = le32(header, 4)
    at: Int = 8
    while le32(header, at - 4) >> 31:
        at += 4
    if present & 1:  # the 8-byte timer stands in front
        at = (at + 7 & ~7) + 8
    return u8(header, at) if present & 2 else 0


@cython.cfunc
@cython.nogil
def _mesh_control_size(body: Octets) -> Int:
    size = 6 + 6 * u8(body, 0)
    return size if u8(body, 0) < 3 and be16(body, size) == 0xAAAA else 0
