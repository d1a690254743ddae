"""Zeroed memory straight from the system: it takes no room until it is written, and is really given back."""

import cython
from cython.cimports.forensic.capture.memory import granted
from cython.cimports.forensic.capture.pages import Pages, remapped
from cython.cimports.forensic.capture.wire import Int
from cython.cimports.posix.mman import MAP_FAILED, munmap


def reserve(pages: cython.pointer[Pages], size: Int) -> cython.void:
    """At least so many bytes. They may move."""
    if size > pages.size:
        block: cython.p_void = remapped(pages.data, pages.size, size)
        pages.data = cython.cast(cython.p_uchar, granted(cython.NULL if block == MAP_FAILED else block))
        pages.size = size


def unmap(pages: cython.pointer[Pages]) -> cython.void:
    if pages.data:
        munmap(pages.data, pages.size)
    pages.data, pages.size = cython.NULL, 0
