"""One node's story, for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo

from rich.console import RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.text import Text

from forensic.anomaly.engine import WORTH_A_GLANCE
from forensic.anomaly.wording import worded
from forensic.behaviour.profile import Profile, Service
from forensic.phrasing import counted, lasting, some
from forensic.render.listing import Amount, in_bytes, labelled, listing
from forensic.render.phrases import how_judged, known_as, period, score_text
from forensic.render.timeline import folded, timeline
from forensic.triage.explanation import Explanation
from forensic.triage.printable import printable
from forensic.triage.report import Evidence

_MOST_FEATURES = 5
_LEAST_SHARE = 0.01


def explanation_parts(story: Explanation, zone: tzinfo, top: int) -> Iterator[RenderableType]:
    """Lists stop at `top` rows, and say so."""
    node, report = story.node, story.report
    yield Text(f"{known_as(node)} {standing(story)}", "bold red" if node.flagged else "bold")
    yield ""
    yield labelled(
        [
            ("Addresses", ", ".join(node.addresses)),
            ("Names", some(story.profile.names, top)),
            ("Time", period(report.capture, zone)),
            ("Judged", how_judged(report.analysis)),
        ]
    )
    yield from _section("Score", _score(story, zone, top))
    yield from _section("Findings", _findings(story, node.evidence, zone, top))
    yield from _section("Hidden by the allow-list", _findings(story, story.allowed, zone, top))
    yield from _section("Rules", _rules(story))
    yield from _section("Not judged", (Text(note, "yellow") for note in report.capture.notes))
    yield from _activity(story.profile, zone, top)


def standing(story: Explanation) -> str:
    node, report = story.node, story.report
    if not node.evidence:
        return "is not flagged, and has no finding."
    place = f"ranks {node.rank:,} of {len(report.nodes):,}"
    return f"is {'flagged' if node.flagged else 'not flagged'}: it scores {_shown(node.score)}, and {place}."


def reasons(story: Explanation) -> list[str]:
    """Why it scores as it does, a sentence each."""
    node, analysis, signs = story.node, story.report.analysis, story.signs
    said = []
    if signs:
        kinds = f"{counted(len(signs), 'kind')} of behaviour {'add up to' if len(signs) > 1 else 'gives'}"
        said.append(f"{kinds} {_shown(signs[-1].running)}; a node is flagged from {analysis.threshold:g}.")
    else:
        said.append("No finding counts against it.")
    if node.score > (signs[-1].running if signs else 0):
        said.append(f"It scores {_shown(node.score)} as the target of others, which never flags a node.")
    if story.allowed:
        hidden = counted(len(story.allowed), "finding")
        said.append(f"The allow-list hides {hidden}; without the list it would score {_shown(story.score_unallowed)}.")
    if analysis.engine == "anomaly":
        said.append("No rule was applied, because of --engine anomaly.")
    if analysis.engine == "misuse":
        said.append("The model was not applied, because of --engine misuse.")
    elif best := story.best_window:
        said.append(f"The model gives it at most {_shown(best.score)}, over {counted(best.windows, 'window')}.")
        if best.score >= WORTH_A_GLANCE and not any(each.finding.engine == "anomaly" for each in node.evidence):
            said.append("That is not counted where a rule has explained the window, or a baseline holds it usual.")
    else:
        said.append("The model has no score for it: it began nothing that the model measures.")
    return said


def _shown(score: float) -> Amount:
    return Amount(score_text(score))


def _section(title: str, parts: Iterator[RenderableType]) -> Iterator[RenderableType]:
    if body := list(parts):
        yield from ("", Rule(Text(title, "bold"), align="left", style="dim"), *body)


def _first(
    headings: Sequence[str], rows: Sequence[Sequence[object]], top: int, total: int = 0
) -> Iterator[RenderableType]:
    """`total` counts the rows that are not kept as well."""
    if rows:
        yield listing(headings, rows[:top])
    if more := max(total, len(rows)) - len(rows[:top]):
        yield Text(f"{more:,} more; --top {len(rows)} lists {'the most' if total > len(rows) else 'all'}.", "dim")


def _score(story: Explanation, zone: tzinfo, top: int) -> Iterator[RenderableType]:
    yield from map(Text, reasons(story))
    if len(story.signs) > 1:
        signs = [(sign.behaviour, sign.findings, _shown(sign.alone), _shown(sign.running)) for sign in story.signs]
        yield from ("", listing(("Behaviour", "Findings", "Alone", "With those above"), signs))
    if (best := story.best_window) and best.features:
        window = f"Its highest window, {best.start.astimezone(zone):%F %H:%M} to {best.end.astimezone(zone):%H:%M}"
        features = [
            (worded(each.phrase, _measured(each.value)), _measured(each.peers), Amount(f"{each.share:.0%}"))
            for each in best.features[:_MOST_FEATURES]
            if each.share >= _LEAST_SHARE
        ]
        yield from ("", listing((window, "Peers" * any(peers for _, peers, _ in features), "Weight"), features))
    misses = [
        (miss.rule, Amount(f"{miss.reached:,.0f} of {miss.needed:,.0f}"), f"{miss.measure} in {lasting(miss.seconds)}")
        for miss in story.near_misses
    ]
    if misses and not story.node.flagged:
        yield from ("", *_first(("Nearest rules", "Reached", ""), misses, top))


def _measured(value: float | None) -> Amount:
    return Amount("" if value is None else f"{value:,.0f}" if value >= 10 else f"{value:.2g}")


def _findings(story: Explanation, evidence: tuple[Evidence, ...], zone: tzinfo, top: int) -> Iterator[RenderableType]:
    """Each on its own, unless one rule has more than `top`."""
    groups = [
        group
        for repeats in folded(evidence)
        for group in ([repeats] if len(repeats) > top else [[each] for each in repeats])
    ]
    for group in sorted(groups, key=lambda group: group[0].finding.start):
        yield from timeline(replace(story.node, evidence=tuple(group)), story.report.capture, zone)
    if (most := max(map(len, groups), default=0)) > 1:
        yield Text(f"Repeats are folded; --top {most} lists all.", "dim")


def _rules(story: Explanation) -> Iterator[RenderableType]:
    for rule in story.rules:
        credit = rule.credit
        about = printable(f" ({credit.name}; {credit.level}{f'; by {credit.author}' if credit.author else ''})")
        yield Text.assemble(credit.title, (about, "dim"))
        innocent = f"False positives: {'; '.join(rule.false_positives)}" if rule.false_positives else None
        for line in filter(None, (rule.description, innocent)):
            yield Padding(Text(printable(line)), (0, 0, 0, 2), expand=False)


def _activity(profile: Profile, zone: tzinfo, top: int) -> Iterator[RenderableType]:
    times = [time for peer in profile.peers for time in (peer.first, peer.last) if time]
    form = "%H:%M" if len({time.astimezone(zone).date() for time in times}) == 1 else "%m-%d %H:%M"

    def between(*ends: datetime | None) -> str:
        return " to ".join(dict.fromkeys(f"{time.astimezone(zone):{form}}" for time in ends if time))

    peers = [
        (
            f"{peer.address} {peer.name or ''}".strip(),
            *(peer.outgoing, peer.incoming, in_bytes(peer.sent), in_bytes(peer.received)),
            between(peer.first, peer.last),
        )
        for peer in profile.peers
    ]
    lookups = [(lookup.name, lookup.queries, lookup.failed) for lookup in profile.lookups]
    neighbours = [(each.address, each.sent, each.received) for each in profile.neighbours]
    totals = profile.totals
    used = _services(profile.services_used, "Servers", profile.unanswered_outgoing, top, totals["services_used"])
    offered = _services(
        profile.services_offered, "Clients", profile.unanswered_incoming, top, totals["services_offered"]
    )
    headings = ("Peer", "Calls out", "In", "Sent", "Received", "When")
    yield from _section("Peers", _first(headings, peers, top, totals["peers"]))
    headings_by_radio = ("Station", "Packets sent", "Received")
    yield from _section("Radio neighbours", _first(headings_by_radio, neighbours, top, totals["neighbours"]))
    yield from _section("Services used", used)
    yield from _section("Services offered", offered)
    yield from _section("Names looked up", _first(("Name", "Queries", "Failed"), lookups, top, totals["lookups"]))


def _services(services: list[Service], peers: str, unanswered: int, top: int, total: int) -> Iterator[RenderableType]:
    rows = [
        (
            "/".join(str(part) for part in (each.port, each.transport) if part is not None),
            *(each.protocol, each.connections, each.peers, in_bytes(each.sent), in_bytes(each.received)),
        )
        for each in services
    ]
    yield from _first(("Port", "Protocol", "Connections", peers, "Sent", "Received"), rows, top, total)
    if unanswered:
        yield Text(f"Refused or unanswered: {counted(unanswered, 'attempt')}.", "dim")
