"""A part of a case, by time."""

from dataclasses import replace
from datetime import UTC, datetime

import polars as pl

from forensic.errors import InputError
from forensic.tables.case import Case


def narrowed(case: Case, since: datetime | None, until: datetime | None) -> Case:
    """The rows that began in the period, and the connections that were open in it."""
    health = case.health
    if (since is None and until is None) or health.start is None or health.end is None:
        return case
    start = max(health.start, since or health.start).astimezone(UTC)
    end = min(health.end, until or health.end).astimezone(UTC)
    if start > end:
        raise InputError(f"that period holds nothing: the input runs from {_spelled(health.start, health.end)}")
    tables = {name: _within(table, start, end) for name, table in case.tables.items()}
    note = f"Only the traffic from {_spelled(start, end)} was judged."
    return Case(tables, replace(health, start=start, end=end, notes=(*health.notes, note)))


def _within(table: pl.DataFrame, start: datetime, end: datetime) -> pl.DataFrame:
    if "ts" not in table.columns:
        return table
    lasted = pl.col("duration").fill_null(0) if "duration" in table.columns else pl.lit(0)
    return table.filter(pl.col("ts") <= end, pl.col("ts") + pl.duration(microseconds=lasted * 1e6) >= start)


def _spelled(start: datetime, end: datetime) -> str:
    return f"{start:%Y-%m-%d %H:%M:%S} to {end:%Y-%m-%d %H:%M:%S} UTC"
