"""The report for a terminal. Everything goes in as `Text`, so nothing from a capture is read as markup."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from math import ceil, sqrt

from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from forensic.phrasing import counted, lasting, some
from forensic.render.grid import GAP, Cell, Grid
from forensic.render.phrases import (
    authors_of,
    credit,
    how_judged,
    known_as,
    left_out,
    period,
    reason,
    score_text,
    shortened,
    verdict,
)
from forensic.render.timeline import folded, strongest, timeline
from forensic.triage.report import CaptureSummary, Node, Report, counts_against

_LISTED = 10
_LISTED_IF_FLAGGED = 25
_BARS, _ASCII_BARS = " ▁▂▃▄▅▆▇█", " .:-=+*#@"
_WIDE = 130
_FILE_WIDTH = 120


def render_text(report: Report, top: int | None = None, zone: tzinfo = UTC, console: Console | None = None) -> str:
    """As it would look on this console, or else plain, for a file."""
    console = console or Console(file=io.StringIO(), width=_FILE_WIDTH, color_system=None)
    with console.capture() as captured:
        console.print(Group(*_parts(report, top, zone, console)), crop=False)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def _parts(report: Report, top: int | None, zone: tzinfo, console: Console) -> Iterator[RenderableType]:
    screenful = None if report.asked else max(_LISTED, min(len(report.flagged), _LISTED_IF_FLAGGED))
    listed = report.listed(top or screenful)
    yield Text(verdict(report), "bold red" if report.flagged else "bold" if report.capture.notes else "bold green")
    yield from (Text(), _overview(report, zone))
    if listed:
        yield from (Text(), _ranking(listed, report.capture, console, zone))
    if left := left_out(report, listed):
        yield Text(left, "bold" if sum(node.flagged for node in listed) < len(report.flagged) else "dim")
    if credited := credit(authors_of(node for node in listed if not node.flagged and node not in report.asked)):
        yield Text(credited, "dim")  # a timeline has its own credits
    told: set[int] = set()
    for node in listed:
        if node.flagged or node in report.asked:
            yield from (Text(), *_introduction(node, console), *timeline(node, report.capture, zone, told))
            told.update(id(strongest(repeats).finding) for repeats in folded(node.evidence))
    if listed and not told and not report.asked:
        yield Text(f"--node {listed[0].id} shows a node's timeline.", "dim")


def _overview(report: Report, zone: tzinfo) -> Grid:
    capture = report.capture
    amounts = f"{counted(capture.packets, 'packet')}, {counted(capture.flows, 'flow')}"
    rows = {"Read": [Text(f"{some([file.path for file in capture.files], 2)}: {amounts}")]}
    rows["SHA-256"] = [
        Text(file.sha256 + (f"  {file.path}" if len(capture.files) > 1 else ""))
        for file in capture.files
        if file.sha256
    ]
    if capture.start and capture.end:
        rows["Time"] = [Text(f"{period(capture, zone)} ({lasting((capture.end - capture.start).total_seconds())})")]
    rows["Judged"] = [Text(how_judged(report.analysis))]
    rows["Notes"] = [Text(note, "yellow") for note in capture.notes]
    labels = [label for label, lines in rows.items() if lines]
    return Grid([max(map(len, labels))], [[[Text(label, "dim")], rows[label]] for label in labels])


def _ranking(nodes: tuple[Node, ...], capture: CaptureSummary, console: Console, zone: tzinfo) -> Grid:
    is_wide = console.width >= _WIDE
    labels = [_label(node, is_wide) for node in nodes]
    rank_width, bars_width = len(str(nodes[-1].rank)), 30 if is_wide else 20 if console.width >= 110 else 12
    label_width = min(
        max(4, *(line.cell_len for label in labels for line in label)), 56 if is_wide else console.width // 3
    )
    widths = [rank_width, label_width, len("Score"), bars_width]
    headings = ["#".rjust(rank_width), "Node", "Score", _axis(capture, bars_width, zone), "Why"]
    rows: list[list[Cell]] = [[[Text(heading, "dim")] for heading in headings]]
    for node, label in zip(nodes, labels, strict=True):
        style = "bold red" if node.flagged else "yellow" if any(map(counts_against, node.evidence)) else "dim"
        score = Text(f"{score_text(node.score)}{'!' if node.flagged else ''}", style)
        bars = _sparkline(node, capture, bars_width, _ASCII_BARS if console.options.ascii_only else _BARS)
        # The timeline has a long name or URI in full.
        why = Text(reason(node) if is_wide else shortened(reason(node)))
        rows.append([[Text(str(node.rank).rjust(rank_width))], label, [score], [bars], [why]])
    if console.width - sum(width + GAP for width in widths) < 24:
        return Grid(widths[:3], [[*row[:3], row[4]] for row in rows])
    return Grid(widths, rows)


def _label(node: Node, is_wide: bool) -> list[Text]:
    lines = [Text(node.id, "bold" if node.flagged else ""), *([Text(node.name, "cyan")] if node.name else [])]
    return [Text(" ").join(lines)] if is_wide else lines


def _axis(capture: CaptureSummary, width: int, zone: tzinfo) -> str:
    if not (capture.start and capture.end):
        return "Activity"
    seconds = (capture.end - capture.start).total_seconds()
    if seconds > 20 * 3600:
        form = "%m-%d %H:%M" if width >= 30 else "%m-%d"
    else:
        form = "%H:%M:%S" if width >= 20 else "%H:%M"
    start, end = (f"{time.astimezone(zone):{form}}" for time in (capture.start, capture.end))
    return "Activity" if start == end else start + end.rjust(width - len(start))


def _sparkline(node: Node, capture: CaptureSummary, width: int, bars: str) -> Text:
    """Its traffic through the capture, in red where there is evidence against it."""
    if not (node.activity and capture.start and capture.end):
        return Text()
    step = len(node.activity) // width
    heights = [sqrt(sum(node.activity[at : at + step])) for at in range(0, step * width, step)]
    tallest = max(heights)
    line = Text("".join(bars[ceil((len(bars) - 1) * height / tallest)] for height in heights), "blue")
    start, length = capture.start, (capture.end - capture.start).total_seconds() or 1

    def place(time: datetime) -> int:
        return max(0, min(int((time - start).total_seconds() / length * width), width - 1))

    findings = [each.finding for each in node.evidence if counts_against(each)]
    for first, last in {(place(finding.start), place(finding.end)) for finding in findings}:
        line.stylize("red", first, last + 1)
    return line


def _introduction(node: Node, console: Console) -> Iterator[Text]:
    title = f"{node.rank}. {known_as(node)}"
    rule = ("-" if console.options.ascii_only else "─") * (min(console.width, _WIDE) - cell_len(title) - 1)
    yield Text.assemble((title, "bold"), " ", (rule, "dim"))
    if len(node.addresses) > 1:
        yield Text(f"Also {', '.join(node.addresses[1:])}", "dim")
    if not node.evidence:
        yield Text("No finding names it, as an actor or as a target.")
