"""Windows's UTF-16 text as UTF-8."""

import cython
from cython.cimports.cpython.bytes import PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, view_of


def narrowed(wide: Octets) -> bytes:
    text: bytes = PyBytes_FromStringAndSize(cython.NULL, wide.size >> 1)
    letters: cython.p_char = PyBytes_AS_STRING(text)
    at: Int
    beyond_ascii: Int = wide.size & 1
    for at in range(wide.size >> 1):
        letters[at] = wide.data[2 * at]
        beyond_ascii |= wide.data[2 * at] >> 7 | wide.data[2 * at + 1]
    return as_bytes(wide).decode("utf-16-le", "backslashreplace").encode() if beyond_ascii else text


def windows_text(raw: bytes, is_wide: bool = True) -> bytes:
    """Narrow text is in a code page that the message does not name, and stays as it is."""
    return narrowed(view_of(raw)) if is_wide else raw
