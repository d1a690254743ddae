"""Frames out of pcap and pcapng files.

https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcap/
https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcapng/
"""

import cython
from cython.cimports.forensic.capture.containers import DAMAGE, FRAME, NEED_MORE, SKIPPED, Interface, Step
from cython.cimports.forensic.capture.memory import extend, release
from cython.cimports.forensic.capture.packet import LINK, OTHER, SECOND, Packet
from cython.cimports.forensic.capture.wire import (
    Int,
    Octets,
    after,
    be16,
    be32,
    be64,
    first,
    le16,
    le32,
    le64,
    part,
    u8,
    view_of,
)

LONGEST_RECORD = 4 << 20

_LONGEST = cython.declare(Int, LONGEST_RECORD)
_LAST_SECOND = cython.declare(Int, 0xFFFFFFFF)
_DAY = cython.declare(Int, 86400)
_GIANT = cython.declare(Int, 1 << 18)  # no usual snap length allows a longer frame
_MOST_TRAILER = cython.declare(Int, 64)  # that some capturers add to a frame beyond its wire length
_USUAL_OPTIONS = cython.declare(Int, 256)  # bytes, in a packet block

_PCAP = cython.declare(Int, 0xA1B2C3D4)
_PCAP_NANOSECONDS = cython.declare(Int, 0xA1B23C4D)
_PCAP_MODIFIED = cython.declare(Int, 0xA1B2CD34)
_SECTION = cython.declare(Int, 0x0A0D0D0A)
_BYTE_ORDER = cython.declare(Int, 0x1A2B3C4D)


@cython.cfunc
@cython.nogil
@cython.inline
def _is_pcap_magic(magic: Int) -> cython.bint:
    return magic in (_PCAP, _PCAP_NANOSECONDS, _PCAP_MODIFIED)


@cython.cfunc
@cython.nogil
@cython.inline
def _starts_pcap(data: Octets) -> cython.bint:
    return (_is_pcap_magic(le32(data, 0)) and le16(data, 4) <= 2) or (
        _is_pcap_magic(be32(data, 0)) and be16(data, 4) <= 2
    )


@cython.cfunc
@cython.nogil
@cython.inline
def _starts_section(data: Octets) -> cython.bint:
    return le32(data, 0) == _SECTION and _BYTE_ORDER in (le32(data, 8), be32(data, 8))


def is_capture(head: bytes) -> bool:
    return _starts_pcap(view_of(head)) or _starts_section(view_of(head))


def first_time(head: bytes) -> int | None:
    """Of the first frame, in microseconds, if the file's first bytes hold one."""
    records: Records = Records()
    packet = cython.declare(Packet)
    records.unread = view_of(head)
    while records.next(cython.address(packet)):
        if packet.layer != OTHER:
            return int(packet.time)
    return None


