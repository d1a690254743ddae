"""Percent-decoding (https://www.rfc-editor.org/rfc/rfc3986#section-2.1), as lenient as web servers are."""

import cython

_MOST_ROUNDS = 4


def fully_decoded(texts: list[str]) -> list[str]:
    """Undoes %XX, %u00XX and `+`, again and again, since attackers encode twice to pass filters."""
    decoded = []
    for text in texts:
        octets = bytearray(text.encode())
        size = len(octets)
        for _ in range(_MOST_ROUNDS):
            before, size = size, _decode_in_place(octets, size)
            if size == before:
                break
        decoded.append(octets[:size].decode(errors="backslashreplace"))
    return decoded


@cython.cfunc
def _decode_in_place(octets: bytearray, size: cython.Py_ssize_t) -> cython.Py_ssize_t:
    read: cython.Py_ssize_t = 0
    written: cython.Py_ssize_t = 0
    digits: cython.Py_ssize_t
    octet: cython.int
    value: cython.int
    while read < size:
        octet = octets[read]
        read += 1
        if octet == ord("+"):
            octet = ord(" ")
        elif octet == ord("%"):
            digits = read
            if read + 4 < size and octets[read] | 32 == ord("u") and octets[read + 1] == octets[read + 2] == ord("0"):
                digits += 3
            if digits + 1 < size:
                value = _digit(octets[digits]) * 16 + _digit(octets[digits + 1])
                if value < 256:
                    octet, read = value, digits + 2
        octets[written] = octet
        written += 1
    return written


@cython.cfunc
def _digit(octet: cython.int) -> cython.int:
    """A hexadecimal digit's value, or else 256."""
    if ord("0") <= octet <= ord("9"):
        return octet - ord("0")
    if ord("a") <= octet | 32 <= ord("f"):
        return (octet | 32) - ord("a") + 10
    return 256
