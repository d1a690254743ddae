"""A case's tables together with everything derived from them, each worked out when first asked for."""

from collections.abc import Iterable
from threading import Lock

import polars as pl

from forensic.behaviour.catalogue import DERIVED_COLUMNS, DERIVED_TABLES
from forensic.behaviour.locality import PRIVATE_NETWORKS
from forensic.tables.addresses import Network
from forensic.tables.case import Case
from forensic.tables.frames import DTYPES


class Facts:
    def __init__(self, case: Case, local_networks: Iterable[Network] = PRIVATE_NETWORKS) -> None:
        self.case = case
        self.local_networks = tuple(local_networks)
        self._columns = {name: frame.to_dict() for name, frame in case.tables.items()}
        self._had: dict[tuple[str, tuple[str, ...]], bool] = {}
        self._locks: dict[tuple[str, str | None], Lock] = {}  # so that two threads do not work out one fact

    def has(self, table: str, *columns: str) -> bool:
        """Whether the input supplies this table with these columns, or what they are derived from."""
        if (table, columns) not in self._had:
            self._had[table, columns] = self._has(table, columns)
        return self._had[table, columns]

    def _has(self, table: str, columns: tuple[str, ...]) -> bool:
        if table in self._columns:
            at_hand = self._columns[table].keys()
        elif (derived := DERIVED_TABLES.get(table)) and all(self.has(t, *c) for t, c in derived.needs.items()):
            at_hand = derived.table.by_name.keys()  # type: ignore[assignment]
        else:
            return False
        return all(name in at_hand or self._can_derive(table, name) for name in columns)

    def lacking(self, table: str, *columns: str) -> list[str]:
        """Why `has` says no: the tables and columns that the input would have to supply."""
        if not self.has(table):
            needs = DERIVED_TABLES[table].needs.items() if table in DERIVED_TABLES else ()
            return [name for source, some in needs for name in self.lacking(source, *some)] or [table]
        absent = []
        for name in columns:
            if not self.has(table, name):
                derived = DERIVED_COLUMNS.get((table, name))
                absent += self.lacking(table, *derived.needs) if derived else [f"{table}.{name}"]
        return absent

    def frame(self, table: str, columns: Iterable[str]) -> pl.DataFrame:
        """These columns of a table, which `has` must allow. Rows are always in the same order."""
        return pl.DataFrame([self.column(table, name) for name in dict.fromkeys(columns)])

    def column(self, table: str, name: str) -> pl.Series:
        columns = self._table(table)
        with self._locks.setdefault((table, name), Lock()):
            if name not in columns:
                derived = DERIVED_COLUMNS[table, name]
                needed = self.frame(table, derived.needs)
                values = derived.compute(needed, self)
                if isinstance(values, pl.Expr):
                    values = needed.with_columns(values.alias(name))[name]
                columns[name] = values.cast(DTYPES[derived.column.kind]).alias(name)
        return columns[name]

    def _table(self, table: str) -> dict[str, pl.Series]:
        with self._locks.setdefault((table, None), Lock()):
            if table not in self._columns:
                self._columns[table] = DERIVED_TABLES[table].compute(self).to_dict()
        return self._columns[table]

    def _can_derive(self, table: str, name: str) -> bool:
        derived = DERIVED_COLUMNS.get((table, name))
        return derived is not None and self.has(table, *derived.needs)
