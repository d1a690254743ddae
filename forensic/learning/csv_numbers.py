"""Decide which columns of text hold numbers, and refuse where a guess could change their value."""

from collections.abc import Collection

import polars as pl

from forensic.errors import InputError

MISSING = ["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "(empty)"]
FLAGS = {"true": "1", "false": "0"}
DECIMAL_COMMA = r"^[+-]?\d*,\d+(e[+-]?\d+)?$"
THOUSANDS = r"^[+-]?[1-9]\d{0,2}(,\d{3})+$"
DRESSED_NUMBER = r"^[-+−($€£']*\d[\d.,'\s]*[)%€-]?$"  # noqa: RUF001


def with_numbers(cells: pl.DataFrame, text: Collection[str]) -> pl.DataFrame:
    """Every column that holds numbers as Float64, but for those named in `text`."""
    plain = {
        column.name: numbers.fill_nan(None)
        for column in cells
        if column.name not in text and not (numbers := column.cast(pl.Float64, strict=False)).has_nulls()
    }
    candidates = [_values(column) for column in cells if column.name not in text and column.name not in plain]
    numeric = [values for values in candidates if _is_mostly_numbers(values)]
    if _has_decimal_commas([*numeric, *cells.select(list(plain))]):
        numeric = [values.str.replace(",", ".", literal=True) for values in numeric]
    return cells.with_columns(*plain.values(), *(_parsed(values, cells[values.name]) for values in numeric))


def _values(column: pl.Series) -> pl.Series:
    lowered = column.str.to_lowercase()
    return lowered.replace(FLAGS).set(lowered.is_in(MISSING), None)


def _unparsed(values: pl.Series) -> pl.Series:
    return values.is_not_null() & values.cast(pl.Float64, strict=False).is_null()


def _is_mostly_numbers(values: pl.Series) -> bool:
    others = values.filter(_unparsed(values))
    dotted = others.str.contains(r"^\d+(\.\d+){2,}$") & ~others.str.contains(r"^\d{1,3}(\.\d{3})+$")
    words = ~others.str.contains(DRESSED_NUMBER) & ~others.str.contains(DECIMAL_COMMA) | dotted
    return 2 * words.sum() <= values.count()


def _has_decimal_commas(columns: list[pl.Series]) -> bool:
    """Only if some comma cannot be a thousands mark, and no number has a point."""
    commas = [values.filter(values.str.contains(DECIMAL_COMMA)) for values in columns]
    proven = any(not values.str.contains(THOUSANDS).all() for values in commas)
    return proven and not any(values.str.contains(".", literal=True).any() for values in columns)


def _parsed(values: pl.Series, cells: pl.Series) -> pl.Series:
    if (unparsed := _unparsed(values)).any():
        row = unparsed.arg_true()[0]
        raise InputError(
            f"column '{values.name}' holds numbers, but data row {row + 1:,} has {cells[row][:40]!r}: "
            "write it as a plain number such as 1234.5, or leave the column out with --drop"
        )
    return values.cast(pl.Float64)
