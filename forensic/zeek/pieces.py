"""A run of one log's rows, given our types and spellings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv6Address

import polars as pl

from forensic.tables.cells import CONTROLS, WORDS, from_cells, may_hold
from forensic.tables.columns import Kind
from forensic.tables.frames import DTYPES
from forensic.zeek.names import Field, Log

# A row means nothing without these, where its log has them.
_ESSENTIAL = ("ts", "id.orig_h", "id.resp_h", "starttime")
_ARGUS_ENDS = ("srcaddr", "dstaddr")  # no addresses in records that are not flows, which are counted later
_ADDRESS = r"^(\d{1,3}(\.\d{1,3}){3}|[0-9a-f.]*(:[0-9a-f.]*){2,7})$"
_USUAL_ADDRESS = r"^(\d{1,3}(\.\d{1,3}){3}|([0-9a-f]{2}:){5}[0-9a-f]{2})$"
_HIGH_BYTES = re.compile(r"(?:\\x[89a-f][0-9a-f]){2,}")
_UNPRINTABLE = CONTROLS | {chr(code): f"\\xc2\\x{code:02x}" for code in range(0x80, 0xA0)}
_ODD_TEXT = r"[\x00-\x1f\x7f-\x9f]|\\x[c-f]"


@dataclass(frozen=True)
class Piece:
    log: Log
    rows: pl.DataFrame = field(default_factory=pl.DataFrame)
    bad_lines: int = 0
    bad_values: int = 0  # left null in rows that were kept


def reading_dtype(kind: Kind) -> pl.DataType:
    """What a reader should parse a field as, where the file is in order."""
    return pl.String() if kind is Kind.TIME else DTYPES[kind]


def typed_piece(log: Log, raw: pl.DataFrame, fields: Mapping[str, Field], *, escaped: bool, bad_lines: int) -> Piece:
    """`escaped` says that text is in the notation of Zeek's tab-separated logs."""
    columns, lost = [], {}
    for name, meaning in fields.items():
        cells = raw[name]
        if escaped or meaning.kind not in WORDS:
            values = from_cells(cells, meaning.kind)
        else:
            values = cells.cast(DTYPES[meaning.kind])
        columns.append(_respelt(values, meaning.kind).alias(meaning.column))
        lost[meaning.column] = columns[-1].null_count() - cells.null_count()
    rows = pl.DataFrame(columns)
    if gaps := [name for name in _ESSENTIAL if name in rows and rows[name].has_nulls()]:
        rows = rows.drop_nulls(gaps)
    bad_values = sum(count for name, count in lost.items() if name not in (*_ESSENTIAL, *_ARGUS_ENDS))
    return Piece(log, rows, bad_lines + raw.height - rows.height, bad_values)


def _respelt(values: pl.Series, kind: Kind) -> pl.Series:
    if kind is Kind.ADDRESS:
        return _addresses(values)
    if kind in WORDS and may_hold(values, _ODD_TEXT):
        return _printable(values.cast(pl.String)).cast(values.dtype)
    if kind is Kind.TEXTS and may_hold(texts := values.explode(), _ODD_TEXT):
        odd = texts.filter(texts.str.contains(_ODD_TEXT)).unique()
        return values.list.eval(pl.element().replace(odd, _printable(odd)))
    return values


def _printable(texts: pl.Series) -> pl.Series:
    """As our parser spells text: characters as they are, other bytes as \\xNN. Older Zeeks escape all of UTF-8."""
    escaped = texts.filter(texts.str.contains(r"\\x[c-f].\\x[89ab]")).unique()
    if len(escaped):
        texts = texts.replace(escaped, [_HIGH_BYTES.sub(_as_utf8, text) for text in escaped])
    return texts.str.replace_many(_UNPRINTABLE)


def _as_utf8(escapes: re.Match[str]) -> str:
    return bytes.fromhex(escapes[0].replace("\\x", "")).decode(errors="backslashreplace")


def _addresses(values: pl.Series) -> pl.Series:
    """In lower case and compressed; what is no address becomes null."""
    distinct = values.unique().drop_nulls().cast(pl.String)
    unusual = distinct.filter(~distinct.str.contains(_USUAL_ADDRESS))
    tidy = unusual.str.strip_chars().str.to_lowercase()
    tidy = tidy.set(~tidy.str.contains(_ADDRESS), None)
    padded = tidy.filter(tidy.str.contains(r"(^|:)0[0-9a-f]|(^|:)0:0(:|$)"))
    if len(padded):
        tidy = tidy.replace(padded, [_compressed(address) for address in padded])
    return values if tidy.equals(unusual) else values.cast(pl.String).replace(unusual, tidy).cast(values.dtype)


def _compressed(address: str) -> str:
    if re.fullmatch(r"(\w\w:)+\w\w", address):  # a link address
        return address
    try:
        return str(IPv6Address(address))
    except ValueError:
        return address
