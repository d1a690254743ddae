"""Totals by group in NumPy, which on keys that are already numbers costs a fraction of a Polars query."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.behaviour.reducing import reduced
from forensic.tables.codes import codes_of
from forensic.tables.columns import Table
from forensic.tables.grouping import Indices, number_pairs

Flags = NDArray[np.bool_]
Reals = NDArray[np.float64]


@dataclass(frozen=True)
class Groups:
    """Some rows of a table, each in one of so many groups. Methods take whole columns, and give a value a group."""

    rows: Indices
    number: Indices
    count: int

    @staticmethod
    def by(rows: Indices | None, one: Indices | None, other: Indices) -> Groups:
        """`rows` are in order; None is all of them."""
        if rows is None:
            rows = np.arange(len(other))
        elif len(rows) < len(other):
            one, other = None if one is None else one.take(rows), other.take(rows)
        number, firsts = number_pairs(one, other)
        return Groups(rows, number, len(firsts))

    def only(self, chosen: Flags) -> Groups:
        return self._kept(chosen.take(self.rows))

    def among(self, chosen: Flags) -> Groups:
        """Only these groups, numbered afresh."""
        if chosen.all():
            return self
        kept = self._kept(chosen.take(self.number))
        return Groups(kept.rows, (np.cumsum(chosen) - 1).take(kept.number), int(chosen.sum()))

    def _kept(self, kept: Flags) -> Groups:
        places = np.flatnonzero(kept)
        return Groups(self.rows.take(places), self.number.take(places), self.count)

    def sizes(self) -> Indices:
        return np.bincount(self.number, minlength=self.count)

    def sum(self, values: NDArray[Any]) -> Reals:
        return reduced("sum", values, self.rows, self.number, self.count)

    def mean(self, values: NDArray[Any]) -> Reals:
        return share(self.sum(values), self.sizes())

    def greatest(self, values: NDArray[Any]) -> Reals:
        return reduced("greatest", values, self.rows, self.number, self.count)

    def least(self, values: NDArray[Any]) -> Reals:
        return reduced("least", values, self.rows, self.number, self.count)

    def firsts(self) -> Indices:
        """Each group's first row, or -1."""
        found = np.full(self.count, -1)
        found[self.number[::-1]] = self.rows[::-1]
        return found

    def first(self, values: pl.Series) -> pl.Series:
        """The first value that is not null."""
        return taken(values, (self.only(flags(values.is_not_null())) if values.null_count() else self).firsts())


def share(part: NDArray[Any], whole: NDArray[Any]) -> Reals:
    return np.divide(part, whole, out=np.full(len(part), np.nan), where=whole > 0)


def flags(values: pl.Series) -> Flags:
    return (values.fill_null(False) if values.null_count() else values).to_numpy()


def amounts(values: pl.Series) -> NDArray[Any]:
    return (values.fill_null(0) if values.null_count() else values).to_numpy()


def taken(values: pl.Series, rows: Indices) -> pl.Series:
    """With null for row -1."""
    places = pl.Series(np.maximum(rows, 0))
    return values.gather(places.scatter(missing, None) if len(missing := np.flatnonzero(rows < 0)) else places)


def places_in(known: tuple[Indices, Indices], wanted: tuple[Indices, Indices]) -> Indices:
    """For each wanted pair of keys, the first row of `known` that has it, or -1."""
    size = len(known[0])
    number, firsts = number_pairs(np.concatenate([known[0], wanted[0]]), np.concatenate([known[1], wanted[1]]))
    places = firsts[number[size:]]
    return np.where(places < size, places, -1)


def once_each(texts: pl.Series, compute: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Works on each distinct value once."""
    number, firsts = number_pairs(None, codes_of(texts))
    return compute(texts.gather(firsts)).gather(number)


def frame_of(table: Table, columns: dict[str, Any]) -> pl.DataFrame:
    """NaN becomes null, and so does a column that is not given."""
    unknown = pl.Series().extend_constant(None, len(columns["ts"]))
    return pl.DataFrame([pl.Series(name, columns.get(name, unknown), nan_to_null=True) for name in table.by_name])
