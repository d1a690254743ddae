"""From a case's tables to its windows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.families import FAMILIES, HOST, Family
from forensic.behaviour.windows.features import Source, measure
from forensic.behaviour.windows.rows import PERIOD, Array, Mask, NotSuppliedError, Rows
from forensic.tables.codes import NULL
from forensic.tables.grouping import Indices, number_pairs, order_by_group

EPOCH = datetime.fromtimestamp(0, UTC)
MICROSECOND = timedelta(microseconds=1)
PERIOD_US = PERIOD // MICROSECOND

Spell = tuple[str, datetime | None, datetime | None]
"""An address, from a time and until a time, either of which may be open."""


@dataclass(frozen=True)
class Windows:
    family: Family
    addresses: pl.Series  # of the nodes
    node: Indices  # each window's, as a place in `addresses`
    start: Indices  # microseconds since 1970
    values: Array  # a column for each feature; NaN where the input does not supply it
    rows: dict[str, Rows]  # by table

    def __len__(self) -> int:
        return len(self.node)

    def during(self, spells: Iterable[Spell]) -> Mask:
        """The windows that overlap a spell of their own node."""
        found = np.zeros(len(self), np.bool_)
        for address, start, end in spells:
            own = self.of(address)
            if start:
                own = own[self.start[own] + PERIOD_US > (start - EPOCH) // MICROSECOND]
            found[own[self.start[own] <= (end - EPOCH) // MICROSECOND] if end else own] = True
        return found

    def of(self, address: str) -> Indices:
        node = self._places.get(address)
        return self._order[:0] if node is None else self._order[self._bounds[node] : self._bounds[node + 1]]

    def peaks(self, values: Array) -> Array:
        """Each node's highest of its windows' values, leaving NaN aside."""
        return np.fmax.reduceat(values[self._order], self._bounds[:-1])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {address: node for node, address in enumerate(self.addresses.to_list())}

    @cached_property
    def _order(self) -> Indices:
        return order_by_group(self.node)

    @cached_property
    def _bounds(self) -> Indices:
        return np.append(0, np.bincount(self.node).cumsum())


def windows_of(facts: Facts) -> list[Windows]:
    """For each family that has any."""
    filled = {name for name, table in facts.case.tables.items() if table.height}
    families = (family for family in FAMILIES.values() if not family.signs or filled.intersection(family.signs))
    return [windows for family in families if (windows := _gather(facts, family))]


def unmeasured(facts: Facts) -> list[str]:
    """A sentence for each table that has rows, but lacks a column without which none of them can be counted."""
    return [
        f"The model left the {source.table} table aside, as it lacks {', '.join(lacking)}."
        for source in HOST.sources
        if source.table in facts.case.tables and facts.case.tables[source.table].height
        if (lacking := [name for name in ("ts", source.node, *source.needs) if not facts.has(source.table, name)])
    ]


def _gather(facts: Facts, family: Family) -> Windows | None:
    supplied = [source for source in family.sources if facts.has(source.table, "ts", source.node, *source.needs)]
    own = {source.table: found for source in supplied if (found := _own_rows(facts, source))}
    if not own:
        return None
    tables = list(own.values())
    codes, times, activity = (np.concatenate([getattr(each, part) for each in tables]) for part in _PARTS)
    # Periods count from the first row, so that the clock's time changes nothing.
    origin = times.min()
    busy = np.flatnonzero((np.bincount(codes, activity) >= family.least_activity)[codes])
    periods = (times[busy] - origin) // PERIOD_US
    numbers, firsts = number_pairs(codes[busy], periods)
    kept = np.bincount(numbers, activity[busy]) >= family.least_activity
    if not kept.any():
        return None
    window = np.full(len(codes), -1)
    window[busy] = np.where(kept, np.cumsum(kept) - 1, -1)[numbers]
    node, first_windows = number_pairs(None, codes[busy[firsts[kept]]])
    addresses = pl.concat([each.nodes for each in tables]).gather(busy[firsts[kept]][first_windows])
    rows = {}
    for (table, each), part in zip(
        own.items(), np.split(window, np.cumsum([len(t.codes) for t in tables])[:-1]), strict=True
    ):
        if (counted := part >= 0).any():
            rows[table] = Rows(facts, table, each.places[counted])
            rows[table].window = part[counted]
    start = origin + periods[firsts[kept]] * PERIOD_US
    return Windows(family, addresses.cast(pl.String), node, start, _values(family, supplied, rows, node), rows)


_PARTS = ("codes", "times", "activity")


@dataclass(frozen=True)
class _OwnRows:
    places: Indices
    nodes: pl.Series
    codes: Indices
    times: Indices
    activity: Array


def _own_rows(facts: Facts, source: Source) -> _OwnRows | None:
    if facts.column(source.table, "ts").is_empty():
        return None
    rows = Rows(facts, source.table)
    counts = (rows[source.node] != NULL) & (rows["ts"] != NULL)
    places = np.flatnonzero(counts & rows[source.counts] if source.counts else counts)
    activity = rows[source.activity][places] if source.activity else np.ones(len(places), np.int8)
    if not len(places):
        return None
    return _OwnRows(places, rows.series(source.node, places), rows[source.node][places], rows["ts"][places], activity)


def _values(family: Family, supplied: list[Source], rows: dict[str, Rows], node: Indices) -> Array:
    values = np.full((len(node), len(family.features)), np.nan, np.float32, order="F")
    for source in supplied:
        for feature in source.features:
            with suppress(NotSuppliedError):
                found = measure(feature, rows[source.table], node) if source.table in rows else 0
                values[:, family.names.index(feature.name)] = found
    return values
