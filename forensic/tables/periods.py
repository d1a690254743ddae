"""A part of a case, by time."""

from dataclasses import replace
from datetime import UTC, datetime, time, timedelta

import polars as pl

from forensic.errors import InputError
from forensic.tables.case import Case


def narrowed(case: Case, since: datetime | time | None, until: datetime | time | None) -> Case:
    """The rows that began in the period, and the connections that were open in it."""
    health = case.health
    if (since is None and until is None) or health.start is None or health.end is None:
        return case
    start = max(health.start, _dated(since or health.start, health.start, health.end)).astimezone(UTC)
    end = min(health.end, _dated(until or health.end, health.start, health.end)).astimezone(UTC)
    if start > end:
        raise InputError(f"that period holds nothing: the input runs from {_spelled(health.start, health.end)}")
    tables = {name: _within(table, start, end) for name, table in case.tables.items()}
    note = f"Only the traffic from {_spelled(start, end)} was judged."
    return Case(tables, replace(health, start=start, end=end, notes=(*health.notes, note)))


def _dated(bound: datetime | time, start: datetime, end: datetime) -> datetime:
    """A time of day is the one moment in the input when the clock showed it, or else the nearest on its days."""
    if isinstance(bound, datetime):
        return bound
    first, last = (each.astimezone(bound.tzinfo).date() for each in (start, end))
    days = [first + timedelta(count) for count in range(min((last - first).days, 2) + 1)]
    # An hour comes twice on the night that the clocks go back.
    moments = {datetime.combine(day, bound.replace(fold=fold)).astimezone(UTC) for day in days for fold in (0, 1)}
    if len(within := sorted(moment for moment in moments if start <= moment <= end)) > 1:
        example = within[0].astimezone(bound.tzinfo).isoformat()
        raise InputError(
            f"{bound:%H:%M} comes more than once from {_spelled(start, end)}; give a date, as in {example}"
        )
    return min(sorted(moments), key=lambda moment: max(start - moment, moment - end))


def _within(table: pl.DataFrame, start: datetime, end: datetime) -> pl.DataFrame:
    if "ts" not in table.columns:
        return table
    lasted = pl.col("duration").fill_null(0) if "duration" in table.columns else pl.lit(0)
    return table.filter(pl.col("ts") <= end, pl.col("ts") + pl.duration(microseconds=lasted * 1e6) >= start)


def _spelled(start: datetime, end: datetime) -> str:
    return f"{start:%Y-%m-%d %H:%M:%S} to {end:%Y-%m-%d %H:%M:%S} UTC"