@cython.cclass
class Records:
    """Reads from `unread`, and leaves there the record that it has only a part of."""

    def __dealloc__(self) -> None:
        release(cython.address(self._interfaces))

    def next(self, packet: cython.pointer[Packet]) -> cython.bint:
        while True:
            step = self._step(packet)
            if step == NEED_MORE:
                return False
            self._lost = step == DAMAGE
            if step == FRAME:
                return True
            if step == DAMAGE:
                # Look for the next sound record, so that damage cannot hide the traffic after it.
                self._pass_over(1)

    def _step(self, packet: cython.pointer[Packet]) -> Step:
        if self.unread.size < 12:
            return NEED_MORE
        # Files may have been joined with `cat`, so one can start at any record.
        if _starts_pcap(self.unread):
            return self._pcap_header()
        if _starts_section(self.unread):
            self._is_pcapng = True
            self._big_endian = be32(self.unread, 8) == _BYTE_ORDER
            self._interfaces.size = 0
        return self._block(packet) if self._is_pcapng else self._pcap_record(packet)

    def _pcap_header(self) -> Step:
        if self.unread.size < 24:
            return NEED_MORE
        self._is_pcapng = False
        self._big_endian = _is_pcap_magic(be32(self.unread, 0))
        magic = self._u32(self.unread, 0)
        self._record_header_size = 24 if magic == _PCAP_MODIFIED else 16
        self._interfaces.size = 0
        interface = cython.cast(
            cython.pointer[Interface], extend(cython.address(self._interfaces), cython.sizeof(Interface))
        )
        interface.link_type = self._u32(self.unread, 20) & 0xFFFF
        interface.ticks_a_second = 1000 * SECOND if magic == _PCAP_NANOSECONDS else SECOND
        self.unread = after(self.unread, 24)
        return SKIPPED

    def _pcap_record(self, packet: cython.pointer[Packet]) -> Step:
        data, interface = self.unread, self._interface(0)
        if data.size < self._record_header_size:
            return NEED_MORE
        seconds, ticks = self._u32(data, 0), self._u32(data, 4)
        size, wire_size = self._u32(data, 8), self._u32(data, 12)
        if not interface or size > _LONGEST or not (size or wire_size):
            return DAMAGE
        # A header that is read one byte too early shows two equal lengths as well, but they end in a zero.
        vouches: cython.bint = size == wire_size and size & 0xFF != 0
        if self._lost or not vouches:
            verdict = self._doubt_record(vouches)
            if verdict != FRAME:
                return verdict
        if data.size < self._record_header_size + size:
            return NEED_MORE
        self._time = seconds * SECOND + (ticks if interface.ticks_a_second == SECOND else ticks // 1000)
        self.nanoseconds = 0 if interface.ticks_a_second == SECOND else ticks % 1000
        self.unread = after(data, self._record_header_size + size)
        return self._frame(packet, interface, part(data, self._record_header_size, size), wire_size)

    def _doubt_record(self, vouches: cython.bint) -> Step:
        """A pcap record has no checksum, and a wrong length would swallow the records after it."""
        data = self.unread
        seconds, size, wire_size = self._u32(data, 0), self._u32(data, 8), self._u32(data, 12)
        end: Int = self._record_header_size + size
        latest: Int = self._time // SECOND if self.frames else seconds
        if self._lost:
            if self._is_record(data, latest):
                return FRAME
            if not (vouches and self._is_record(data, seconds)):
                return DAMAGE
        elif -_DAY < seconds - latest < _DAY and size < _GIANT and not 0 < wire_size < size - _MOST_TRAILER:
            return FRAME
        else:
            for at in range(self._record_header_size, min(end, data.size - 15)):
                if self._is_record(after(data, at), latest):
                    return self._pass_over(at)
        # What follows has to vouch for it.
        following = after(data, end)
        if data.size == end or _starts_pcap(following) or _starts_section(following):
            return FRAME
        if following.size < 16:
            return NEED_MORE
        is_near: cython.bint = -_DAY < self._u32(following, 0) - seconds < _DAY and self._u32(following, 8) <= _LONGEST
        return FRAME if is_near or self._is_record(following, self._u32(following, 0)) else DAMAGE

    def _is_record(self, data: Octets, near: Int) -> cython.bint:
        """Whether a usual header starts here, within a day of that second."""
        return (
            -_DAY < self._u32(data, 0) - near < _DAY
            and self._u32(data, 4) < self._interface(0).ticks_a_second
            and 0 < self._u32(data, 12) < _GIANT
            and 0 < self._u32(data, 8) <= self._u32(data, 12) + _MOST_TRAILER
        )

    def _await_block(self, size: Int) -> Step:
        """A wrong length may reach past the end of the file, and the blocks within it would never be read."""
        data = self.unread
        if self._u32(data, 0) == 6 and size <= self._u32(data, 20) + _USUAL_OPTIONS <= _GIANT:
            return NEED_MORE
        for at in range(12, data.size - 31):
            if self._u32(data, at) == 6:
                inner: Int = self._u32(data, at + 4)
                if inner >= 32 + self._u32(data, at + 20) and self._u32(data, at + inner - 4) == inner:
                    return self._pass_over(at)
        return NEED_MORE

    def _pass_over(self, size: Int) -> Step:
        self.unread = after(self.unread, size)
        self.damaged_bytes += size
        return SKIPPED

    def _block(self, packet: cython.pointer[Packet]) -> Step:
        data = self.unread
        kind, size = self._u32(data, 0), self._u32(data, 4)
        if size < 12 or size % 4 or size > _LONGEST or (self._lost and kind not in (1, 2, 3, 6, _SECTION)):
            return DAMAGE
        if data.size < size:
            return self._await_block(size)
        if self._u32(data, size - 4) != size:
            return DAMAGE
        self.unread = after(data, size)
        body = part(data, 8, size - 12)
        if kind in (2, 3, 6):
            return self._packet_block(packet, kind, body)
        if kind == 1:
            self._describe_interface(body)
        elif kind in (9, 0x204, 0x216, 0x221, 0xBAD, 0x40000BAD):
            # Wireshark numbers journal entries, system calls and custom blocks as frames.
            self.non_packets += 1
            return self._frame(packet, cython.NULL, first(body, 0), 0)
        return SKIPPED

    def _packet_block(self, packet: cython.pointer[Packet], kind: Int, body: Octets) -> Step:
        interface = self._interface(self._u32(body, 0) if kind == 6 else self._u16(body, 0) if kind == 2 else 0)
        if not interface:
            self.undeclared += 1
            return self._frame(packet, interface, first(body, 0), 0)
        if kind == 3:
            # A simple packet block has no time, and keeps that of the frame before.
            size = self._u32(body, 0)
            return self._frame(packet, interface, part(body, 4, min(size, interface.snap_length or size)), size)
        ticks: cython.ulonglong = cython.cast(cython.ulonglong, self._u32(body, 4)) << 32 | self._u32(body, 8)
        rate: cython.ulonglong = interface.ticks_a_second
        seconds: Int = cython.cast(Int, min(ticks // rate, cython.cast(cython.ulonglong, 1) << 40))
        fraction: Int = ticks % rate
        if rate == SECOND:
            fraction *= 1000
        elif rate < cython.cast(cython.ulonglong, 1) << 33:
            fraction = fraction * 1000 * SECOND // interface.ticks_a_second
        else:
            fraction = cython.cast(Int, cython.cast(cython.longdouble, fraction) * 1000 * SECOND / rate)
        self._time = max(0, min(seconds + interface.offset_seconds, _LAST_SECOND)) * SECOND + fraction // 1000
        self.nanoseconds = fraction % 1000
        return self._frame(packet, interface, part(body, 20, self._u32(body, 12)), self._u32(body, 16))

    def _describe_interface(self, body: Octets) -> cython.void:
        interface = cython.cast(
            cython.pointer[Interface], extend(cython.address(self._interfaces), cython.sizeof(Interface))
        )
        interface.link_type, interface.snap_length = self._u16(body, 0), self._u32(body, 4)
        interface.ticks_a_second, interface.offset_seconds = SECOND, 0
        options = after(body, 8)
        while self._u16(options, 0):
            if self._u16(options, 0) == 9:  # if_tsresol
                resolution = u8(options, 4)
                interface.ticks_a_second = 1
                for _ in range(min(resolution & 0x7F, 62 if resolution & 0x80 else 18)):
                    interface.ticks_a_second *= 2 if resolution & 0x80 else 10
            elif self._u16(options, 0) == 14:  # if_tsoffset
                offset = be64(options, 4) if self._big_endian else le64(options, 4)
                interface.offset_seconds = max(-_LAST_SECOND, min(offset, _LAST_SECOND))
            options = after(options, 4 + (self._u16(options, 2) + 3 & ~3))

    def _interface(self, index: Int) -> cython.pointer[Interface]:
        if (index + 1) * cython.cast(Int, cython.sizeof(Interface)) > self._interfaces.size:
            return cython.NULL
        return cython.cast(cython.pointer[Interface], self._interfaces.data) + index

    def _frame(
        self, packet: cython.pointer[Packet], interface: cython.pointer[Interface], data: Octets, wire_size: Int
    ) -> Step:
        self.frames += 1
        packet.frame, packet.time = self.frames, self._time
        packet.layer = LINK + interface.link_type if interface else OTHER
        packet.rest = data
        packet.uncaptured = max(0, wire_size - data.size)
        packet.source_mac = packet.destination_mac = first(data, 0)
        packet.vlan = -1
        return FRAME

    def _u16(self, data: Octets, at: Int) -> Int:
        return be16(data, at) if self._big_endian else le16(data, at)

    def _u32(self, data: Octets, at: Int) -> Int:
        return be32(data, at) if self._big_endian else le32(data, at)
