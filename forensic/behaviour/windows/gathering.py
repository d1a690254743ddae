"""From a case's tables to its windows."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.families import FAMILIES, HOST, Family
from forensic.behaviour.windows.features import Source, measure
from forensic.behaviour.windows.rows import PERIOD, Array, Mask, NotSuppliedError, Rows
from forensic.tables.codes import NULL
from forensic.tables.grouping import Indices, number_pairs, order_by_group
from forensic.tables.times import MICROSECOND, microseconds_of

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
                own = own[self.start[own] + PERIOD_US > microseconds_of(start)]
            found[own[self.start[own] <= microseconds_of(end)] if end else own] = True
        return found

    def of(self, address: str) -> Indices:
        node = self._places.get(address)
        return self._order[:0] if node is None else self._order[self._bounds[node] : self._bounds[node + 1]]

    def rows_of(self, table: str, nodes: Indices) -> Rows:
        """Of these nodes alone, on which terms are quickly worked out."""
        is_wanted = np.zeros(len(self.addresses), np.bool_)
        is_wanted[nodes] = True
        return self.rows[table].afresh(np.flatnonzero(is_wanted[self.node].take(self.rows[table].window)))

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
    # Periods count from the first row, so that the clock's time changes nothing.
    origin = min(each.times.min() for each in own.values())
    own = _of_busy_nodes(own, family.least_activity)
    tables = list(own.values())
    codes, periods = _joined([each.codes for each in tables]), _joined([each.times for each in tables]) - origin
    periods //= PERIOD_US
    window, firsts = number_pairs(periods, codes)
    kept = np.bincount(window, _joined([each.activity for each in tables])) >= family.least_activity
    if not kept.any():
        return None
    window, firsts = np.where(kept, np.cumsum(kept) - 1, -1).take(window), firsts[kept]
    node, first_windows = number_pairs(None, codes[firsts])
    start, named = origin + periods[firsts] * PERIOD_US, firsts[first_windows]
    addresses, rows, end = [], {}, 0
    for table, each in own.items():
        begin, end = end, end + len(each.places)
        places = each.places[named[(named >= begin) & (named < end)] - begin]
        addresses.append(facts.column(table, each.node_column).gather(places).cast(pl.String))
        if len(order := order_by_group(window[begin:end])):
            rows[table] = Rows(facts, table, each.places.take(order), window[begin:end].take(order))
    del own, tables, each, codes, periods, window, order  # the features need the room
    return Windows(family, pl.concat(addresses), node, start, _values(family, supplied, rows, node), rows)


def _joined(parts: list[Array]) -> Array:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


@dataclass(frozen=True)
class _OwnRows:
    node_column: str
    places: Indices
    codes: Indices
    times: Indices
    activity: Array

    def only(self, chosen: Mask) -> "_OwnRows":
        if chosen.all():
            return self
        rows = np.flatnonzero(chosen)
        return _OwnRows(self.node_column, *(a.take(rows) for a in (self.places, self.codes, self.times, self.activity)))


def _own_rows(facts: Facts, source: Source) -> _OwnRows | None:
    if not (size := len(facts.column(source.table, "ts"))):
        return None
    rows = Rows(facts, source.table)
    counts = (rows[source.node] != NULL) & (rows["ts"] != NULL)
    activity = rows[source.activity] if source.activity else np.ones(size, np.int8)
    every = _OwnRows(source.node, np.arange(size), rows[source.node], rows["ts"], activity)
    own = every.only(counts & rows[source.counts] if source.counts else counts)
    return own if len(own.places) else None


def _of_busy_nodes(own: dict[str, _OwnRows], least: int) -> dict[str, _OwnRows]:
    """A crowd of forged sources is dropped here, before it costs more."""
    count = max(each.codes.max() for each in own.values()) + 1
    is_busy = np.asarray(sum(np.bincount(each.codes, each.activity, count) for each in own.values()) >= least)
    return {table: each.only(is_busy.take(each.codes)) for table, each in own.items()}


def _values(family: Family, supplied: list[Source], rows: dict[str, Rows], node: Indices) -> Array:
    values = np.full((len(node), len(family.features)), np.nan, np.float32, order="F")
    for source in supplied:
        own = rows[source.table].afresh() if source.table in rows else None
        for feature in source.features:
            with suppress(NotSuppliedError):
                values[:, family.names.index(feature.name)] = measure(feature, own, node) if own else 0
    return values
