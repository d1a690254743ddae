"""From what a rule matched to findings: who did it, to whom, how sure, and where to look."""

import re
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.behaviour.catalogue import SCHEMAS
from forensic.findings import MOST_DOMAINS, MOST_FRAMES, MOST_TARGETS, Finding, Judgement, RuleCredit
from forensic.misuse.correlation import Hits
from forensic.misuse.display_filters import display_filters
from forensic.misuse.evidence import Evidence
from forensic.misuse.logsources import Origin
from forensic.misuse.rules import STRENGTHS, Presentation
from forensic.misuse.summaries import summarise
from forensic.tables.codes import NULL
from forensic.tables.columns import Kind
from forensic.tables.grouping import Indices, number_pairs
from forensic.tables.times import time_of

MOST_FINDINGS = 200  # for one rule
_FEW_GROUPS = 3  # an actor with more has them told as one finding

_SENDERS = ("sender", "id.orig_h", "src_mac", "mac")
_RECEIVERS = ("receiver", "id.resp_h", "target_ip", "server_addr")
# In these derived tables a row sums up many events, and this column counts them.
_EVENT_COUNTS = {
    "barrage": "packets",
    "beacon": "beats",
    "channel": "connections",
    "dns_domain": "queries",
    "mesh_control": "messages",
    "mesh_source": "packets",
    "relay_loss": "dropped",
    "station_burst": "stations",
}
_NAMES = ("query", "host", "server_name", "domain")


@dataclass(frozen=True)
class Report:
    """How to tell what one rule, or one kind of indicator, matched."""

    credit: RuleCredit
    presentation: Presentation
    template: str
    attack: tuple[str, ...] = ()
    threshold: float = 0  # what a correlation's value is measured against

    def actor(self, origin: Origin) -> tuple[str, ...]:
        if self.presentation.actor == ():
            return ()
        addresses = tuple(column.name for column in SCHEMAS[origin.table].columns if column.kind is Kind.ADDRESS)
        return _held(origin, self.presentation.actor or ()) or _held(origin, _SENDERS) or addresses[:1]

    def target(self, origin: Origin) -> tuple[str, ...]:
        if self.presentation.target is not None:
            return self.presentation.target
        answers = any(origin.column(name) in (*_RECEIVERS, "answered_by") for name in self.actor(origin)[:1])
        return _held(origin, _SENDERS if answers else _RECEIVERS)

    def owner(self, origin: Origin) -> tuple[str, ...]:
        return self.actor(origin) or self.target(origin)


@dataclass(frozen=True)
class _Shares:
    """Which finding each event belongs to, or -1; strongest first."""

    finding: Indices
    leading: NDArray[np.bool_]  # the event is in its finding's strongest group, which the summary describes
    values: list[float]
    strengths: list[float]
    groups: list[int]
    left_out: int


def findings_of(report: Report, hits: Hits) -> Judgement:
    name, notes = report.credit.name, []
    events, group = hits.evidence, hits.group
    owners = events.codes(report.owner)
    if (nameless := owners == NULL).any():
        notes.append(f"Rule {name} matched {np.count_nonzero(nameless):,} rows that name no node to report.")
        events, group, owners = events.take(~nameless), group[~nameless], owners[~nameless]
        if not len(events):
            return Judgement([], notes)
    shares = _share_out(report, group, owners, hits.peaks)
    if shares.left_out:
        notes.append(f"Rule {name} has {shares.left_out:,} more findings than the {MOST_FINDINGS} strongest shown.")
    kept = shares.finding >= 0
    evidence = leading = Evidence(events.take(kept), shares.finding[kept])
    if max(shares.groups) > 1:
        leading = Evidence(events.take(shares.leading), shares.finding[shares.leading])
    summaries = summarise(report.template, leading, shares.values)
    actors = evidence.distinct(report.actor, 1)
    targets = evidence.distinct(report.target, MOST_TARGETS)
    frames = evidence.distinct(lambda origin: _held(origin, ("frames", "frame", "first_frame"))[:1], MOST_FRAMES)
    counts = evidence.events.codes(
        lambda origin: [_EVENT_COUNTS[origin.table]] if origin.table in _EVENT_COUNTS else []
    )
    sizes = evidence.reduced(np.add, np.maximum(counts, 1))
    filters = display_filters(evidence, frames, report.owner)
    starts, ends, domains = evidence.times[evidence.starts].tolist(), evidence.end_times().tolist(), _domains(evidence)
    findings = [
        Finding(
            behaviour=report.presentation.behaviour,
            engine="misuse",
            summary=summaries[n] + (f" (and {shares.groups[n] - 1:,} more like it)" if shares.groups[n] > 1 else ""),
            strength=shares.strengths[n],
            actor=str(actors[n].first[0]) if actors[n].first else None,
            targets=tuple(map(str, targets[n].first)),
            target_count=targets[n].count,
            start=time_of(starts[n]),
            end=time_of(ends[n]),
            events=int(sizes[n]),
            frames=tuple(sorted(map(int, frames[n].first))),
            filter=filters[n],
            domains=domains[n],
            attack=report.attack,
            rule=report.credit,
            rows=evidence.rows_of(n),
        )
        for n in range(len(evidence))
    ]
    return Judgement(findings, notes)


