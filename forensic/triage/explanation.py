"""The document that tells one node's whole story."""

from collections.abc import Sequence
from dataclasses import dataclass

from forensic.anomaly.best_window import BestWindow
from forensic.behaviour.profile import Profile
from forensic.findings import RuleCredit
from forensic.misuse.near_misses import NearMiss
from forensic.triage.report import Evidence, Node, Report, counts_against
from forensic.triage.scoring import suspicion


@dataclass(frozen=True)
class Sign:
    """One kind of behaviour, and what it adds to a node's score."""

    behaviour: str
    findings: int
    alone: float  # the score with this kind and no other
    running: float  # the score with this kind and the stronger ones


@dataclass(frozen=True)
class RuleAccount:
    credit: RuleCredit
    description: str | None
    false_positives: tuple[str, ...]


@dataclass(frozen=True)
class Explanation:
    """Text in the profile and the rules is as it was written, and is made printable when it is shown."""

    report: Report
    node: Node
    profile: Profile
    signs: list[Sign]
    rules: list[RuleAccount]  # behind its findings
    allowed: tuple[Evidence, ...]  # hidden by the allow-list
    score_unallowed: float  # with those counted
    near_misses: list[NearMiss]
    best_window: BestWindow | None


def signs_of(evidence: Sequence[Evidence]) -> list[Sign]:
    """The strongest first."""
    kinds: dict[str, list[Evidence]] = {}
    for each in filter(counts_against, evidence):
        kinds.setdefault(each.finding.behaviour, []).append(each)
    signs, so_far = [], []
    for behaviour, some in sorted(kinds.items(), key=lambda kind: -suspicion(kind[1])):
        so_far += some
        signs.append(Sign(behaviour, len(some), round(suspicion(some), 4), round(suspicion(so_far), 4)))
    return signs
