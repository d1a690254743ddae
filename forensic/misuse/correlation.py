"""Sigma's correlations, over sliding windows.

https://github.com/SigmaHQ/sigma-specification/blob/main/specification/sigma-correlation-rules-specification.md
"""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.misuse.conditions import Condition, Join, Not
from forensic.misuse.events import Events
from forensic.misuse.rules import COUNTING, Correlation
from forensic.misuse.sliding import distinct_in_windows, sliding_windows
from forensic.tables.codes import NULL, codes_of
from forensic.tables.grouping import Indices, number_pairs, order_by_group


@dataclass(frozen=True)
class Hits:
    """What a rule matched. A plain rule has one group, and no peaks."""

    evidence: Events
    group: Indices
    moments: Events  # what a correlation above this rule counts: here, the events that complete a matching window
    moment_group: Indices
    peaks: NDArray[np.float64] | None = None  # by group: the largest value of a matching window

    @staticmethod
    def plain(events: Events) -> "Hits":
        group = np.zeros(len(events), np.int64)
        return Hits(events, group, events, group)


@dataclass(frozen=True)
class _Stream:
    """The members' events, sorted by group and time."""

    events: Events  # as they came, member after member
    member_ends: Indices
    place: Indices  # in `events`
    group: Indices
    time: Indices
    value: NDArray[Any]

    @property
    def member(self) -> Indices:
        return np.searchsorted(self.member_ends, self.place, side="right")


def correlate(correlation: Correlation, members: Sequence[Hits | None]) -> Hits | None:
    stream = _stream(correlation, members)
    if stream is None:
        return None
    starts, ends = sliding_windows(stream.group, stream.time, min(correlation.seconds * 1_000_000, 2**60))
    if not correlation.more_events_only_help:
        # Any burst begins with one event, which alone would meet "fewer than 5"; so judge only the fullest windows.
        fullest = np.append(starts[1:] > starts[:-1], True)
        starts, ends = starts[fullest], ends[fullest]
    values = _measure(correlation, stream, starts, ends)
    if correlation.formula is None:
        met = reduce(operator.and_, (getattr(operator, how)(values, number) for how, number in correlation.bounds))
    else:
        met = _formula_holds(correlation.formula, stream.member, starts, ends)
        if correlation.type == "temporal_ordered":
            met &= _present_in_order(correlation, stream.member, starts, ends)
    if not met.any():
        return None
    starts, ends = starts[met], ends[met]
    peaks = np.full(stream.group[-1] + 1, -np.inf)
    np.maximum.at(peaks, stream.group[ends], values[met].astype(np.float64))
    size = len(stream.place) + 1
    covered = np.flatnonzero(np.cumsum(np.bincount(starts, minlength=size) - np.bincount(ends + 1, minlength=size)))
    evidence, group = _evidence(correlation, members, stream, covered)
    return Hits(evidence, group, stream.events.take(stream.place[ends]), stream.group[ends], peaks)


def _stream(correlation: Correlation, members: Sequence[Hits | None]) -> _Stream | None:
    """None where no group has enough events to meet the condition."""
    sizes = [len(hits.moments) if hits else 0 for hits in members]
    least = max(correlation.threshold if correlation.type in COUNTING else 0, 1)
    if (np.count_nonzero(sizes) if correlation.type.startswith("temporal") else sum(sizes)) < least:
        return None
    pairs = zip(correlation.members, members, strict=True)
    events = Events.chain([hits.moments.with_aliases(member.aliases) for member, hits in pairs if hits])
    place = np.arange(len(events))
    group = np.zeros(len(events), np.int64)
    current = events
    for name in correlation.group_by:
        if current.is_list(name):
            owners, items = current.items(name)
            place, group, current, keys = place[owners], group[owners], current.take(owners), codes_of(items)
        else:
            keys = current.codes(name)
        group, firsts = number_pairs(group, keys)
        if len(place) - len(firsts) + 1 < least and not (correlation.field and current.is_list(correlation.field)):
            return None
    value: NDArray[Any] = place
    if correlation.field:
        kept, value = _field_values(correlation.field, current, correlation.type == "value_count")
        if kept is not None:
            place, group = place[kept], group[kept]
    if correlation.type == "value_count":
        value, firsts = number_pairs(group, value)
        enough = np.bincount(group[firsts]) >= least
    else:
        enough = np.bincount(group) >= least
    if not enough.any():
        return None
    chosen = np.flatnonzero(enough[group])
    time = events.take(place[chosen]).times()
    order = order_by_group(group[chosen], time)
    chosen = chosen[order]
    return _Stream(events, np.cumsum(sizes), place[chosen], group[chosen], time[order], value[chosen])


