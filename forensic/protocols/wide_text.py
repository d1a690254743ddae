"""Windows's UTF-16 text as UTF-8."""

import cython
from cython.cimports.cpython.bytes import PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cython.cimports.forensic.capture.wire import Int, Octets, as_bytes, le16, view_of


def narrowed(wide: Octets) -> bytes:
    text: bytes = PyBytes_FromStringAndSize(cython.NULL, (wide.size + 1) // 2)
    letters: cython.p_char = PyBytes_AS_STRING(text)
    at: Int
    for at in range(len(text)):
        if 2 * at + 1 == wide.size or le16(wide, 2 * at) >= 0x80:
            return as_bytes(wide).decode("utf-16-le", "backslashreplace").encode()
        letters[at] = le16(wide, 2 * at)
    return text


def windows_text(raw: bytes, is_wide: bool = True) -> bytes:
    """Narrow text is in a code page that the message does not name, and stays as it is."""
    return narrowed(view_of(raw)) if is_wide else raw