def _held(origin: Origin, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name for name in names if origin.column(name) in SCHEMAS[origin.table].by_name)


def _share_out(report: Report, group: Indices, owners: Indices, peaks: NDArray[np.float64] | None) -> _Shares:
    # A unit is one owner's part of one group.
    unit, firsts = number_pairs(group, owners)
    sizes = np.bincount(unit)
    values = sizes.astype(np.float64) if peaks is None else peaks[group[firsts]]
    owner, _ = number_pairs(None, owners[firsts])
    merged = np.bincount(owner)[owner] > _FEW_GROUPS
    finding, _ = number_pairs(owner, np.where(merged, -1, np.arange(len(owner))))
    groups = np.bincount(finding)
    by_value = np.lexsort((-sizes, -values))
    _, leaders = number_pairs(None, finding[by_value])
    leaders = by_value[leaders]
    margins = values[leaders] / report.threshold if report.threshold > 0 else sizes[leaders]
    doublings = np.log2(np.maximum(margins, 1) * groups[finding[leaders]])
    best = np.argsort(-doublings, kind="stable")[:MOST_FINDINGS]
    leaders, doublings = leaders[best], doublings[best]
    rank = np.full(len(groups), -1)
    rank[finding[leaders]] = np.arange(len(leaders))
    leads = np.zeros(len(finding), np.bool_)
    leads[leaders] = True
    least, limit = STRENGTHS[report.credit.level]
    strengths = np.round(least + (limit - least) * doublings / (doublings + 4), 4)
    return _Shares(
        rank[finding][unit],
        leads[unit],
        values[leaders].tolist(),
        strengths.tolist(),
        groups[finding[leaders]].tolist(),
        len(groups) - len(leaders),
    )


def _domains(evidence: Evidence) -> list[tuple[str, ...]]:
    """Each finding's names, or where they are many, the domain that they all lie under."""

    def field(origin: Origin) -> tuple[str, ...]:
        return () if origin.table == "dhcp" else _held(origin, _NAMES)[:1]

    domains = []
    for finding, names in enumerate(evidence.distinct(field, MOST_DOMAINS)):
        found = names.first
        if names.count > MOST_DOMAINS:
            parent = _parent(found)
            start = evidence.starts[finding]
            if parent:
                every = evidence.events.take(np.arange(start, start + evidence.sizes[finding])).values(field)
                every = every.cast(pl.String).drop_nulls()
                parent = _parent([parent, *every.filter(~every.str.ends_with(f".{parent}")).unique()])
            found = [parent] if parent else []
        domains.append(tuple(sorted({_bare(name) for name in found} - {""})))
    return domains


def _parent(names: list[str]) -> str:
    levels = zip(*(reversed(_bare(name).split(".")) for name in names), strict=False)
    labels = [level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels)]
    return ".".join(labels[::-1]) if len(labels) > 1 else ""


def _bare(name: object) -> str:
    return re.sub(r"\.?(:\d+)?$", "", str(name).lower(), count=1)
