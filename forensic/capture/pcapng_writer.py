"""Write frames as pcapng, with an interface for each link type and times in nanoseconds.

https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcapng/
"""

from typing import BinaryIO

import cython
from cython.cimports.forensic.capture.memory import (
    Buffer,
    append,
    append_int,
    contents,
    extend,
    int_at,
    int_count,
    pad_to,
    release,
)
from cython.cimports.forensic.capture.packet import LINK, Packet
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, first, literal, view_of

_SECTION = cython.declare(Int, 0x0A0D0D0A)
_INTERFACE = cython.declare(Int, 1)
_PACKET = cython.declare(Int, 6)
_COMMENT = cython.declare(Int, 1)
_TIME_RESOLUTION = cython.declare(Int, 9)
_LONGEST_OPTION = cython.declare(Int, 4096)
_APPLICATION = 4
_BYTE_ORDER, _VERSION, _UNKNOWN_LENGTH = 0x1A2B3C4D, 1, -1


@cython.cclass
class PcapngWriter:
    def __init__(self, file: BinaryIO, application: bytes, comment: bytes) -> None:
        self._file = file
        out = cython.address(self._unwritten)
        start = _begin_block(out, _SECTION)
        for word in (_BYTE_ORDER, _VERSION, _UNKNOWN_LENGTH, _UNKNOWN_LENGTH):
            _add_word(out, word)
        _add_option(out, _COMMENT, view_of(comment))
        _add_option(out, _APPLICATION, view_of(application))
        _end_block(out, start)

    def __dealloc__(self) -> None:
        release(cython.address(self._unwritten))
        release(cython.address(self._link_types))

    def add(self, packet: cython.pointer[Packet], nanoseconds: Int, comment: Octets) -> cython.void:
        """A frame as its container gave it. `nanoseconds` are those beyond its microsecond."""
        out = cython.address(self._unwritten)
        interface = self._interface(packet.layer - LINK)
        time: Int = packet.time * 1000 + nanoseconds
        start = _begin_block(out, _PACKET)
        _add_word(out, interface)
        _add_word(out, time >> 32)
        _add_word(out, time)
        _add_word(out, packet.rest.size)
        _add_word(out, packet.rest.size + packet.uncaptured)
        _add_padded(out, packet.rest)
        _add_option(out, _COMMENT, comment)
        _end_block(out, start)

    def flush(self) -> None:
        self._file.write(as_bytes(contents(cython.address(self._unwritten))))
        self._unwritten.size = 0

    def _interface(self, link_type: Int) -> Int:
        known, out = cython.address(self._link_types), cython.address(self._unwritten)
        for number in range(int_count(known)):
            if int_at(known, number) == link_type:
                return number
        append_int(known, link_type)
        start = _begin_block(out, _INTERFACE)
        _add_word(out, link_type)
        _add_word(out, 0)  # no limit on a frame's length
        _add_option(out, _TIME_RESOLUTION, literal("\x09"))
        _end_block(out, start)
        return int_count(known) - 1


@cython.cfunc
@cython.nogil
def _put_word(place: cython.p_uchar, value: Int) -> cython.void:
    for at in range(4):
        place[at] = value >> (8 * at)


@cython.cfunc
@cython.nogil
def _add_word(out: cython.pointer[Buffer], value: Int) -> cython.void:
    _put_word(extend(out, 4), value)


@cython.cfunc
@cython.nogil
def _add_padded(out: cython.pointer[Buffer], data: Octets) -> cython.void:
    append(out, data)
    pad_to(out, (out.size + 3) & ~3)


@cython.cfunc
@cython.nogil
def _add_option(out: cython.pointer[Buffer], code: Int, value: Octets) -> cython.void:
    value = first(value, _LONGEST_OPTION)
    _add_word(out, value.size << 16 | code)
    _add_padded(out, value)


@cython.cfunc
@cython.nogil
def _begin_block(out: cython.pointer[Buffer], kind: Int) -> Int:
    _add_word(out, kind)
    _add_word(out, 0)  # its size, once that is known
    return out.size - 8


@cython.cfunc
@cython.nogil
def _end_block(out: cython.pointer[Buffer], start: Int) -> cython.void:
    _add_word(out, 0)  # the end of its options
    _add_word(out, out.size + 4 - start)
    _put_word(out.data + start + 4, out.size - start)
