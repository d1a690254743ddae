"""Growable byte buffers."""

import cython
from cython.cimports.forensic.capture.memory import Buffer
from cython.cimports.forensic.capture.wire import Int
from cython.cimports.libc.stdio import fputs, stderr
from cython.cimports.libc.stdlib import abort, calloc, free, realloc
from cython.cimports.libc.string import memmove, memset


def granted(block: cython.p_void) -> cython.p_void:
    # Nothing can be raised without the GIL. Polars ends the process in the same plight.
    if block == cython.NULL:
        fputs("sshids: out of memory\n", stderr)
        abort()
    return block


def allocate(size: Int) -> cython.p_void:
    """So many zero bytes."""
    return granted(calloc(1, max(size, 1)))


def grow(buffer: cython.pointer[Buffer], capacity: Int) -> cython.void:
    buffer.capacity = max(capacity, 2 * buffer.capacity, 64)
    buffer.data = cython.cast(cython.p_uchar, granted(realloc(buffer.data, buffer.capacity)))


def pad_to(buffer: cython.pointer[Buffer], size: Int) -> cython.void:
    """Lengthen with zeros."""
    if size > buffer.capacity:
        grow(buffer, size)
    if size > buffer.size:
        memset(buffer.data + buffer.size, 0, size - buffer.size)
        buffer.size = size


def drop_front(buffer: cython.pointer[Buffer], size: Int) -> cython.void:
    if size >= buffer.size:
        buffer.size = 0
    elif size > 0:
        buffer.size -= size
        memmove(buffer.data, buffer.data + size, buffer.size)


def release(buffer: cython.pointer[Buffer]) -> cython.void:
    free(buffer.data)
    buffer.data = cython.NULL
    buffer.size = buffer.capacity = 0
