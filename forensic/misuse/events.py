"""Matched rows, perhaps of several tables, held as row numbers so that a column is read only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.misuse.logsources import Origin
from forensic.tables.codes import NULL, codes_of
from forensic.tables.grouping import Indices
from forensic.tables.times import microseconds_of

_FEW_IF_ONE_IN = 8  # rows; coding their whole column would not pay


class Columns:
    """Whole columns in the forms that events need, each made once."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._series: dict[tuple[str, tuple[str, ...]], pl.Series] = {}
        self._codes: dict[tuple[str, tuple[str, ...], bool], Indices] = {}

    def height(self, table: str) -> int:
        if table in self.facts.case.tables:
            return self.facts.case.tables[table].height
        return len(self.facts.column(table, SCHEMAS[table].columns[0].name))

    def series(self, table: str, names: tuple[str, ...]) -> pl.Series:
        """In each row, the first of these columns that is not null."""
        if (table, names) not in self._series:
            first = self.facts.column(table, names[0])
            if len(names) > 1 and first.null_count():
                first = self.facts.frame(table, names).select(pl.coalesce(names)).to_series()
            self._series[table, names] = first.rechunk()
        return self._series[table, names]

    def codes(self, table: str, names: tuple[str, ...], as_text: bool, rows: Indices) -> Indices:
        def coded(values: pl.Series) -> Indices:
            return codes_of(values.cast(pl.String) if as_text else values)

        if (table, names, as_text) not in self._codes:
            values = self.series(table, names)
            if len(rows) < len(values) // _FEW_IF_ONE_IN:
                return coded(values.gather(rows)).copy()  # Polars lends it read-only
            self._codes[table, names, as_text] = coded(values)
        return self._codes[table, names, as_text].take(rows)


# A field's name, or else what gives the candidate fields in each table; the first that is not null counts.
Field = str | Callable[[Origin], Sequence[str]]


@dataclass(frozen=True)
class Events:
    columns: Columns
    origins: tuple[Origin, ...]
    origin: Indices  # of each event
    row: Indices

    @staticmethod
    def of(columns: Columns, origin: Origin, rows: Indices) -> Events:
        return Events(columns, (origin,), np.zeros(len(rows), np.int64), rows)

    @staticmethod
    def chain(parts: Sequence[Events]) -> Events:
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(len(part.origins) for part in parts)])
        return Events(
            parts[0].columns,
            tuple(origin for part in parts for origin in part.origins),
            np.concatenate([part.origin + offset for part, offset in zip(parts, offsets, strict=False)]),
            np.concatenate([part.row for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.row)

    def take(self, chosen: NDArray[Any]) -> Events:
        row = self.row[chosen]
        origin = self.origin[chosen] if len(self.origins) > 1 else np.zeros(len(row), np.int64)
        return Events(self.columns, self.origins, origin, row)

    def with_aliases(self, aliases: Mapping[str, str]) -> Events:
        origins = tuple(origin.with_aliases(aliases) for origin in self.origins)
        return Events(self.columns, origins, self.origin, self.row)

    def names(self, wanted: Field) -> list[tuple[str, ...]]:
        """For each origin, the field's columns that the input has."""
        found = []
        for origin in self.origins:
            names = map(origin.column, [wanted] if isinstance(wanted, str) else wanted(origin))
            found.append(tuple(name for name in names if self.columns.facts.has(origin.table, name)))
        return found

    def dtypes(self, wanted: Field) -> set[pl.DataType]:
        pairs = zip(self.origins, self.names(wanted), strict=True)
        return {self.columns.series(origin.table, names).dtype for origin, names in pairs if names}

    def codes(self, wanted: Field) -> Indices:
        """As `codes_of`; NULL too where a table lacks the field."""
        as_text = len(self.origins) > 1 and len({d.is_integer() or d for d in self.dtypes(wanted)}) > 1
        codes = np.full(len(self), NULL)
        for place, (origin, names) in enumerate(zip(self.origins, self.names(wanted), strict=True)):
            if names:
                if len(self.origins) == 1:
                    return self.columns.codes(origin.table, names, as_text, self.row)
                own = self.origin == place
                codes[own] = self.columns.codes(origin.table, names, as_text, self.row[own])
        return codes

    def values(self, wanted: Field) -> pl.Series:
        parts = [
            self.columns.series(origin.table, names).gather(self.row[self.origin == place])
            if names
            else pl.Series().extend_constant(None, int(np.count_nonzero(self.origin == place)))
            for place, (origin, names) in enumerate(zip(self.origins, self.names(wanted), strict=True))
        ]
        if len(parts) == 1:
            return parts[0]
        if any(isinstance(part.dtype, pl.List) for part in parts):
            parts = [part.cast(pl.List(pl.String)) if part.dtype.is_nested() else _listed(part) for part in parts]
        joined = pl.concat([part.to_frame("value") for part in parts], how="vertical_relaxed").to_series()
        return joined.gather(np.argsort(np.argsort(self.origin, kind="stable")))

    def items(self, wanted: Field) -> tuple[Indices, pl.Series]:
        """A list field's items, and the event that each belongs to."""
        frame = self.values(wanted).to_frame("item").with_row_index("event").explode("item")
        return frame["event"].cast(pl.Int64).to_numpy(), frame["item"]

    def is_list(self, wanted: Field) -> bool:
        return any(isinstance(dtype, pl.List) for dtype in self.dtypes(wanted))

    def times(self) -> Indices:
        """Microseconds. A row without a time counts as being at the capture's start."""
        times = self.codes("ts")
        start = self.columns.facts.case.health.start
        times[times == NULL] = microseconds_of(start) if start else 0
        return times


def _listed(values: pl.Series) -> pl.Series:
    return values.cast(pl.String).to_frame("value").select(pl.concat_list("value")).to_series()
