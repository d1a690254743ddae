"""Bytes on their way to being a file: in memory while they are few, and then on disk."""

import io
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

BLOCK_SIZE = 1 << 16


class Spool:
    """It holds no file open, since thousands of transfers may be under way at once."""

    def __init__(self, folder: Path) -> None:
        self.size = 0
        self._folder = folder
        self._path: Path | None = None
        self._held = bytearray()
        self._held_at = 0

    def append(self, data: bytes) -> None:
        self.write(self.size, data)

    def write(self, at: int, data: bytes) -> None:
        if at != self._held_at + len(self._held):
            self._flush()
            self._held_at = at
        self._held += data
        self.size = max(self.size, at + len(data))
        if len(self._held) > BLOCK_SIZE:
            self._flush()

    def open(self) -> BinaryIO:
        return self._flush().open("rb") if self._path else io.BytesIO(self._held)

    def blocks(self, start: int, end: int) -> Iterator[bytes]:
        with self.open() as file:
            file.seek(start)
            while block := file.read(min(BLOCK_SIZE, max(0, end - file.tell()))):
                yield block

    def read(self, start: int, end: int) -> bytes:
        return b"".join(self.blocks(start, end))

    def find(self, wanted: bytes, start: int, end: int) -> int:
        """Where it first stands, or -1."""
        window = b""
        for block in self.blocks(start, end):
            window += block
            if (at := window.find(wanted)) >= 0:
                return start + at
            passed = max(0, len(window) - len(wanted))
            start, window = start + passed, window[passed:]
        return -1

    def move_to(self, path: Path) -> None:
        """Only its owner can read it."""
        self._flush().replace(path)

    def discard(self) -> None:
        if self._path:
            self._path.unlink()

    def _flush(self) -> Path:
        if self._path is None:
            descriptor, name = tempfile.mkstemp(dir=self._folder)
            os.close(descriptor)
            self._path = Path(name)
        with self._path.open("r+b") as file:
            file.seek(self._held_at)
            file.write(self._held)
        self._held_at += len(self._held)
        self._held.clear()
        return self._path
