"""Events shared out among findings, and what can be said of each finding's share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forensic.misuse.correlation import as_numbers
from forensic.misuse.events import Events, Field
from forensic.tables.codes import NULL, codes_of
from forensic.tables.grouping import Indices, number_pairs, order_by_group


@dataclass(frozen=True)
class Distinct:
    count: int
    first: list[Any]  # the earliest few, without null
    has_null: bool

    @property
    def complete(self) -> bool:
        return self.count == len(self.first) and not self.has_null


class Evidence:
    """Findings are numbered from 0, and each has at least one event."""

    def __init__(self, events: Events, finding: Indices) -> None:
        if len(events.origins) > 1 or not (np.diff(events.row) > 0).all():
            tables = [origin.table for origin in events.origins]
            table = np.array([tables.index(name) for name in tables])[events.origin]
            _, once = number_pairs(finding, events.row * len(tables) + table)
            events, finding = events.take(once), finding[once]
        times = events.times()
        order = order_by_group(finding, times)
        self.events, self.finding, self.times = events.take(order), finding[order], times[order]
        self.sizes = np.bincount(finding)
        self.starts = np.cumsum(self.sizes) - self.sizes

    def __len__(self) -> int:
        return len(self.sizes)

    def rows_of(self, finding: int) -> dict[str, Any]:
        """By table."""
        own = slice(self.starts[finding], self.starts[finding] + self.sizes[finding])
        rows, tables = self.events.row[own], [origin.table for origin in self.events.origins]
        if len(set(tables)) == 1:
            return {tables[0]: rows}
        table_of = np.array(tables)[self.events.origin[own]]
        return {table: rows[table_of == table] for table in dict.fromkeys(tables)}

    def reduced(self, how: np.ufunc, values: NDArray[Any]) -> NDArray[Any]:
        return how.reduceat(values, self.starts)

    def end_times(self) -> Indices:
        ends = np.maximum(self.times, self.events.codes("end"))
        if any(self.events.names("duration")):
            seconds = np.nan_to_num(as_numbers(self.events.values("duration"))).clip(0, 1e9)
            ends = np.maximum(ends, self.times + np.round(seconds * 1e6).astype(np.int64))
        return self.reduced(np.maximum, ends)

    def earliest(self, field: Field, limit: int) -> tuple[Events, Indices]:
        """For each finding, the events that bring its first few distinct values, and whose they are."""
        chosen, _ = self._firsts(self.finding, self.events.codes(field), limit)
        return self.events.take(chosen), self.finding[chosen]

    def distinct(self, field: Field, limit: int) -> list[Distinct]:
        if not any(self.events.names(field)):
            return [Distinct(0, [], True)] * len(self)
        if self.events.is_list(field):
            owners, items = self.events.items(field)
            finding, codes = self.finding[owners], codes_of(items)
            chosen, counts = self._firsts(finding, codes, limit)
            values = items.gather(chosen).to_list()
        else:
            finding, codes = self.finding, self.events.codes(field)
            chosen, counts = self._firsts(finding, codes, limit)
            values = self.events.take(chosen).values(field).to_list() if limit else []
        nulls = np.bincount(finding[codes == NULL], minlength=len(self)).tolist()
        ends = np.cumsum(np.minimum(counts, limit)).tolist()
        return [
            Distinct(count, values[end - min(count, limit) : end], null > 0)
            for count, end, null in zip(counts.tolist(), ends, nulls, strict=True)
        ]

    def _firsts(self, finding: Indices, codes: Indices, limit: int) -> tuple[Indices, Indices]:
        _, firsts = number_pairs(finding, codes)
        firsts = firsts[codes[firsts] != NULL]
        counts = np.bincount(finding[firsts], minlength=len(self))
        rank = np.arange(len(firsts)) - (np.cumsum(counts) - counts)[finding[firsts]]
        return firsts[rank < limit], counts
