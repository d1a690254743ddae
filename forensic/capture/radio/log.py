"""The recent frames, in order of hearing."""

import cython
from cython.cimports.forensic.capture.memory import drop_front, pad_to, release
from cython.cimports.forensic.capture.radio.log import Sent
from cython.cimports.forensic.capture.wire import Int


@cython.cclass
class Log:
    def __init__(self) -> None:
        self.oldest = self._base = 1

    def __dealloc__(self) -> None:
        release(cython.address(self._frames))

    def add(self) -> cython.pointer[Sent]:
        """A blank frame. Pointers to the others are no longer good."""
        if self.oldest - self._base > self.newest - self.oldest + 1024:
            drop_front(cython.address(self._frames), (self.oldest - self._base) * cython.sizeof(Sent))
            self._base = self.oldest
        pad_to(cython.address(self._frames), self._frames.size + cython.sizeof(Sent))
        self.newest += 1
        return self.at(self.newest)

    def at(self, number: Int) -> cython.pointer[Sent]:
        """NULL for one that is forgotten."""
        if not self.oldest <= number <= self.newest:
            return cython.NULL
        return cython.cast(cython.pointer[Sent], self._frames.data) + (number - self._base)

    def forget_oldest(self) -> cython.void:
        self.oldest += 1
