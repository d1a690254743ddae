"""Bytes that are added to many times, and then handed to Arrow without a copy."""

import cython
import pyarrow as pa
from cython.cimports.forensic.capture.memory import Buffer, append, release
from cython.cimports.forensic.capture.pages import Pages, reserve, unmap
from cython.cimports.forensic.capture.wire import Int
from cython.cimports.forensic.zeek.cells.spans import whole
from cython.cimports.libc.string import memcpy

_MOST_ON_HEAP = cython.declare(Int, 1 << 18)  # pages grow without a copy, but a process may map only so many


@cython.final
@cython.cclass
class Growing:
    _heap: Buffer
    _pages: Pages
    size = cython.declare(Int, visibility="readonly")

    def __init__(self, start: bytes = b"") -> None:
        self.add(start)

    def __dealloc__(self) -> None:
        release(cython.address(self._heap))
        unmap(cython.address(self._pages))

    def add(self, data: object) -> None:
        """Bytes, or an array of one dimension."""
        more = whole(memoryview(data).cast("B"))  # type: ignore[arg-type]
        size: Int = self.size + more.size
        if size <= _MOST_ON_HEAP:
            append(cython.address(self._heap), more)
        elif more.size:
            with cython.nogil:
                if size > self._pages.size:
                    reserve(cython.address(self._pages), 2 * size)
                if self._heap.size:
                    memcpy(self._pages.data, self._heap.data, self._heap.size)
                    release(cython.address(self._heap))
                memcpy(self._pages.data + self.size, more.data, more.size)
        self.size = size

    def finished(self) -> pa.Buffer:
        """Nothing may be added afterwards."""
        address = cython.cast(cython.size_t, self._pages.data if self._pages.size else self._heap.data)
        return pa.foreign_buffer(address, self.size, self) if self.size else pa.py_buffer(b"")
