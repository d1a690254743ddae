"""What derived tables are built with."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedTable
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import DTYPES, schema_of
from forensic.tables.schemas import TABLES
from forensic.tables.schemas.common import TS

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

ORIG, RESP, ORIG_PORT, PORT = "id.orig_h", "id.resp_h", "id.orig_p", "id.resp_p"
EVERY_STATION = "ff:ff:ff:ff:ff:ff"
NEVER_OPENED = ["S0", "REJ", "RSTOS0", "SH"]  # values of `conn_state`
END = Column("end", Kind.TIME, "When it ended")
SPAN = (TS, END, TABLES["conn"].by_name["first_frame"], TABLES["conn"].by_name["last_frame"])
_FEW_LABELS = 200


def tabulated(
    table: Table, needs: Mapping[str, tuple[str, ...]], compute: Callable[[Facts], pl.DataFrame | None]
) -> DerivedTable:
    """`compute` may give further columns, or None as soon as it knows that there are no rows."""

    @cache
    def empty() -> pl.DataFrame:
        return pl.DataFrame(schema=schema_of(table))

    def conformed(facts: Facts) -> pl.DataFrame:
        rows = compute(facts)
        if rows is None:
            return empty()
        # A total of counts that a log made up may not fit, and is then null.
        return pl.DataFrame([rows[column.name].cast(DTYPES[column.kind], strict=False) for column in table.columns])

    return DerivedTable(table, needs, conformed)


def borrowed(table: str, *names: str) -> tuple[Column, ...]:
    return tuple(TABLES[table].by_name[name] for name in names)


def is_filled(facts: Facts, table: str, *columns: str) -> bool:
    return table in facts.case.tables and not facts.case.tables[table].is_empty() and facts.has(table, *columns)


def padded(facts: Facts, table: str, *names: str) -> pl.DataFrame:
    """These columns of a table, null where the input lacks one."""
    height = facts.case.tables[table].height if table in facts.case.tables else 0
    return pl.DataFrame(
        [
            facts.column(table, name)
            if facts.has(table, name)
            else pl.Series(name, dtype=DTYPES[TABLES[table].by_name[name].kind]).clear(height)
            for name in names
        ]
    )


def label_of(cases: Mapping[str, pl.Expr]) -> pl.Expr:
    """The name of the first case that holds, or null."""
    place = pl.coalesce(pl.when(test).then(pl.lit(n, pl.UInt8)) for n, test in enumerate(cases.values()))
    return pl.lit(pl.Series(list(cases), dtype=pl.Categorical)).gather(place)


def is_one_of(column: str, labels: Iterable[str]) -> pl.Expr:
    """For a label or an address; false for null."""
    return among(column, pl.Series(list(labels), dtype=pl.Categorical))


def among(column: str, values: pl.Series) -> pl.Expr:
    return pl.col(column).is_in(values.implode()).fill_null(False)


def matching(labels: pl.Series, pattern: str) -> pl.Expr:
    """A regular expression on a column of labels or addresses, tried once for each distinct one."""
    distinct = labels.unique() if len(labels) > _FEW_LABELS else labels
    return among(labels.name, distinct.filter(distinct.cast(pl.String).str.contains(pattern)))


def packed(high: str | pl.Expr, low: str | pl.Expr) -> pl.Expr:
    """Two addresses or small numbers as one key, which groups much faster than two."""
    first, second = ((pl.col(x) if isinstance(x, str) else x).to_physical().cast(pl.Int64) for x in (high, low))
    return first * 2**32 + second


def block_of(column: str) -> pl.Expr:
    """An address without its last part: the /24, or for IPv6 the /112."""
    return pl.col(column).cast(pl.String).str.strip_chars_end("0123456789abcdef")


def seconds_between(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    return (end - start).dt.total_microseconds() / 1e6
