"""Findings to ranked nodes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count, repeat

from forensic.behaviour.activity import activity_of
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.behaviour.names import names_of
from forensic.findings import Finding
from forensic.triage.printable import printable
from forensic.triage.report import ACTIVITY_PERIODS, Evidence, Node
from forensic.triage.scoring import exposure, suspicion

_MOST_WITH_ACTIVITY = 100
_LONGEST_NAME = 80
_EVERYONE = {"ff:ff:ff:ff:ff:ff": ["the whole segment"]}  # the target of a flood that has no single victim

_Standing = tuple[bool, float, tuple[str, ...], list[Evidence]]  # flagged, score, addresses, evidence


def rank(findings: Iterable[Finding], facts: Facts, machines: Machines, threshold: float) -> tuple[Node, ...]:
    """Every node that has a finding, flagged ones first."""
    standings = []
    for addresses, evidence in _evidence_by_machine(findings, machines).items():
        suspected = round(suspicion(evidence), 4)
        flagged = suspected >= threshold and suspected > 0
        standings.append((flagged, max(suspected, round(exposure(evidence), 4)), addresses, evidence))
    standings.sort(key=lambda standing: (not standing[0], -standing[1], standing[2]))
    return _nodes(standings, facts, count(1))


def unranked(machines: Iterable[tuple[str, ...]], facts: Facts, place: int) -> tuple[Node, ...]:
    """Nodes without a finding, which share a place."""
    return _nodes([(False, 0.0, addresses, []) for addresses in machines], facts, repeat(place))


def _nodes(standings: Sequence[_Standing], facts: Facts, places: Iterable[int]) -> tuple[Node, ...]:
    everyone = [addresses for _, _, addresses, _ in standings]
    names = names_of(_all(everyone), facts) | _EVERYONE
    activity = activity_of(_all(everyone[:_MOST_WITH_ACTIVITY]), facts, ACTIVITY_PERIODS)
    return tuple(
        Node(
            rank=place,
            addresses=addresses,
            name=next((_cut(printable(names[each][0])) for each in addresses[::-1] if each in names), None),
            score=score,
            flagged=flagged,
            evidence=tuple(sorted(evidence, key=_in_order)),
            activity=tuple(map(sum, zip(*(activity[each] for each in addresses if each in activity), strict=True))),
        )
        for place, (flagged, score, addresses, evidence) in zip(places, standings, strict=False)
    )


def _evidence_by_machine(findings: Iterable[Finding], machines: Machines) -> dict[tuple[str, ...], list[Evidence]]:
    evidence = defaultdict(list)
    for finding in map(_made_printable, findings):
        actor = machines.of(finding.actor) if finding.actor else None
        if actor:
            evidence[actor].append(Evidence("actor", finding))
        for target in dict.fromkeys(map(machines.of, finding.targets)):
            if target != actor:
                evidence[target].append(Evidence("target", finding))
    return evidence


def _made_printable(finding: Finding) -> Finding:
    """Addresses too, since a log or a saved case can hold any text in their place."""
    rule = finding.rule
    texts = [finding.summary, finding.behaviour, finding.actor or "", *finding.targets]
    if "".join([*texts, *((rule.id, rule.name, rule.title, rule.author or "") if rule else ())]).isprintable():
        return finding
    if rule:
        rule = replace(rule, id=printable(rule.id), name=printable(rule.name), title=printable(rule.title))
        rule = replace(rule, author=rule.author and printable(rule.author))
    summary, behaviour, actor, *targets = map(printable, texts)
    return replace(
        finding, summary=summary, behaviour=behaviour, actor=actor or None, targets=tuple(targets), rule=rule
    )


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 3]}..."


def _all(machines: Sequence[tuple[str, ...]]) -> list[str]:
    return [address for addresses in machines for address in addresses]


def _in_order(evidence: Evidence) -> tuple[object, ...]:
    finding = evidence.finding
    return finding.start, -finding.strength, finding.behaviour, finding.summary, finding.actor or "", finding.frames
