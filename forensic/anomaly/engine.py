"""Score the windows that no signature has explained, and say what drove each high score."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np

from forensic.anomaly.calibration import THRESHOLD
from forensic.anomaly.evidence import finding_on
from forensic.anomaly.experts import Expert, Observed
from forensic.anomaly.plain import Floats
from forensic.anomaly.window_model import WindowModel
from forensic.anomaly.wording import worded
from forensic.behaviour.identity import Machines
from forensic.behaviour.windows.features import Feature, How, rows_behind
from forensic.behaviour.windows.gathering import Spell, Windows
from forensic.behaviour.windows.peers import peers_of
from forensic.behaviour.windows.rows import PERIOD, Mask, Rows
from forensic.findings import Finding
from forensic.tables.grouping import Indices

WORTH_A_GLANCE = 0.6
_MOST_FINDINGS = 100
_MOST_WINDOWS_OF_EVIDENCE = 12
_MOST_REASONS = 3
_LEAST_SHARE_OF_LEADER = 0.3
_SHARE_KEPT_ABOVE_THRESHOLD = 0.5  # so that the model's surest guess ranks below a signature's surest proof

Quieting = Callable[[Windows], Mask]
"""Which of the windows' values are usual at the site."""


@dataclass
class Scoring:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    scored_windows: int = 0
    explained_windows: int = 0
    quieted_nodes: int = 0


def spells_of(findings: Iterable[Finding], machines: Machines, least_strength: float) -> list[Spell]:
    """When each address of a machine that these findings would flag was at it."""
    return [
        (address, finding.start, finding.end)
        for finding in findings
        if finding.strength >= least_strength
        for blamed in ((finding.actor,) if finding.actor else finding.targets)
        for address in machines.of(blamed)
    ]


def observe(windows: Windows) -> Observed:
    peers = peers_of(windows)
    return Observed(windows.values, peers.levels, np.full(len(windows), peers.count))


def score_windows(
    model: WindowModel,
    families: Iterable[Windows],
    explained: list[Spell],
    threshold: float = THRESHOLD,
    alone: bool = False,
    quieting: Quieting | None = None,
) -> Scoring:
    """A finding for each node whose best window is worth a glance."""
    scoring = Scoring()
    for windows in families:
        experts, family = model.experts_on(windows.family), windows.family
        if not experts:
            scoring.notes.append(f"The model knows nothing of {family.name} nodes, and did not score them.")
            continue
        usual, observed = model.ordinary[family.name].usual, observe(windows)
        set_aside = windows.during(explained)
        scoring.explained_windows += int(set_aside.sum())
        scoring.scored_windows += int((~set_aside).sum())
        least = min(threshold, WORTH_A_GLANCE)
        scores = np.array([expert.scores(observed, windows.node, alone, set_aside) for expert in experts])
        scores[:, set_aside] = -1
        leads = _leads(windows, scores.max(axis=0), least)
        if quieting and leads:
            observed = replace(observed, values=np.where(quieting(windows), 0, observed.values))
            scores = np.minimum(scores, [expert.scores(observed, windows.node, alone, set_aside) for expert in experts])
            before, leads = leads, _leads(windows, scores.max(axis=0), least)
            scoring.quieted_nodes += len(before) - len(leads)
        if len(leads) > _MOST_FINDINGS:
            scoring.notes.append(f"The model has {len(leads) - _MOST_FINDINGS:,} more findings than those shown.")
        scoring.findings += _findings(_Scored(windows, observed, usual), experts, scores, leads[:_MOST_FINDINGS])
    return scoring


def _leads(windows: Windows, scores: Floats, least: float) -> list[Indices]:
    """Each node's windows that reach the least score. Nodes and windows are in order of score."""
    high = np.flatnonzero(scores >= least)
    by_node: dict[int, list[int]] = {}
    for window in high[np.argsort(-scores[high], kind="stable")].tolist():
        by_node.setdefault(windows.node[window], []).append(window)
    return [np.array(each) for each in by_node.values()]


@dataclass(frozen=True)
class _Scored:
    windows: Windows
    observed: Observed
    usual: Floats


def _findings(scored: _Scored, experts: list[Expert], scores: Floats, leads: list[Indices]) -> Iterator[Finding]:
    best = np.array([lead[0] for lead in leads], np.int64)
    # Of the experts that flag a window, the one that was added last has the best name for it.
    speakers = np.where(scores[:, best] >= THRESHOLD, np.arange(1, len(experts) + 1)[:, None], scores[:, best]).argmax(
        0
    )
    contributions = np.zeros((len(best), len(scored.usual)))
    for speaker in set(speakers.tolist()):
        own = speakers == speaker
        contributions[own] = experts[speaker].judge.contributions(scored.observed.take(best[own]))
    contributions *= scored.observed.values[best] > 0
    rows_of = cache(lambda table: scored.windows.rows_of(table, scored.windows.node[best]))
    for lead, speaker, shares in zip(leads, speakers, contributions, strict=True):
        leading = np.argsort(-shares, kind="stable")[:_MOST_REASONS]
        reasons = leading[(shares[leading] > 0) & (shares[leading] >= _LEAST_SHARE_OF_LEADER * shares.max())]
        score = float(scores[:, lead[0]].max())
        strength = min(score, THRESHOLD + _SHARE_KEPT_ABOVE_THRESHOLD * (score - THRESHOLD))
        if len(reasons):
            yield _finding(scored, rows_of, lead, reasons.tolist(), experts[speaker].behaviour, strength)


def _finding(
    scored: _Scored, rows_of: Callable[[str], Rows], lead: Indices, reasons: list[int], behaviour: str, strength: float
) -> Finding:
    windows, family = scored.windows, scored.windows.family
    features = [family.features[reason] for reason in reasons]
    # An entropy or a divergence is of all the rows, and points at none.
    pointer = min(features, key=lambda feature: feature.how in (How.ENTROPY, How.DIVERGENCE))
    source = family.source_of(pointer)
    rows = rows_of(source.table)
    behind = [rows_behind(pointer, rows, rows.in_window(w)) for w in lead[:_MOST_WINDOWS_OF_EVIDENCE]]
    words = "; ".join(
        _in_words(scored, lead[0], reason, feature) for reason, feature in zip(reasons, features, strict=True)
    )
    again = f" (and {len(lead) - 1:,} more like it)" if len(lead) > 1 else ""
    summary = f"In {PERIOD.seconds // 60} minutes: {words}{again}"
    address, chosen = windows.addresses[int(windows.node[lead[0]])], np.concatenate(behind)
    finding = finding_on(rows, chosen, address, source.peer, behaviour, summary, strength)
    if source.is_victim:
        return replace(
            finding, actor=None, targets=(address,), target_count=1, events=int(rows["packets"][chosen].sum())
        )
    return finding


def _in_words(scored: _Scored, window: int, column: int, feature: Feature) -> str:
    observed = scored.observed
    value, peers = observed.values[window, column], observed.peer_levels[window, column]
    against = f"peers: {_number(peers)}" if observed.peers[window] else f"usual: up to {_number(scored.usual[column])}"
    return f"{worded(feature.phrase, _number(value))} ({against})"


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}".removesuffix(".0")
