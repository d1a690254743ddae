"""The counting rules that a node came nearest to meeting."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.misuse.engine import Run, report_of
from forensic.misuse.rules import Rule, RuleSet, UnsupportedError

_COUNTS = ("event_count", "value_count", "value_sum")
_LEAST_SHARE = 0.25


@dataclass(frozen=True)
class NearMiss:
    rule: str
    title: str
    measure: str
    reached: float  # in its busiest window
    needed: float
    seconds: int  # the window's length


def near_misses(addresses: Collection[str], rules: RuleSet, facts: Facts) -> list[NearMiss]:
    """The nearest first."""
    run = Run(rules, facts)
    misses = [miss for rule in rules.rules if (miss := _nearest(rule, addresses, run))]
    return sorted(misses, key=lambda miss: (-miss.reached / miss.needed, miss.rule))


def _nearest(rule: Rule, addresses: Collection[str], run: Run) -> NearMiss | None:
    count = rule.correlation
    if not (count and count.type in _COUNTS and count.more_events_only_help and run.can_run(rule)):
        return None
    # One event is no sign of being on the way to several.
    least = max(2, _LEAST_SHARE * count.threshold)
    try:
        hits = run.hits(replace(rule, correlation=replace(count, bounds=(("ge", least),))))
    except UnsupportedError:
        return None  # the scan's notes name such a rule
    if hits is None or hits.peaks is None:
        return None
    own = hits.evidence.values(report_of(rule).owner).cast(pl.String).is_in(list(addresses)).fill_null(False)
    reached = float(hits.peaks[hits.group[own.to_numpy()]].max(initial=0))
    needed = count.threshold + (("gt", count.threshold) in count.bounds)
    if not 0 < reached < needed:
        return None
    measure = {"event_count": "events", "value_count": f"distinct {count.field}"}.get(count.type, str(count.field))
    return NearMiss(rule.name, rule.credit.title, measure, reached, needed, count.seconds)
