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
_FLAGS = {"t": True, "true": True, "1": True, "f": False, "false": False, "0": False}
_LATEST_SECOND = 253_402_300_799  # the end of the year 9999; a larger time is in milliseconds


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
    """Also takes what a reader has already typed. A value that is not of this kind becomes null."""
    if kind in ELEMENTS:
        return _lists(cells, kind) if cells.dtype == pl.String else cells.cast(DTYPES[kind], strict=False)
    if kind in WORDS:
        if may_hold(cells, r"\\|^\(empty\)$"):
            cells = cells.cast(pl.String).to_frame().select(_unescaped(pl.first())).to_series()
        return cells.cast(DTYPES[kind])
    if kind is Kind.TIME:
        return _times(cells)
    if cells.dtype != pl.String:
        return cells.cast(DTYPES[kind], strict=False)
    if kind is Kind.FLAG:
        spellings = cells.drop_nulls().unique()
        meanings = [_FLAGS.get(spelling.strip().lower()) for spelling in spellings]
        return cells.replace_strict(spellings, pl.Series(meanings, dtype=pl.Boolean), default=None).cast(pl.Boolean)
    numbers = cells.cast(DTYPES[kind], strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers
    # Data frames write a count as 80.0 once its column has a gap.
    return cells.str.strip_chars().str.strip_suffix(".0").cast(DTYPES[kind], strict=False)


def may_hold(texts: pl.Series, pattern: str) -> bool:
    """A quick test that spares most columns a rewrite."""
    return (texts if texts.dtype == pl.String else texts.unique().cast(pl.String)).str.contains(pattern).any()


def _unescaped(text: pl.Expr) -> pl.Expr:
    return text.replace(EMPTY, "").str.replace_many(_UNESCAPES)


def _lists(cells: pl.Series, kind: Kind) -> pl.Series:
    if may_hold(cells, r"\\|\(empty\)|(^|,)-(,|$)"):
        element = pl.when(pl.element() != UNSET).then(_unescaped(pl.element()))
        split = pl.when(pl.first() == EMPTY).then(pl.lit([], DTYPES[Kind.TEXTS])).otherwise(pl.first().str.split(","))
        lists = cells.to_frame().select(split.list.eval(element).alias(cells.name)).to_series()
        return lists.cast(DTYPES[kind], strict=False)
    return cells.str.split(",").cast(DTYPES[kind], strict=False)


def _times(cells: pl.Series) -> pl.Series:
    number = pl.first().cast(pl.Float64, strict=False)
    seconds = pl.when(number > _LATEST_SECOND).then(number / 1000).otherwise(number)
    whole = seconds.floor()
    micros = whole.cast(pl.Int64, strict=False) * 1_000_000 + ((seconds - whole) * 1e6).round().cast(
        pl.Int64, strict=False
    )
    in_range = pl.when(seconds.is_between(-62_135_596_800, _LATEST_SECOND)).then(micros)
    times = cells.to_frame().lazy().select(in_range.cast(DTYPES[Kind.TIME])).collect().to_series().alias(cells.name)
    if cells.dtype != pl.String:
        return times
    for form in ("%Y-%m-%dT%H:%M:%S%.fZ", "%+", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f", "%Y/%m/%d %H:%M:%S%.f"):
        if times.null_count() == cells.null_count():
            break
        written = cells.str.to_datetime(form, time_unit="us", time_zone="UTC", strict=False, cache=False)
        times = times.fill_null(written)
    return times
