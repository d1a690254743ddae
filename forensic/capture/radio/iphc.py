"""6LoWPAN header compression, undone.

https://www.rfc-editor.org/rfc/rfc6282
"""

import cython
from cython.cimports.forensic.capture.memory import append, append_byte, pad_to
from cython.cimports.forensic.capture.packet import UDP
from cython.cimports.forensic.capture.radio.iphc import Expansion
from cython.cimports.forensic.capture.wire import Int, Octets, after, be16, first, octets, u8
from cython.cimports.libc.string import memcpy

_MOST_HEADERS = cython.declare(Int, 8)


def expand(work: cython.pointer[Expansion], whole_size: Int, uncaptured: Int) -> cython.bint:
    """Gives whether the headers were sound. `whole_size` is the packet's, if this is only its first fragment."""
    lengths = cython.declare(Int[16])  # pairs: where a length belongs, and where what it measures starts
    count: Int = 0
    next_at: Int = -1  # where the protocol number of the compressed header at hand belongs
    for _ in range(_MOST_HEADERS):
        start = work.out.size
        code = u8(_take(work, 1), 0) if start else 0xEE
        if code & 0xF8 == 0xF0:
            work.out.data[next_at] = UDP
            _expand_udp(work, code)
            lengths[count], lengths[count + 1], next_at = start + 4, start, -1
            count += 2
        elif code & 0xFE == 0xEE:
            if start:
                work.out.data[next_at] = 41
            lengths[count], lengths[count + 1] = start + 4, start + 40
            count += 2
            next_at = start + 6 if _expand_ipv6(work) else -1
        elif code & 0xF0 == 0xE0:
            work.out.data[next_at] = u8(octets(b"\x00\x2b\x2c\x3c\x87", 5), code >> 1 & 7)
            _expand_extension(work, code)
            next_at = start if code & 1 else -1
        else:
            return False
        if next_at < 0:
            break
    append(work.out, work.unread)
    for at in range(0, count, 2):
        size = (whole_size or work.out.size + uncaptured) - lengths[at + 1]
        work.out.data[lengths[at]], work.out.data[lengths[at] + 1] = size >> 8 & 0xFF, size & 0xFF
    return next_at < 0 and not work.overrun


@cython.cfunc
@cython.nogil
def _take(work: cython.pointer[Expansion], size: Int) -> Octets:
    taken = first(work.unread, size)
    work.overrun |= taken.size < size
    work.unread = after(work.unread, size)
    return taken


@cython.cfunc
@cython.nogil
def _copy(work: cython.pointer[Expansion], to: cython.p_uchar, size: Int) -> cython.void:
    taken = _take(work, size)
    memcpy(to, taken.data, taken.size)


@cython.cfunc
@cython.nogil
def _blank(work: cython.pointer[Expansion], size: Int) -> cython.p_uchar:
    pad_to(work.out, work.out.size + size)
    return work.out.data + work.out.size - size


@cython.cfunc
@cython.nogil
def _expand_ipv6(work: cython.pointer[Expansion]) -> cython.bint:
    """Gives whether the next header is compressed too. Traffic class and flow label, which no table holds, stay 0."""
    code = be16(_take(work, 2), 0)
    contexts = u8(_take(work, code >> 7 & 1), 0)
    header = _blank(work, 40)
    header[0] = 0x60
    _take(work, u8(octets(b"\x04\x03\x01\x00", 4), code >> 11 & 3))
    _copy(work, header + 6, 0 if code & 0x400 else 1)
    header[7] = u8(octets(b"\x00\x01\x40\xff", 4), code >> 8 & 3)
    _copy(work, header + 7, 0 if header[7] else 1)
    _expand_unicast(work, header + 8, code >> 4 & 7, contexts >> 4, work.link_source)
    if code & 8:
        _expand_multicast(work, header + 24, code & 7, contexts & 15)
    else:
        _expand_unicast(work, header + 24, code & 7, contexts & 15, work.link_destination)
    return code & 0x400 != 0


@cython.cfunc
@cython.nogil
def _expand_unicast(
    work: cython.pointer[Expansion], address: cython.p_uchar, mode: Int, context: Int, link: Octets
) -> cython.void:
    if mode & 3 == 0:
        _copy(work, address, 0 if mode else 16)
        return
    if mode & 4:
        memcpy(address, work.prefixes + 8 * context, 8)
    else:
        address[0], address[1] = 0xFE, 0x80
    known = link if mode & 3 == 3 else _take(work, 8 if mode & 3 == 1 else 2)
    if known.size:
        memcpy(address + 16 - known.size, known.data, known.size)
    if known.size == 2:
        address[11], address[12] = 0xFF, 0xFE
    elif mode & 3 == 3:
        address[8] ^= 2


@cython.cfunc
@cython.nogil
def _expand_multicast(work: cython.pointer[Expansion], address: cython.p_uchar, mode: Int, context: Int) -> cython.void:
    address[0], address[1] = 0xFF, 2
    if mode == 0:
        _copy(work, address, 16)
    elif mode == 3:
        _copy(work, address + 15, 1)
    elif mode & 4:  # built on a unicast prefix
        _copy(work, address + 1, 2)
        address[3] = 64
        memcpy(address + 4, work.prefixes + 8 * context, 8)
        _copy(work, address + 12, 4)
    else:
        _copy(work, address + 1, 1)
        _copy(work, address + 9 + 2 * mode, 7 - 2 * mode)


@cython.cfunc
@cython.nogil
def _expand_extension(work: cython.pointer[Expansion], code: Int) -> cython.void:
    append_byte(work.out, u8(_take(work, 0 if code & 1 else 1), 0))
    size = u8(_take(work, 1), 0)
    append_byte(work.out, (size + 1) // 8)
    _copy(work, _blank(work, (size + 9 & ~7) - 2), size)


@cython.cfunc
@cython.nogil
def _expand_udp(work: cython.pointer[Expansion], code: Int) -> cython.void:
    header = _blank(work, 8)
    if code & 3 == 3:
        nibbles = u8(_take(work, 1), 0)
        header[0], header[1], header[2], header[3] = 0xF0, 0xB0 | nibbles >> 4, 0xF0, 0xB0 | nibbles & 15
    else:
        header[0] = header[2] = 0xF0
        _copy(work, header + (code >> 1 & 1), 2 - (code >> 1 & 1))
        _copy(work, header + 2 + (code & 1), 2 - (code & 1))
    _copy(work, header + 6, 0 if code & 4 else 2)
