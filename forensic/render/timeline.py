"""A node's evidence in order of time, for a terminal."""

from collections.abc import Container, Iterator
from datetime import tzinfo

from rich.console import RenderableType
from rich.text import Text

from forensic.render.grid import GAP, Grid
from forensic.render.phrases import counted, extent, frame_places, peers
from forensic.triage.report import CaptureSummary, Evidence, Node, counts_against

_MOST_FRAMES = 3


def timeline(node: Node, capture: CaptureSummary, zone: tzinfo, told: Container[int] = ()) -> Iterator[RenderableType]:
    """`told` holds the `id` of each finding that stands in full further up; a line is enough for those."""
    days = {time.astimezone(zone).date() for time in (capture.start, capture.end) if time}
    form = "%H:%M:%S" if len(days) == 1 else "%m-%d %H:%M:%S" if len({day.year for day in days}) == 1 else "%F %T"
    for repeats in folded(node.evidence):
        lead = strongest(repeats)
        began = f"{repeats[0].finding.start.astimezone(zone):{form}}"
        is_told = id(lead.finding) in told
        lines = [_heading(lead).append(" (see above)", "dim")] if is_told else [_heading(lead), *_body(lead, capture)]
        if len(repeats) > 1:
            ended = f"{max(each.finding.end for each in repeats).astimezone(zone):{form}}"
            lines.append(Text(f"{_others(lead, repeats)}, until {ended}", "dim"))
        yield Grid([len(began)], [[[Text(began)], lines]])
        if lead.finding.filter and not is_told:
            # Left for the terminal to wrap, so that it can be copied whole.
            yield Text(" " * (len(began) + GAP) + lead.finding.filter, "cyan", no_wrap=True, overflow="ignore")


def folded(evidence: tuple[Evidence, ...]) -> list[list[Evidence]]:
    """Findings of one rule in one role are told once, where the first stands."""
    repeats: dict[tuple[object, ...], list[Evidence]] = {}
    for each in evidence:
        repeats.setdefault((each.role, each.finding.behaviour, each.finding.rule), []).append(each)
    return list(repeats.values())


def strongest(repeats: list[Evidence]) -> Evidence:
    return max(repeats, key=lambda evidence: evidence.finding.strength)


def _heading(lead: Evidence) -> Text:
    finding = lead.finding
    style = ("bold red" if finding.strength >= 0.8 else "yellow") if counts_against(lead) else "blue"
    techniques = f" [{', '.join(finding.attack)}]" if finding.attack else ""
    return Text.assemble((finding.behaviour, style), f" {peers(lead)}".rstrip(), (techniques, "dim"))


def _body(lead: Evidence, capture: CaptureSummary) -> list[Text]:
    finding = lead.finding
    details = [extent(finding)]
    if finding.frames:
        places = frame_places(finding.frames[:_MOST_FRAMES], capture)
        details.append(f"frame{'s' * (len(finding.frames) > 1)} {places}{'...' * (len(finding.frames) > _MOST_FRAMES)}")
    if not finding.rule:
        details.append("model" if finding.engine == "anomaly" else "indicator")
    else:
        credit = f" by {finding.rule.author}" if finding.rule.author not in (None, "sshids") else ""
        details.append(f"rule {finding.rule.name}{credit}")
    return [Text(finding.summary), Text("; ".join(details), "dim")]


def _others(lead: Evidence, repeats: list[Evidence]) -> str:
    events = sum(each.finding.events for each in repeats) - lead.finding.events
    return f"and {len(repeats) - 1:,} more like it ({counted(events, 'event')})"
