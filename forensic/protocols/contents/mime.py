"""Find the parts of a MIME message or a form upload, without holding it in memory.

RFC 2046, RFC 2231 and RFC 2047 (names), RFC 7578 (forms).
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from email.errors import MessageError
from email.header import decode_header, make_header
from email.message import Message as Headers
from email.parser import HeaderParser
from email.policy import Compat32

from forensic.protocols.contents.decoding import TRANSFER_DECODERS
from forensic.protocols.contents.spool import BLOCK_SIZE, Spool
from forensic.protocols.contents.store import Flaw

_DEEPEST = 16
_LONGEST_FIELD = 2048  # the standard library takes quadratic time over some
# A message may have so many boundaries, and one more for each so many bytes sent.
_FREE_BOUNDARIES, _BYTES_A_BOUNDARY = 16, 32
_BLANK_LINE = re.compile(rb"(?:\A|\n)\r?\n")
_AFTER_BOUNDARY = re.compile(rb"(--)|[ \t]*\r?\n")
# What the standard library raises on a parameter whose character set or numbering is nonsense.
_BAD_PARAMETER = (MessageError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Part:
    spool: Spool
    headers: Headers
    start: int
    end: int
    is_ended: bool  # by a boundary, or by the sound end of what holds it

    @property
    def coding(self) -> str:
        return self.headers.get("content-transfer-encoding", "").partition("(")[0].strip(' \t\r\n";').lower()

    @property
    def flaw(self) -> Flaw | None:
        return None if self.coding in TRANSFER_DECODERS else Flaw.UNDECODED

    @property
    def content(self) -> Iterable[bytes]:
        return TRANSFER_DECODERS.get(self.coding, iter)(self.spool.blocks(self.start, self.end))


class _ShortFields(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        return value[:_LONGEST_FIELD]


def headers_of(lines: bytes) -> Headers:
    return HeaderParser(policy=_ShortFields()).parsestr(lines.decode(errors="backslashreplace"))


def name_in(headers: Headers) -> bytes | None:
    try:
        name = headers.get_filename()
    except _BAD_PARAMETER:
        return headers.get("content-disposition", "?").encode()
    with suppress(*_BAD_PARAMETER):
        name = str(make_header(decode_header(name))) if name and "=?" in name else name
    return None if name is None else name.encode(errors="backslashreplace")


def entity(spool: Spool, start: int, end: int, is_ended: bool) -> Part:
    """The headers that stand at `start`, and the body after them."""
    head = spool.read(start, min(end, start + BLOCK_SIZE))
    size = blank.end() if (blank := _BLANK_LINE.search(head)) else len(head)
    return Part(spool, headers_of(head[:size]), start + size, end, is_ended)


def leaves(whole: Part, size_sent: int) -> Iterator[Part]:
    """The parts that hold no others. One that claims to and does not is given whole."""
    return _leaves(whole, 0, iter(range(_FREE_BOUNDARIES + size_sent // _BYTES_A_BOUNDARY, 0, -1)))


def _leaves(part: Part, depth: int, boundaries_left: Iterator[int]) -> Iterator[Part]:
    inner: Iterable[Part] = ()
    if depth < _DEEPEST and part.headers.get_content_maintype() == "multipart":
        inner = _split(part, boundaries_left)
    elif depth < _DEEPEST and part.headers.get_content_type() == "message/rfc822" and part.coding != "base64":
        inner = [entity(part.spool, part.start, part.end, part.is_ended)]
    is_leaf = True
    for each in inner:
        is_leaf = False
        yield from _leaves(each, depth + 1, boundaries_left)
    if is_leaf:
        yield part


def _split(whole: Part, boundaries_left: Iterator[int]) -> Iterator[Part]:
    try:
        boundary = whole.headers.get_boundary()
    except _BAD_PARAMETER:
        return
    if not boundary:
        return
    spool, mark = whole.spool, b"--" + boundary.encode(errors="backslashreplace")
    begun, at = None, whole.start
    while (found := spool.find(mark, at, whole.end)) >= 0:
        if not next(boundaries_left, 0):
            rest = headers_of(b"Content-Type: application/octet-stream")
            yield Part(spool, rest, begun or whole.start, whole.end, False)
            return
        at = found + len(mark)
        before = spool.read(max(whole.start, found - 2), found)
        after = _AFTER_BOUNDARY.match(spool.read(at, min(whole.end, at + 80)))
        if not after or before[-1:] not in (b"", b"\n"):
            continue
        if begun is not None:
            yield entity(spool, begun, max(begun, found - (2 if before == b"\r\n" else 1)), True)
        if after[1]:
            return
        begun = at = at + after.end()
    if begun is not None:
        yield entity(spool, begun, whole.end, False)
