"""A node's score from its evidence."""

from collections import defaultdict
from collections.abc import Iterable

from forensic.triage.report import Evidence, counts_against

_MOST_FROM_REPEATS = 0.1  # of the way from a kind's strongest finding to 1
_EACH_FURTHER_KIND = 0.8  # weighs this much of the kind before it
_VICTIM_SHARE = 0.4


def suspicion(evidence: Iterable[Evidence]) -> float:
    """Led by the strongest finding. Repeats add less and less; other kinds of behaviour add more.

    The model sees the same traffic as the rules, so its findings are no second witness, and stand alone.
    """
    by_behaviour, strongest_anomaly = defaultdict(list), 0.0
    for each in filter(counts_against, evidence):
        if each.finding.engine == "anomaly":
            strongest_anomaly = max(strongest_anomaly, each.finding.strength)
        else:
            by_behaviour[each.finding.behaviour].append(each.finding.strength)
    doubt, weight = 1.0, 1.0
    for strength in sorted(map(_with_repeats, by_behaviour.values()), reverse=True):
        doubt *= 1 - weight * strength
        weight *= _EACH_FURTHER_KIND
    return max(1 - doubt, strongest_anomaly)


def exposure(evidence: Iterable[Evidence]) -> float:
    """What a victim scores: always less than its attacker."""
    return _VICTIM_SHARE * max((each.finding.strength for each in evidence if each.role == "target"), default=0)


def _with_repeats(strengths: list[float]) -> float:
    strongest = max(strengths)
    return strongest + (1 - strongest) * strongest * _MOST_FROM_REPEATS * (1 - 1 / len(strengths))