def _field_values(field: str, events: Events, as_codes: bool) -> tuple[Indices | None, NDArray[Any]]:
    """The values that are not null, and their events unless that is all of them in order."""
    owners = None
    if events.is_list(field):
        owners, items = events.items(field)
        values = codes_of(items) if as_codes else as_numbers(items)
    else:
        values = events.codes(field) if as_codes else as_numbers(events.values(field))
    known = values != NULL if as_codes else np.isfinite(values)
    if known.all():
        return owners, values
    return np.flatnonzero(known) if owners is None else owners[known], values[known]


def as_numbers(values: pl.Series) -> NDArray[np.float64]:
    """NaN for what is no number."""
    readable = values if values.dtype.is_numeric() or values.dtype == pl.Boolean else values.cast(pl.String)
    return readable.cast(pl.Float64, strict=False).to_numpy()


def _measure(correlation: Correlation, stream: _Stream, starts: Indices, ends: Indices) -> NDArray[Any]:
    match correlation.type:
        case "event_count":
            return ends - starts + 1
        case "value_count":
            return distinct_in_windows(stream.value, starts, ends)
        case "temporal_ordered" if correlation.formula is None:
            return _ordered_members(range(len(correlation.members)), stream.member, starts, ends)
        case "temporal" | "temporal_ordered":
            return distinct_in_windows(stream.member, starts, ends)
        case "value_sum" | "value_avg":
            # Running totals round a little, which must not decide a comparison.
            totals = _in_windows(stream.value.astype(np.longdouble), starts, ends)
            divisor = ends - starts + 1 if correlation.type == "value_avg" else 1
            return np.round((totals / divisor).astype(np.float64), 6)
        case _:
            frame = pl.DataFrame({"group": stream.group, "time": stream.time, "value": stream.value})
            quantile = pl.col("value").rolling_quantile_by(
                "time",
                f"{min(correlation.seconds * 1_000_000, 2**60)}i",
                quantile=correlation.percentile / 100,
                interpolation="linear",
                closed="both",
            )
            return np.round(frame.select(quantile.over("group")).to_series().to_numpy()[ends], 6)


def _in_windows(values: NDArray[Any], starts: Indices, ends: Indices) -> NDArray[Any]:
    totals = np.concatenate([[0], np.cumsum(values)])
    return totals[ends + 1] - totals[starts]


def _ordered_members(wanted: Sequence[int], member: Indices, starts: Indices, ends: Indices) -> Indices:
    """How many of the wanted members, from the first on, each window holds in order."""
    latest_start = np.arange(len(member))
    count = np.zeros(len(starts), np.int64)
    for each in wanted:
        latest_start = np.maximum.accumulate(np.where(member == each, latest_start, -1))
        count += latest_start[ends] >= starts
    return count


def _present_in_order(correlation: Correlation, member: Indices, starts: Indices, ends: Indices) -> NDArray[np.bool_]:
    """Whether the members that a window holds, whichever they are, occur in the listed order."""
    present = np.stack([_in_windows(member == each, starts, ends) > 0 for each in range(len(correlation.members))], 1)
    ordered = np.zeros(len(starts), np.bool_)
    for combination in np.unique(present, axis=0):
        alike, wanted = (present == combination).all(axis=1), np.flatnonzero(combination).tolist()
        ordered[alike] = _ordered_members(wanted, member, starts[alike], ends[alike]) == len(wanted)
    return ordered


def _formula_holds(formula: Condition, member: Indices, starts: Indices, ends: Indices) -> NDArray[np.bool_]:
    if isinstance(formula, Not):
        return ~_formula_holds(formula.part, member, starts, ends)
    if isinstance(formula, Join):
        parts = (_formula_holds(part, member, starts, ends) for part in formula.parts)
        return reduce(operator.and_ if formula.every else operator.or_, parts)
    return _in_windows(member == formula.values[0], starts, ends) > 0


def _evidence(
    correlation: Correlation, members: Sequence[Hits | None], stream: _Stream, covered: Indices
) -> tuple[Events, Indices]:
    """The events in matching windows; for a member that is itself a correlation, the evidence of its groups."""
    place, group = stream.place[covered], stream.group[covered]
    if all(hits is None or hits.peaks is None for hits in members):
        return stream.events.take(place), group
    parts, groups = [], []
    for member, hits, end in zip(correlation.members, members, stream.member_ends, strict=True):
        if hits is None:
            continue
        start = end - len(hits.moments)
        own = (place >= start) & (place < end)
        rows, outer = place[own] - start, group[own]
        if hits.peaks is not None:
            links = pl.DataFrame({"inner": hits.moment_group[rows], "outer": outer}).unique(maintain_order=True)
            beneath = pl.DataFrame({"inner": hits.group, "row": np.arange(len(hits.group))})
            joined = beneath.join(links, on="inner", maintain_order="left_right")
            rows, outer = joined["row"].to_numpy(), joined["outer"].to_numpy()
        parts.append(hits.evidence.take(rows).with_aliases(member.aliases))
        groups.append(outer)
    return Events.chain(parts), np.concatenate(groups)
