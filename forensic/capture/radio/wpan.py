"""802.15.4 frames, and the wrappers that sniffers put round them.

IEEE 802.15.4-2015, clause 7; https://github.com/jkcko/ieee802.15.4-tap; ZEP as Wireshark's packet-zep.c reads it.
"""

import cython
from cython.cimports.forensic.capture.packet import (
    ENCRYPTED_RADIO,
    LINK,
    LOWPAN,
    MALFORMED,
    OTHER,
    ZEP,
    ZIGBEE,
    Packet,
    enter,
)
from cython.cimports.forensic.capture.radio.hop import ACKNOWLEDGEMENT, DATA, MANAGEMENT, WPAN, Hop
from cython.cimports.forensic.capture.radio.wpan import Trailers
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, first, le16, le32, nothing, octets, part, u8

_IN_ETHERNET = cython.declare(Int, 0x809A)
_WITH_CHECKSUM = cython.declare(Int, LINK + 195)
_WITH_PREAMBLE = cython.declare(Int, LINK + 215)
_BARE = cython.declare(Int, LINK + 230)
_TAP = cython.declare(Int, LINK + 283)


def is_wpan(layer: Int) -> cython.bint:
    return layer in (_WITH_CHECKSUM, _BARE, _TAP, _WITH_PREAMBLE, _IN_ETHERNET, ZEP)


def unwrap_wpan(
    packet: cython.pointer[Packet], hop: cython.pointer[Hop], trailers: cython.pointer[Trailers]
) -> cython.void:
    hop.medium = WPAN
    packet.source_mac = packet.destination_mac = nothing()
    if packet.layer == _TAP:
        _unwrap_tap(packet, hop)
    elif packet.layer == ZEP:
        size = 16 if u8(packet.rest, 2) == 1 else 32
        packet.rest = part(packet.rest, size, u8(packet.rest, size - 1) & 0x7F)
    elif packet.layer == _WITH_PREAMBLE:
        packet.rest = after(packet.rest, 6)
    if packet.layer != _BARE and not _strip_trailer(packet, hop, trailers):
        packet.layer = MALFORMED
    else:
        _unwrap_frame(packet, hop)


