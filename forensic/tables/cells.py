"""Columns as cells of text and back, in the notation of Zeek's logs.

https://docs.zeek.org/en/current/log-formats.html
"""

import polars as pl

from forensic.tables.columns import Kind
from forensic.tables.frames import DTYPES

UNSET = "-"
EMPTY = "(empty)"
WORDS = (Kind.TEXT, Kind.LABEL, Kind.ADDRESS)
ELEMENTS = {Kind.TEXTS: Kind.TEXT, Kind.COUNTS: Kind.COUNT, Kind.REALS: Kind.REAL}

CONTROLS = {chr(code): f"\\x{code:02x}" for code in (*range(32), 127)}
# More controls, and what reorders, breaks or hides among the text around it.
UNSEEN = [
    *map(chr, (*range(0x80, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))),
    *"\u061c\u200b\u200e\u200f\ufeff",
]
_AS_BYTES = {letter: "".join(f"\\x{byte:02x}" for byte in letter.encode()) for letter in UNSEEN}
_ESCAPES = {"\\": "\\\\", **CONTROLS, **_AS_BYTES}
_UNESCAPES = {f"\\x{code:02x}": chr(code) for code in range(128)} | {text: it for it, text in _ESCAPES.items()}
_FLAGS = {"T": True, "true": True, "F": False, "false": False}
_YEARS_1_TO_9999 = (-62_135_596_800 * 10**6, 253_402_300_800 * 10**6 - 1)  # in microseconds


def to_cells(column: pl.Expr, kind: Kind, *, in_list: bool = False) -> pl.Expr:
    """Null stays null."""
    if kind in ELEMENTS:
        joined = column.list.eval(to_cells(pl.element(), ELEMENTS[kind], in_list=True).fill_null(UNSET)).list.join(",")
        return pl.when(column.list.len() == 0).then(pl.lit(EMPTY)).otherwise(joined).name.keep()
    if kind is Kind.TIME:
        return (column.dt.epoch("us").cast(pl.Decimal(38, 6)) / 1_000_000).cast(pl.String)
    if kind is Kind.FLAG:
        return column.replace_strict({True: "T", False: "F"}, return_dtype=pl.String)
    if kind not in WORDS:
        return column.cast(pl.String)
    escaped = column.cast(pl.String).str.replace_many(_ESCAPES | ({",": "\\x2c"} if in_list else {}))
    # Only an empty list is written as EMPTY, so that it differs from a list of one empty text.
    return escaped.replace({UNSET: "\\x2d", EMPTY: "\\x28empty)"} | ({} if in_list else {"": EMPTY}))


def from_cells(cells: pl.Series, kind: Kind) -> pl.Series:
    """Also takes a CSV's times and flags. A value that is not of this kind becomes null."""
    if kind in ELEMENTS:
        return _lists(cells, kind)
    if kind is Kind.TIME:
        return _times(cells)
    if kind is Kind.FLAG:
        return cells.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
    if kind in WORDS and cells.str.contains(r"\\|^\(empty\)$").any():  # few columns need the rewrite
        cells = cells.to_frame().select(_unescaped(pl.first())).to_series()
    return cells.cast(DTYPES[kind], strict=False)


def _unescaped(text: pl.Expr) -> pl.Expr:
    return text.replace(EMPTY, "").str.replace_many(_UNESCAPES)


def _lists(cells: pl.Series, kind: Kind) -> pl.Series:
    if cells.str.contains(r"\\|\(empty\)|(^|,)-(,|$)").any():
        element = pl.when(pl.element() != UNSET).then(_unescaped(pl.element()))
        split = pl.when(pl.first() == EMPTY).then(pl.lit([], DTYPES[Kind.TEXTS])).otherwise(pl.first().str.split(","))
        lists = cells.to_frame().select(split.list.eval(element).alias(cells.name)).to_series()
        return lists.cast(DTYPES[kind], strict=False)
    return cells.str.split(",").cast(DTYPES[kind], strict=False)


def _times(cells: pl.Series) -> pl.Series:
    if cells.str.ends_with("Z").any():
        return cells.str.to_datetime(
            "%Y-%m-%dT%H:%M:%S%.fZ", time_unit="us", time_zone="UTC", strict=False, cache=False
        )
    micros = cells.str.replace(".", "", literal=True).cast(pl.Int64, strict=False)  # seconds have six decimals
    return micros.set(~micros.is_between(*_YEARS_1_TO_9999), None).cast(DTYPES[Kind.TIME])
