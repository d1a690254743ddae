"""The rhythm of each channel: how evenly, and with what sizes, its client calls."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.applications.channels import CHANNEL, Columns
from forensic.behaviour.applications.membership import NUMBER, by_channel
from forensic.behaviour.groups import Groups, Reals, amounts, flags, frame_of
from forensic.behaviour.tabulation import is_filled, padded, tabulated
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.grouping import Indices, order_by_group

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_FEWEST_BEATS = 6
_SHORTEST_GAP = 0.5  # seconds; what comes sooner belongs to the same beat
_SIZE_TOLERANCE = 0.1
# The table that each kind of call is in, and the column of its size. The first wins a tie.
_KINDS = {"requests": ("http", "response_body_len"), "connections": ("conn", "orig_bytes"), "bursts": ("burst", "size")}

BEACON = Table(
    "beacon",
    f"One row for each `channel` whose client called {_FEWEST_BEATS} times or more, with the channel's columns",
    (
        *CHANNEL.columns,
        Column("kind", Kind.LABEL, "What beats most steadily: connections, or requests or bursts inside them"),
        Column("beats", Kind.COUNT, "Calls; those less than half a second apart count as one"),
        Column("interval", Kind.REAL, "Median seconds between them"),
        Column("jitter", Kind.REAL, "Interquartile range over median: 0.2 for gaps that vary by 20% either way"),
        Column("steadiness", Kind.REAL, "Share of the gaps within 50% of the median; about 0.35 by chance"),
        Column("size", Kind.COUNT, "Median bytes: a connection's from the client, a reply's, a burst's first packet's"),
        Column("same_size", Kind.REAL, "Share of the calls within 10% of that"),
    ),
)


def _beacons(facts: Facts) -> pl.DataFrame | None:
    numbers = facts.column("channel", NUMBER.name).to_numpy()
    if not len(numbers):
        return None
    calls = [found for place, kind in enumerate(_KINDS) if (found := _calls(facts, kind, place))]
    rhythms = _rhythms(*map(np.concatenate, zip(*calls, strict=True))) if calls else None
    if rhythms is None:
        return None
    channel, kind = np.divmod(rhythms.pop("series"), len(_KINDS))
    order = np.lexsort((-rhythms["beats"] * rhythms["steadiness"] ** 2, channel))
    best = order[(np.diff(channel[order], prepend=-1) > 0) & np.isin(channel[order], numbers)]
    described = facts.frame("channel", CHANNEL.by_name)[np.searchsorted(numbers, channel[best])].to_dict()
    measured = {name: values[best] for name, values in rhythms.items()}
    return frame_of(BEACON, {**described, **measured, "kind": pl.Series(list(_KINDS)).gather(kind[best])})


def _calls(facts: Facts, kind: str, place: int) -> tuple[Indices, Indices, Reals] | None:
    """Each call's series, which stands for its channel and kind; its time; and its size."""
    table, size = _KINDS[kind]
    if not is_filled(facts, table, "ts", NUMBER.name) or len(facts.column(table, "ts")) < _FEWEST_BEATS:
        return None
    calls, sizes = by_channel(facts, table), amounts(padded(facts, table, size)[size])
    if table == "conn":
        calls = calls.only(sizes > 0)
    elif table == "burst":
        calls = calls.only(flags(facts.column(table, "is_orig")))
    enough = calls.sizes()[calls.number] >= _FEWEST_BEATS
    rows, series = calls.rows[enough], calls.number[enough] * len(_KINDS) + place
    return (series, codes_of(facts.column(table, "ts"))[rows], sizes[rows].astype(np.float64)) if len(rows) else None


def _rhythms(series: Indices, times: Indices, sizes: Reals) -> Columns | None:
    order = order_by_group(series, times)
    series, gaps, sizes = series[order], np.diff(times[order]) / 1e6, sizes[order][1:]
    beats = Groups.by(np.flatnonzero((series[1:] == series[:-1]) & (gaps >= _SHORTEST_GAP)), None, series[1:])
    beats = beats.among(beats.sizes() + 1 >= _FEWEST_BEATS)
    if not beats.count:
        return None
    low, interval, high = _quantiles(beats, gaps, 0.25, 0.5, 0.75)
    (size,) = _quantiles(beats, sizes, 0.5)
    return {
        "series": series[1:][beats.firsts()],
        "beats": beats.sizes() + 1,
        "interval": interval,
        "jitter": (high - low) / interval,
        "steadiness": _share_near(beats, gaps, interval, 0.5),
        "size": size,
        "same_size": _share_near(beats, sizes, size, _SIZE_TOLERANCE),
    }


def _quantiles(groups: Groups, values: Reals, *shares: float) -> list[Reals]:
    values, sizes = values[groups.rows], groups.sizes()
    order = np.argsort(values)
    ordered = values[order[order_by_group(groups.number[order])]]
    starts = np.cumsum(sizes) - sizes
    return [np.interp(starts + (sizes - 1) * share, np.arange(len(ordered)), ordered) for share in shares]


def _share_near(groups: Groups, values: Reals, usual: Reals, tolerance: float) -> Reals:
    near = np.abs(values[groups.rows] - usual[groups.number]) <= usual[groups.number] * tolerance
    return np.bincount(groups.number, near) / groups.sizes()


TABLES = (tabulated(BEACON, {"channel": ()}, _beacons),)
