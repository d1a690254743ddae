"""A file's type by its first bytes, under the names that Zeek uses."""

import cython
from cython.cimports.forensic.capture.wire import (
    Octets,
    be16,
    be32,
    first,
    is_text,
    starts_with,
    starts_with_nocase,
    trimmed,
    u8,
)


def mime_type(start: Octets) -> cython.p_const_char:
    """NULL if it cannot be told."""
    if starts_with(start, "MZ") and not is_text(first(start, 32)):
        return "application/x-dosexec"
    if starts_with(start, "\x7fELF"):
        return "application/x-executable"
    if be32(start, 0) >> 8 == 0xCAFEBA:
        return "application/x-java-applet"
    if be32(start, 0) == 0x504B0304:
        return "application/zip"
    if starts_with(start, "Rar!"):
        return "application/x-rar"
    if be32(start, 0) >> 8 == 0xD0CF11:
        return "application/msword"
    if be16(start, 0) == 0x1F8B:
        return "application/x-gzip"
    if starts_with(start, "%PDF"):
        return "application/pdf"
    if be32(start, 0) >> 8 == 0x89504E:
        return "image/png"
    if be32(start, 0) >> 8 == 0xFFD8FF:
        return "image/jpeg"
    if starts_with(start, "GIF8"):
        return "image/gif"
    return _text_type(trimmed(first(start, 64)))


@cython.cfunc
@cython.nogil
def _text_type(text: Octets) -> cython.p_const_char:
    if not text.size or not is_text(text):
        return cython.NULL
    if starts_with_nocase(text, "<!doctype html") or starts_with_nocase(text, "<html"):
        return "text/html"
    if starts_with(text, "<?xml"):
        return "application/xml"
    if starts_with_nocase(text, "<?php"):
        return "text/x-php"
    if starts_with(text, "#!/"):
        return "text/x-shellscript"
    return "text/json" if u8(text, 0) == ord("{") else "text/plain"
