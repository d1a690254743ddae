"""Find one's way in ASN.1 (https://www.itu.int/rec/T-REC-X.690). An element that is cut short gives what there is.

`dpkt.asn1.decode` cannot serve: it takes an element's later siblings for its children too, in exponential time, and
refuses integers of over four bytes.
"""

import cython
from cython.cimports.forensic.capture.wire import Octets, as_bytes, u8, view_of
from cython.cimports.forensic.protocols.ber import content_of, following
from dpkt import UnpackError


def elements(data: bytes) -> list[tuple[int, bytes]]:
    """The tag and content of each element in a row."""
    found = []
    rest: Octets = view_of(data)
    while rest.size >= 2:
        found.append((u8(rest, 0), as_bytes(content_of(rest))))
        rest = following(rest)
    return found


def contents(data: bytes, least: int = 0) -> list[bytes]:
    """The content of each element in a row, which must have at least so many."""
    found = [content for _, content in elements(data)]
    if len(found) < least:
        raise UnpackError("too few ASN.1 elements")
    return found


def find(data: bytes, path: bytes) -> bytes:
    """The content reached by entering the first element with each of these tags in turn; empty if there is none."""
    rest: Octets = view_of(data)
    tag: cython.uchar
    for tag in path:
        while rest.size and u8(rest, 0) != tag:
            rest = following(rest)
        rest = content_of(rest)
    return as_bytes(rest)


def need(data: bytes, path: bytes) -> bytes:
    if content := find(data, path):
        return content
    raise UnpackError("an ASN.1 element is missing")


def integer(content: bytes) -> int:
    """Of a field that its protocol holds to 32 bits."""
    if not 0 < len(content) <= 5:
        raise UnpackError("not a small ASN.1 integer")
    value: cython.longlong = cython.cast(cython.schar, content[0])
    byte: cython.uchar
    for byte in content[1:]:
        value = value * 256 + byte
    return value
