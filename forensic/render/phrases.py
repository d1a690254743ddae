"""Words that the formats for people share."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby
from pathlib import PurePath

from forensic.triage.report import Analysis, CaptureSummary, Evidence, Node, Report, counts_against


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def lasting(span: timedelta) -> str:
    seconds = span.total_seconds()
    for size, unit in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def some(items: Sequence[str], total: int, most: int = 3) -> str:
    shown = items[:most]
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def verdict(report: Report) -> str:
    flagged = report.flagged
    if flagged:
        return f"{counted(len(flagged), 'node')} flagged. Look first at {known_as(flagged[0])}."
    weak = f" {counted(len(report.nodes), 'node')} listed with weaker signs." if report.nodes else ""
    return f"No node flagged.{weak}{' Mind the notes on what could not be judged.' if report.capture.notes else ''}"


def known_as(node: Node) -> str:
    return f"{node.id} ({node.name})" if node.name else node.id


def reason(node: Node) -> str:
    """One line: the strongest finding, and the other kinds of behaviour."""
    lead, *rest = node.leading
    if not counts_against(lead):
        return f"Target of {', '.join(dict.fromkeys(each.finding.behaviour for each in node.leading))}"
    others = dict.fromkeys(each.finding.behaviour for each in rest if counts_against(each))
    others.pop(lead.finding.behaviour, None)
    return lead.finding.summary + (f"; also {', '.join(others)}" if others else "")


def peers(evidence: Evidence) -> str:
    finding = evidence.finding
    if evidence.role == "target":
        return f"from {finding.actor or 'spoofed or many sources'}"
    return f"to {some(finding.targets, finding.target_count)}" if finding.targets else ""


def frame_places(frames: Iterable[int], capture: CaptureSummary) -> str:
    places = groupby(map(capture.place_of, frames), key=lambda place: place[0])
    return "; ".join(
        ", ".join(str(frame) for _, frame in found) + (f" in {PurePath(file).name}" if len(capture.files) > 1 else "")
        for file, found in places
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
