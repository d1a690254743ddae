"""A node's evidence in order of time, for a terminal."""

from collections.abc import Iterator
from datetime import tzinfo

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from forensic.render.phrases import counted, extent, frame_places, peers
from forensic.triage.report import CaptureSummary, Evidence, Node, counts_against

_MOST_FRAMES = 6


def timeline(node: Node, capture: CaptureSummary, zone: tzinfo) -> Iterator[RenderableType]:
    days = {time.astimezone(zone).date() for time in (capture.start, capture.end) if time}
    form = "%H:%M:%S" if len(days) == 1 else "%m-%d %H:%M:%S" if len({day.year for day in days}) == 1 else "%F %T"
    for repeats in folded(node.evidence):
        lead = max(repeats, key=lambda evidence: evidence.finding.strength)
        began = f"{repeats[0].finding.start.astimezone(zone):{form}}"
        entry = Table.grid(padding=(0, 2))
        entry.add_column(no_wrap=True)
        entry.add_column(overflow="fold")
        entry.add_row(Text(began), Text("\n").join(_lines(lead, repeats, capture)))
        yield entry
        if lead.finding.filter:
            # Left for the terminal to wrap, so that it can be copied whole.
            yield Text(f"{' ' * len(began)}  {lead.finding.filter}", "dim cyan", no_wrap=True)


def folded(evidence: tuple[Evidence, ...]) -> list[list[Evidence]]:
    """Findings of one rule in one role are told once, where the first stands."""
    repeats: dict[tuple[object, ...], list[Evidence]] = {}
    for each in evidence:
        repeats.setdefault((each.role, each.finding.behaviour, each.finding.rule), []).append(each)
    return list(repeats.values())


def _lines(lead: Evidence, repeats: list[Evidence], capture: CaptureSummary) -> Iterator[Text]:
    finding = lead.finding
    is_own = counts_against(lead)
    heading = Text(finding.behaviour, ("bold red" if finding.strength >= 0.8 else "yellow") if is_own else "dim")
    yield Text.assemble(heading, " ", peers(lead), ("  " + " ".join(finding.attack), "dim"))
    yield Text(finding.summary, "" if is_own else "dim")
    details = [extent(finding)]
    if finding.frames:
        places = frame_places(finding.frames[:_MOST_FRAMES], capture)
        details.append(f"frame{'s' if len(finding.frames) > 1 else ''} {places}")
    if not finding.rule:
        details.append("model" if finding.engine == "anomaly" else "indicator")
    else:
        credit = f" by {finding.rule.author}" if finding.rule.author not in (None, "sshids") else ""
        details.append(f"rule {finding.rule.name}{credit}")
    if len(repeats) > 1:
        events = sum(each.finding.events for each in repeats) - finding.events
        details.append(f"{len(repeats) - 1:,} more like it ({counted(events, 'event')})")
    yield Text("; ".join(details), "dim")
