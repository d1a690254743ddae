"""Write frames as pcapng, with an interface for each link type and times in nanoseconds.

https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcapng/
"""

import struct
from typing import BinaryIO

_SECTION, _INTERFACE, _PACKET = 0x0A0D0D0A, 1, 6
_BYTE_ORDER = 0x1A2B3C4D
_COMMENT, _APPLICATION, _TIME_RESOLUTION = 1, 4, 9
_LONGEST_OPTION = 4096


class PcapngWriter:
    def __init__(self, file: BinaryIO, application: str, comment: str) -> None:
        self.frames = 0
        self._file = file
        self._interfaces: dict[int, int] = {}
        about = _option(_COMMENT, comment.encode()) + _option(_APPLICATION, application.encode())
        self._block(_SECTION, struct.pack("<IHHq", _BYTE_ORDER, 1, 0, -1), about)

    def write(self, link_type: int, nanoseconds: int, data: bytes, wire_size: int, comment: str) -> None:
        if link_type not in self._interfaces:
            self._interfaces[link_type] = len(self._interfaces)
            self._block(_INTERFACE, struct.pack("<HHI", link_type, 0, 0), _option(_TIME_RESOLUTION, b"\x09"))
        high, low = divmod(nanoseconds, 1 << 32)
        header = struct.pack("<5I", self._interfaces[link_type], high, low, len(data), wire_size)
        self._block(_PACKET, header + _padded(data), _option(_COMMENT, comment.encode()))
        self.frames += 1

    def _block(self, kind: int, body: bytes, options: bytes) -> None:
        size = struct.pack("<I", 16 + len(body) + len(options))
        self._file.write(b"".join((struct.pack("<I", kind), size, body, options, bytes(4), size)))


def _option(code: int, value: bytes) -> bytes:
    value = value[:_LONGEST_OPTION]
    return struct.pack("<HH", code, len(value)) + _padded(value)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 4)
