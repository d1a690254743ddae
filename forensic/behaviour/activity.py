"""When addresses were talking."""

from collections.abc import Collection

import polars as pl

from forensic.behaviour.facts import Facts

# Each row of these tables is one moment of activity for the addresses in these columns.
_MOMENTS = {
    "conn": ("id.orig_h", "id.resp_h"),
    "burst": ("id.orig_h", "id.resp_h"),
    "arp": ("sender_mac",),
    "routing": ("sender",),
}


def activity_of(addresses: Collection[str], facts: Facts, periods: int) -> dict[str, list[int]]:
    """By address, how many moments fell in each of so many equal parts of the capture."""
    start, end = facts.case.health.start, facts.case.health.end
    if not addresses or start is None or end is None:
        return {}
    length = max((end - start).total_seconds() * 1e6, 1)
    period = ((pl.col("ts") - start).dt.total_microseconds() * periods / length).clip(0, periods - 1).cast(pl.Int32)
    wanted = pl.Series(list(addresses), dtype=pl.Categorical).implode()
    moments = [
        facts.frame(table, ["ts", column]).filter(pl.col(column).is_in(wanted)).select(address=column, period=period)
        for table, columns in _MOMENTS.items()
        for column in columns
        if facts.has(table, "ts", column) and len(facts.column(table, "ts"))
    ]
    activity: dict[str, list[int]] = {}
    for address, at, count in pl.concat(moments).drop_nulls().group_by(pl.all()).len().rows() if moments else ():
        activity.setdefault(address, [0] * periods)[at] = count
    return activity
