"""A node's evidence in order of time, for a terminal."""

from collections.abc import Container, Iterator
from datetime import tzinfo

from rich.console import RenderableType
from rich.text import Text

from forensic.findings import RuleCredit
from forensic.phrasing import counted
from forensic.render.grid import GAP, Grid
from forensic.render.phrases import extent, frame_places, peers
from forensic.triage.report import CaptureSummary, Evidence, Node, counts_against

_MOST_FRAMES = 3


def timeline(node: Node, capture: CaptureSummary, zone: tzinfo, told: Container[int] = ()) -> Iterator[RenderableType]:
    """`told` holds the `id` of each finding that stands in full further up; a line is enough for those."""
    days = {time.astimezone(zone).date() for time in (capture.start, capture.end) if time}
    form = "%H:%M:%S" if len(days) == 1 else "%m-%d %H:%M:%S" if len({day.year for day in days}) == 1 else "%F %T"
    for repeats, agreeing in _agreeing(folded(node.evidence)):
        lead = strongest(repeats)
        began = f"{repeats[0].finding.start.astimezone(zone):{form}}"
        is_told = id(lead.finding) in told
        lines = [_heading(lead).append(" (see above)", "dim")] if is_told else [_heading(lead), *_body(lead, capture)]
        if agreeing and not is_told:
            lines.append(Text(f"also matched by {', '.join(agreeing)}", "dim"))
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


def _agreeing(groups: list[list[Evidence]]) -> Iterator[tuple[list[Evidence], list[str]]]:
    """Rules that see one behaviour in the same packets are told once: the strongest, and the others' names."""
    alike: dict[object, list[list[Evidence]]] = {}
    for repeats in groups:
        first = repeats[0].finding
        can_agree = first.rule and all(each.finding.filter for each in repeats)
        packets = (repeats[0].role, first.behaviour, *(each.finding.filter for each in repeats))
        alike.setdefault(packets if can_agree else id(repeats), []).append(repeats)
    for same in alike.values():
        lead, *others = sorted(same, key=lambda repeats: -strongest(repeats).finding.strength)
        yield lead, [_credit(rule) for repeats in others if (rule := repeats[0].finding.rule)]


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
    details.append(f"rule {_credit(finding.rule)}" if finding.rule else "model")
    return [Text(finding.summary), Text("; ".join(details), "dim")]


def _credit(rule: RuleCredit) -> str:
    return rule.name if rule.author in (None, "sshids") else f"{rule.name} by {rule.author}"


def _others(lead: Evidence, repeats: list[Evidence]) -> str:
    events = sum(each.finding.events for each in repeats) - lead.finding.events
    return f"and {len(repeats) - 1:,} more like it ({counted(events, 'event')})"
