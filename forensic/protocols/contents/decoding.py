"""Undo the codings of HTTP (RFC 9110, 8.4) and of MIME (RFC 2045, 6), a block at a time."""

import binascii
import re
import zlib
from collections.abc import Callable, Iterable, Iterator

from forensic.protocols.contents.spool import BLOCK_SIZE, Spool
from forensic.protocols.contents.store import Flaw, Store

# Decompression stops at so many times the size sent, or at the allowance if that is more and the reserve lasts.
MOST_EXPANSION = 200
ALLOWANCE = 16 << 20
RESERVE = 256 << 20  # for all of a capture's bodies, or each few bytes of it could cost a whole allowance

_MOST_CODINGS = 4
_ARROW_CODECS = {"br": "brotli", "zstd": "zstd"}
_NOT_BASE64 = re.compile(rb"[^A-Za-z0-9+/]+")


def decompressed(spool: Spool, codings: list[str], store: Store) -> tuple[Spool, Flaw | None]:
    """In place of `spool`. What cannot be decoded at all stays as it was sent."""
    earned = MOST_EXPANSION * spool.size
    if len(codings) > _MOST_CODINGS:
        return spool, Flaw.UNDECODED
    for name in reversed(codings):
        plain, flaw, limit = store.spool(), None, max(earned, min(ALLOWANCE, RESERVE - store.overdrawn))
        try:
            for block in _expanded(spool, name):
                plain.append(block[: limit - plain.size + 1])
                if plain.size > limit:
                    plain.size, flaw = limit, Flaw.TOO_BIG
                    break
        except (zlib.error, EOFError):
            if not plain.size:
                return spool, Flaw.UNDECODED
            flaw = Flaw.UNDECODED
        store.overdrawn += max(0, plain.size - earned)
        spool.discard()
        spool = plain
        if flaw:
            return spool, flaw
    return spool, None


def _expanded(spool: Spool, coding: str) -> Iterator[bytes]:
    if coding in _ARROW_CODECS:
        return _through_arrow(spool, _ARROW_CODECS[coding])
    if coding not in ("gzip", "x-gzip", "deflate"):
        raise EOFError(coding)
    start = int.from_bytes(spool.read(0, 2))
    # Servers send `deflate` with zlib's header or without.
    has_header = coding != "deflate" or (start >> 8 & 15 == 8 and start % 31 == 0)
    return _inflated(spool.blocks(0, spool.size), 47 if has_header else -15)


def _inflated(blocks: Iterable[bytes], window: int) -> Iterator[bytes]:
    inflater = zlib.decompressobj(window)
    for block in blocks:
        while block:
            if inflater.eof:
                if block[0] != 0x1F:  # not gzip's next member, but padding
                    return
                inflater = zlib.decompressobj(window)
            yield inflater.decompress(block, BLOCK_SIZE)
            block = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise EOFError


def _through_arrow(spool: Spool, codec: str) -> Iterator[bytes]:
    import pyarrow as pa

    try:
        with spool.open() as file, pa.CompressedInputStream(file, codec) as stream:
            while block := stream.read(BLOCK_SIZE):
                yield block
    except (OSError, pa.ArrowException) as failure:
        raise EOFError from failure


def _from_base64(blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        letters, padding, _ = block.partition(b"=")
        rest += _NOT_BASE64.sub(b"", letters)
        whole = len(rest) - len(rest) % 4
        yield binascii.a2b_base64(rest[:whole])
        rest = rest[whole:]
        if padding:
            break
    yield binascii.a2b_base64(rest + b"==") if len(rest) > 1 else b""


def _from_quoted_printable(blocks: Iterable[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        rest += block
        unfinished = rest.find(b"=", max(0, len(rest) - 2))
        whole = len(rest) if unfinished < 0 else unfinished
        yield binascii.a2b_qp(rest[:whole])
        rest = rest[whole:]
    yield binascii.a2b_qp(rest)


TRANSFER_DECODERS: dict[str, Callable[[Iterable[bytes]], Iterator[bytes]]] = {
    "base64": _from_base64,
    "quoted-printable": _from_quoted_printable,
    **dict.fromkeys(("", "7bit", "8bit", "binary"), iter),
}
