"""Words that the formats for people share."""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta, tzinfo
from itertools import groupby
from pathlib import PurePath

from forensic.findings import Finding
from forensic.phrasing import counted, lasting, some
from forensic.triage.report import Analysis, CaptureSummary, Evidence, Node, Report, counts_against


def score_text(score: float) -> str:
    """Rounded down, so that a score shown at the threshold is flagged."""
    return f"{int(score * 100 + 1e-6) / 100:.2f}"


def period(capture: CaptureSummary, zone: tzinfo) -> str:
    if not (capture.start and capture.end):
        return ""
    start, end = capture.start.astimezone(zone), capture.end.astimezone(zone)
    until = f"{end:%H:%M:%S}" if start.date() == end.date() else f"{end:%Y-%m-%d %H:%M:%S}"
    changed = "" if start.tzname() == end.tzname() else f" {start:%Z}"
    return f"{start:%Y-%m-%d %H:%M:%S}{changed} to {until} {end:%Z}"


def extent(finding: Finding) -> str:
    span = finding.end - finding.start
    return counted(finding.events, "event") + (f" in {lasting(span.total_seconds())}" if span > timedelta() else "")


def shortened(text: str) -> str:
    """For a narrow column: long names and URIs lose their middle."""
    return re.sub(r"(\S{14})\S{7,}(\S{22})", r"\1...\2", text)


def verdict(report: Report) -> str:
    flagged = report.flagged
    if flagged:
        role = "" if any(each.role == "actor" for each in flagged[0].evidence) else ", which was attacked"
        return f"{counted(len(flagged), 'node')} flagged. Look first at {known_as(flagged[0])}{role}."
    weak = f" {counted(len(report.nodes), 'node')} listed with weaker signs." if report.nodes else ""
    return f"No node flagged.{weak}{' Mind the notes on what could not be judged.' if report.capture.notes else ''}"


def left_out(report: Report, listed: Iterable[Node]) -> str:
    """A sentence on the nodes that are not listed, if there are any."""
    shown = {node.id for node in listed}
    if not (left := [node for node in report.nodes if node.id not in shown]):
        return ""
    flagged = sum(node.flagged for node in left)
    more = counted(len(left), "more node") + (f", {flagged:,} of them flagged" if flagged else "")
    return f"Not listed: {more}; --top {len(report.nodes)} lists all."


def credit(authors: Iterable[str | None]) -> str:
    """Sigma's Detection Rule License asks for it wherever matches are shown."""
    others = [author for author in dict.fromkeys(authors) if author and author != "sshids"]
    return f"Includes matches of rules by {'; '.join(others)}." if others else ""


def authors_of(nodes: Iterable[Node]) -> Iterator[str | None]:
    return (each.finding.rule.author for node in nodes for each in node.evidence if each.finding.rule)


def known_as(node: Node) -> str:
    return f"{node.id} ({node.name})" if node.name else node.id


def reason(node: Node) -> str:
    """One line: the strongest finding, and the other kinds of behaviour."""
    if not node.evidence:
        return "No finding"
    lead, *rest = node.leading
    if not counts_against(lead):
        return f"Target of {', '.join(dict.fromkeys(each.finding.behaviour for each in node.leading))}"
    others = dict.fromkeys(each.finding.behaviour for each in rest if counts_against(each))
    others.pop(lead.finding.behaviour, None)
    return lead.finding.summary + (f"; also {', '.join(others)}" if others else "")


def peers(evidence: Evidence) -> str:
    return (_from if evidence.role == "target" else _to)(evidence.finding)


def parties(finding: Finding) -> str:
    return f"{_from(finding)} {_to(finding)}".rstrip()


def _from(finding: Finding) -> str:
    return f"from {finding.actor or 'spoofed or many sources'}"


def _to(finding: Finding) -> str:
    return f"to {some(finding.targets, total=finding.target_count)}" if finding.targets else ""


def frame_places(frames: Iterable[int], capture: CaptureSummary) -> str:
    if len(capture.files) < 2:
        return ", ".join(map(str, frames))
    places = groupby(map(capture.place_of, frames), key=lambda place: place[0])
    return "; ".join(
        f"{', '.join(str(frame) for _, frame in found)} in {PurePath(file).name}" for file, found in places
    )


def how_judged(analysis: Analysis) -> str:
    parts = []
    if analysis.engine != "anomaly":
        parts.append(f"{counted(analysis.rules, 'rule')} matched {counted(analysis.matched_events, 'event')}")
    if analysis.engine != "misuse":
        windows = counted(analysis.scored_windows + analysis.explained_windows, "node window")
        parts.append(f"the model scored {analysis.scored_windows:,} of {windows}")
    if analysis.allowed_findings:
        parts.append(f"the allow-list hid {counted(analysis.allowed_findings, 'finding')}")
    if analysis.settings:
        parts.append(f"settings from {analysis.settings}")
    return "; ".join(parts)
