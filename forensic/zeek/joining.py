"""Zeek reads one plain capture, so compressed and rotated ones are first joined into one.

https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcap/ and https://datatracker.ietf.org/doc/draft-ietf-opsawg-pcapng/
"""

import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from forensic.capture.compression import open_decompressed
from forensic.errors import InputError
from forensic.tables.case import InputFile

_SECTION = b"\x0a\x0d\x0d\x0a"
_PACKET_BLOCKS = (2, 3, 6)
_NANOSECONDS, _MODIFIED = 0xA1B23C4D, 0xA1B2CD34
_SNAP_LENGTH = 262144
_LONGEST_RECORD = 16 << 20

_Record = tuple[bytes, bool]  # and whether it is a frame


def join_captures(captures: Sequence[Path], joined: BinaryIO) -> tuple[tuple[InputFile, ...], list[str]]:
    """Returns each file's number of frames, and a note on each that was cut short."""
    files, notes, first_header = [], [], None
    for path in captures:
        frames = 0
        with path.open("rb") as stored:
            try:
                header, records = _opened(open_decompressed(stored))
                if first_header is None:
                    first_header = header
                    joined.write(header)
                elif header != first_header:
                    raise InputError(
                        f"{path} differs from {captures[0]} in format or link type, and Zeek reads only one; "
                        "join them with `mergecap`, or use the built-in parser"
                    )
                for record, is_frame in records:
                    joined.write(record)
                    frames += is_frame
            except EOFError:
                notes.append(f"{path} is cut short or damaged after frame {frames:,}; the rest is missing.")
        files.append(InputFile(str(path), frames))
    return tuple(files), notes


def _opened(stream: BinaryIO) -> tuple[bytes, Iterator[_Record]]:
    """What must stand once at the start, and the records."""
    start = _exactly(stream, 12)
    if start.startswith(_SECTION):
        return b"", _blocks(stream, start)
    order = ">" if start[0] == 0xA1 else "<"
    start += _exactly(stream, 12)
    magic, link_type = struct.unpack(order + "I16xI", start)
    header = struct.pack("<IHH8xII", _NANOSECONDS, 2, 4, _SNAP_LENGTH, link_type)
    return header, _packets(stream, order, magic, start)


def _packets(stream: BinaryIO, order: str, magic: int, file_header: bytes) -> Iterator[_Record]:
    layout = struct.Struct(order + ("IIII8x" if magic == _MODIFIED else "IIII"))
    tick = 1 if magic == _NANOSECONDS else 1000
    while first := stream.read(1):
        head = first + _exactly(stream, layout.size - 1)
        if head.startswith(file_header[:8]):  # files joined with `cat`
            if (head + _exactly(stream, 24 - layout.size))[20:] != file_header[20:]:
                raise EOFError
            continue
        seconds, fraction, size, wire_size = layout.unpack(head)
        data = _exactly(stream, size)[:_SNAP_LENGTH]
        yield struct.pack("<IIII", seconds, fraction * tick % 10**9, len(data), wire_size) + data, True


def _blocks(stream: BinaryIO, start: bytes) -> Iterator[_Record]:
    order = "<"
    while True:
        if start.startswith(_SECTION):
            order = ">" if start[8] == 0x1A else "<"
        kind, size = struct.unpack_from(order + "II", start)
        yield start + _exactly(stream, size - 12), kind in _PACKET_BLOCKS
        if not (first := stream.read(1)):
            return
        start = first + _exactly(stream, 11)


def _exactly(stream: BinaryIO, size: int) -> bytes:
    if not 0 <= size <= _LONGEST_RECORD or len(data := stream.read(size)) < size:
        raise EOFError
    return data
