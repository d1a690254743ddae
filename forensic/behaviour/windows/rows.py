"""One table's rows as arrays, each with the window that it counts towards."""

from __future__ import annotations

from collections.abc import Callable, Collection
from datetime import timedelta
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.behaviour.facts import Facts
from forensic.tables.codes import codes_of
from forensic.tables.grouping import Indices, number_pairs

PERIOD = timedelta(minutes=5)

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Numbering = tuple[Indices, Indices]
"""A number for each row, and each number's first row."""
Term = str | Callable[["Rows"], Array]
"""A value for each row: a column's name, or a function of other terms."""


class NotSuppliedError(LookupError):
    """The input lacks a column."""


class Rows:
    """Each term is worked out once. Text is read as codes, and a null number or flag as 0."""

    def __init__(self, facts: Facts, table: str, places: Indices | None = None, window: Indices | None = None) -> None:
        self.facts, self.table = facts, table
        self.places = places  # in the whole table; None for all of it
        self.window: Indices = np.empty(0, np.int64) if window is None else window  # never decreasing
        self._values: dict[Term, Array] = {}
        self._groups: dict[tuple[Term, bool], Numbering] = {}

    def __getitem__(self, term: Term) -> Array:
        if term not in self._values:
            self._values[term] = self._taken(self._whole(term)) if isinstance(term, str) else term(self)
        return self._values[term]

    def afresh(self, chosen: Indices | slice = slice(None)) -> Rows:
        """These rows, or some of them, without all that has been worked out."""
        assert self.places is not None
        return Rows(self.facts, self.table, self.places[chosen], self.window[chosen])

    def in_window(self, window: int) -> Indices:
        return np.arange(*np.searchsorted(self.window, [window, window + 1]))

    def series(self, column: str, rows: Indices) -> pl.Series:
        return self._whole(column).gather(rows if self.places is None else self.places[rows])

    def groups(self, key: Term, by_window: bool = True) -> Numbering:
        if (key, by_window) not in self._groups:
            keys = self[key].astype(np.int64, copy=False)
            self._groups[key, by_window] = number_pairs(self.window if by_window else None, keys)
        return self._groups[key, by_window]

    def is_one_of(self, column: str, labels: Collection[str]) -> Mask:
        codes = self[column]
        matches = np.zeros(len(codes), np.bool_)
        for code in _label_codes(tuple(labels))[1]:
            matches |= codes == code
        return matches

    def from_text(self, column: str, measure: Callable[[pl.Series], pl.Series]) -> Array:
        """Measures each distinct text once."""
        numbers, firsts = self.groups(column, by_window=False)
        return _as_array(measure(self.series(column, firsts).cast(pl.String)))[numbers]

    def matches(self, column: str, pattern: str) -> Mask:
        return self.from_text(column, lambda texts: texts.str.contains(pattern))

    def _whole(self, column: str) -> pl.Series:
        if not self.facts.has(self.table, column):
            raise NotSuppliedError(column)
        return self.facts.column(self.table, column)

    def _taken(self, values: pl.Series) -> Array:
        if self.places is None:
            return _as_array(values)
        if 4 * len(self.places) < len(values):
            return _as_array(values.gather(self.places))
        return _as_array(values).take(self.places)


def paired(high: Array, low: Array) -> Indices:
    """Two keys as one."""
    return high.astype(np.int64, copy=False) * 0x2545F4914F6CDD1D + low


@lru_cache
def _label_codes(labels: tuple[str, ...]) -> tuple[pl.Series, list[int]]:
    """A label keeps its code only as long as some series holds it."""
    series = pl.Series(labels, dtype=pl.Categorical)
    return series, series.to_physical().to_list()


def _as_array(values: pl.Series) -> Array:
    if values.dtype == pl.Boolean or values.dtype.is_numeric():
        return (values.fill_null(strategy="zero") if values.null_count() else values).to_numpy()
    return codes_of(values)
