"""Open a stream that may be compressed, told by its first bytes."""

import io
from collections.abc import Callable
from typing import BinaryIO, cast

# Plain bytes may be so many times the compressed ones, beyond the allowance. Frames full of zeros reach about 3,000.
MOST_EXPANSION = 10_000
ALLOWANCE = 256 << 20

_MAGIC_SIZE = 6
_PIPE_SIZE = 1 << 16

_Decoder = tuple[Callable[[int], bytes], tuple[type[Exception], ...]]  # how to read, and what a failure raises


class _Replayed(io.RawIOBase):
    """A stream with bytes put back in front, since a pipe can neither seek nor peek far."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self.given = 0
        self._head = head
        self._rest = cast(io.BufferedReader, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        # `readinto1` would wait on a quiet pipe while it held bytes, and Ctrl-C would lose them.
        self._head = self._head or self._rest.read1(min(len(buffer), _PIPE_SIZE))
        size = min(len(buffer), len(self._head))
        buffer[:size], self._head = self._head[:size], self._head[size:]
        self.given += size
        return size


class _Decompressed(io.RawIOBase):
    """Gives every library's way of failing one meaning: EOFError, after the part that could be read."""

    def __init__(self, stored: _Replayed, decoder: Callable[[BinaryIO], _Decoder]) -> None:
        self._stored, self._given = stored, 0
        self._read, failures = decoder(io.BufferedReader(stored))
        self._failures: tuple[type[Exception], ...] = (EOFError, OSError, *failures)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._read(len(buffer))
        except self._failures as failure:
            raise EOFError("the compressed data is cut short or damaged") from failure
        self._given += len(data)
        if self._given > ALLOWANCE + MOST_EXPANSION * self._stored.given:
            raise OSError(f"it expands over {MOST_EXPANSION:,} times, like a bomb; to read it, decompress it first")
        buffer[: len(data)] = data
        return len(data)


def _gzip(file: BinaryIO) -> _Decoder:
    import gzip
    import zlib

    return gzip.GzipFile(fileobj=file).read1, (zlib.error,)


def _bzip2(file: BinaryIO) -> _Decoder:
    import bz2

    return bz2.BZ2File(file).read1, ()


def _xz(file: BinaryIO) -> _Decoder:
    import lzma

    return lzma.LZMAFile(file).read1, (lzma.LZMAError,)


def _arrow(codec: str) -> Callable[[BinaryIO], _Decoder]:
    def opened(file: BinaryIO) -> _Decoder:
        import pyarrow as pa

        stream = pa.CompressedInputStream(file, codec)
        # A read that meets a cut returns nothing, so small reads lose the least.
        return lambda size: stream.read(min(size, 16384)), (pa.ArrowException,)

    return opened


_OPENERS = {
    b"\x1f\x8b": _gzip,
    b"BZh": _bzip2,
    b"\xfd7zXZ\x00": _xz,
    b"\x28\xb5\x2f\xfd": _arrow("zstd"),
    b"\x50\x2a\x4d\x18": _arrow("zstd"),  # pzstd starts with a skippable frame
    b"\x04\x22\x4d\x18": _arrow("lz4"),
}


def replayed(head: bytes, rest: BinaryIO) -> BinaryIO:
    return io.BufferedReader(_Replayed(head, rest))


def open_decompressed(file: BinaryIO) -> BinaryIO:
    """The stream's plain bytes. Read with `read1` or `readinto1` to get all that precedes a cut."""
    head = file.read(_MAGIC_SIZE)
    if opener := next((opener for magic, opener in _OPENERS.items() if head.startswith(magic)), None):
        return io.BufferedReader(_Decompressed(_Replayed(head, file), opener))
    if not file.seekable():
        return replayed(head, file)
    file.seek(-len(head), io.SEEK_CUR)
    return file