@cython.cfunc
@cython.nogil
def _unwrap_tap(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    size = le16(packet.rest, 2)
    fields = part(packet.rest, 4, size - 4)
    checksum_size: Int = 0
    while fields.size:
        if le16(fields, 0) == 0:
            checksum_size = 2 * u8(fields, 4)
        elif le16(fields, 0) == 1:
            bits: cython.uint = le32(fields, 4)
            level: cython.float = cython.cast(cython.p_float, cython.address(bits))[0]
            if -200 < level < 100:
                hop.signal = cython.cast(Int, level)
        fields = after(fields, 4 + (le16(fields, 2) + 3 & ~3))
    packet.rest = after(packet.rest, size)
    packet.layer = _WITH_CHECKSUM if checksum_size == 2 else _BARE
    if checksum_size == 4:
        _drop_end(packet, 4)


@cython.cfunc
@cython.nogil
def _drop_end(packet: cython.pointer[Packet], size: Int) -> cython.void:
    packet.rest = first(packet.rest, packet.rest.size - max(0, size - packet.uncaptured))
    packet.uncaptured = max(0, packet.uncaptured - size)


@cython.cfunc
@cython.nogil
def _strip_trailer(
    packet: cython.pointer[Packet], hop: cython.pointer[Hop], trailers: cython.pointer[Trailers]
) -> cython.bint:
    """Gives whether the frame is sound. Radio noise would otherwise invent nodes and ranks."""
    whole, is_cut = packet.rest, packet.uncaptured
    _drop_end(packet, 2)
    if is_cut:
        return True
    trailers.seen += 1
    if _checksum(whole) == 0:
        trailers.valid += 1
    elif 2 * trailers.valid > trailers.seen:
        return False
    elif u8(whole, whole.size - 1) & 0x80:  # TI's radios give the signal level, and a bit for "checksum good"
        hop.signal = cython.cast(cython.schar, u8(whole, whole.size - 2))
    return True


@cython.cfunc
@cython.nogil
def _checksum(frame: Octets) -> Int:
    total: Int = 0
    for at in range(frame.size):
        mixed: Int = (total ^ frame.data[at]) & 0xFF
        mixed = (mixed ^ mixed << 4) & 0xFF
        total = total >> 8 ^ mixed << 8 ^ mixed << 3 ^ mixed >> 4
    return total


@cython.cfunc
@cython.nogil
def _unwrap_frame(packet: cython.pointer[Packet], hop: cython.pointer[Hop]) -> cython.void:
    control = le16(packet.rest, 0)
    kind = control & 7
    enter(packet, OTHER, _read_addresses(packet.rest, hop))
    if packet.layer == MALFORMED or kind not in (1, 2, 3):  # beacons are numbered apart from other frames
        return
    hop.purpose = DATA if kind == 1 else ACKNOWLEDGEMENT if kind == 2 else MANAGEMENT
    if kind != 1 or (control & 8 and not _skip_security(packet)):
        return
    if control & 0x200:
        packet.rest = _after_elements(packet.rest)
    packet.source_mac, packet.destination_mac = hop.transmitter, hop.receiver
    if u8(packet.rest, 0) & 0xBE == 0x08 and packet.rest.size >= 8:  # data or command, in version 2
        packet.layer = ZIGBEE
    elif u8(packet.rest, 0) >= 0x40:
        packet.layer = LOWPAN


@cython.cfunc
@cython.nogil
def _read_addresses(data: Octets, hop: cython.pointer[Hop]) -> Int:
    """Gives where they end."""
    control = le16(data, 0)
    to_size, from_size = _address_size(control >> 10 & 3), _address_size(control >> 14)
    compressed: cython.bint = control & 0x40 != 0
    has_to_network: cython.bint = to_size > 0
    has_from_network: cython.bint = from_size > 0 and not compressed
    if control >> 12 & 3 == 2:  # table 7-2
        if not (to_size or from_size):
            has_to_network = compressed
        elif not from_size or to_size == from_size == 8:
            has_to_network, has_from_network = not compressed, False
    at: Int = 2
    if not control & 0x100:
        hop.sequence = u8(data, 2)
        at = 3
    at += 2 * has_to_network
    if not (to_size == 2 and be16(data, at) == 0xFFFF):
        hop.receiver = turned(part(data, at, to_size), hop.spelled)
    at += to_size + 2 * has_from_network
    hop.transmitter = turned(part(data, at, from_size), hop.spelled + 8)
    return at + from_size


@cython.cfunc
@cython.nogil
@cython.inline
def _address_size(mode: Int) -> Int:
    return 8 if mode == 3 else 2 if mode == 2 else 0


def turned(address: Octets, room: cython.p_uchar) -> Octets:
    """Addresses travel with their last byte first."""
    for at in range(address.size):
        room[at] = address.data[address.size - 1 - at]
    return octets(room, address.size)


@cython.cfunc
@cython.nogil
def _skip_security(packet: cython.pointer[Packet]) -> cython.bint:
    """Gives whether the payload is only signed, and so can be read."""
    control = u8(packet.rest, 0)
    if control & 4 or not control & 3:
        packet.layer = ENCRYPTED_RADIO
        return False
    key_mode = control >> 3 & 3
    packet.rest = after(packet.rest, (1 if control & 0x20 else 5) + (4 * key_mode - 3 if key_mode else 0))
    _drop_end(packet, 2 << (control & 3))
    return True


@cython.cfunc
@cython.nogil
def _after_elements(data: Octets) -> Octets:
    while data.size:
        header = le16(data, 0)
        in_payload = header >> 15
        data = after(data, 2 + (header & (0x7FF if in_payload else 0x7F)))
        if header >> 11 == 0x1F or header >> 7 == 0x7F:  # either list's terminator
            break
    return data
