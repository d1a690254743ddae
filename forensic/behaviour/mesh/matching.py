"""Matching rows to signs from other tables, at about the same time."""

from datetime import timedelta

import polars as pl


def marked(rows: pl.LazyFrame, chosen: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """Adds a flag for the rows that match one of the chosen, on all of its columns."""
    keys = chosen.collect_schema().names()
    joined = rows.join(chosen.unique().with_columns(pl.lit(True).alias(name)), on=keys, how="left")
    return joined.with_columns(pl.col(name).fill_null(False))


def around(signs: pl.LazyFrame, period: timedelta, reach: int) -> pl.LazyFrame:
    """Each sign in its own period, and in so many either side."""
    periods = signs.with_columns(pl.col("ts").dt.truncate(period)).unique()
    shifts = pl.LazyFrame({"shift": [shift * period for shift in range(-reach, reach + 1)]})
    return periods.join(shifts, how="cross").with_columns(pl.col("ts") + pl.col("shift")).drop("shift")


def either_side(
    rows: pl.LazyFrame, events: pl.LazyFrame, order: str, keys: list[str], value: str, within: timedelta | None = None
) -> pl.LazyFrame:
    """Adds `VALUE_before` and `VALUE_after`, from the nearest events with the same keys. Both must be in order."""
    for side in ("before", "after"):
        rows = rows.join_asof(
            events.select(order, *keys, pl.col(value).alias(f"{value}_{side}")),
            on=order,
            by=keys,
            strategy="backward" if side == "before" else "forward",
            tolerance=within,
            allow_exact_matches=False,
            check_sortedness=False,
        )
    return rows
