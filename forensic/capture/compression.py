"""Open a stream that may be compressed, told by its first bytes."""

import io
from collections.abc import Callable
from typing import BinaryIO, cast

_MAGIC_SIZE = 6
_PIPE_SIZE = 1 << 16


class _Replayed(io.RawIOBase):
    """A stream with bytes put back in front, since a pipe can neither seek nor peek far."""

    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head = head
        self._rest = cast(io.BufferedReader, rest)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        # `readinto1` would wait on a quiet pipe while it held bytes, and Ctrl-C would lose them.
        self._head = self._head or self._rest.read1(min(len(buffer), _PIPE_SIZE))
        size = min(len(buffer), len(self._head))
        buffer[:size], self._head = self._head[:size], self._head[size:]
        return size


class _Decompressed(io.RawIOBase):
    """Gives every library's way of failing one meaning: EOFError, after the part that could be read."""

    def __init__(self, read: Callable[[int], bytes], failures: tuple[type[Exception], ...]) -> None:
        self._read = read
        self._failures: tuple[type[Exception], ...] = (EOFError, OSError, *failures)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._read(len(buffer))
        except self._failures as failure:
            raise EOFError("the compressed data is cut short or damaged") from failure
        buffer[: len(data)] = data
        return len(data)


def _gzip(file: BinaryIO) -> _Decompressed:
    import gzip
    import zlib

    return _Decompressed(gzip.GzipFile(fileobj=file).read1, (zlib.error,))


def _bzip2(file: BinaryIO) -> _Decompressed:
    import bz2

    return _Decompressed(bz2.BZ2File(file).read1, ())


def _xz(file: BinaryIO) -> _Decompressed:
    import lzma

    return _Decompressed(lzma.LZMAFile(file).read1, (lzma.LZMAError,))


def _arrow(codec: str) -> Callable[[BinaryIO], _Decompressed]:
    def opened(file: BinaryIO) -> _Decompressed:
        import pyarrow as pa

        stream = pa.CompressedInputStream(file, codec)
        # A read that meets a cut returns nothing, so small reads lose the least.
        return _Decompressed(lambda size: stream.read(min(size, 16384)), (pa.ArrowException,))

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
    if file.seekable():
        file.seek(-len(head), io.SEEK_CUR)
    whole = file if file.seekable() else replayed(head, file)
    opener = next((opener for magic, opener in _OPENERS.items() if head.startswith(magic)), None)
    return io.BufferedReader(opener(whole)) if opener else whole
