"""The digest of what can be read only once."""

import hashlib
import io
from typing import BinaryIO, cast


class HashedPipe(io.RawIOBase):
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = cast(io.BufferedReader, pipe)
        self._digest = hashlib.sha256()
        self.sha256: str | None = None  # once its end has been read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if size := self._pipe.readinto1(buffer):
            self._digest.update(buffer[:size])
        else:
            self.sha256 = self._digest.hexdigest()
        return size
