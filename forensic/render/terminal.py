"""The report for a terminal. Everything goes in as `Text`, so nothing from a capture is read as markup."""

import io
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from math import ceil, log1p

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from forensic.render.phrases import counted, how_judged, known_as, lasting, left_out, period, reason, some, verdict
from forensic.render.timeline import timeline
from forensic.triage.report import CaptureSummary, Node, Report, counts_against

_LISTED = 10
_LISTED_IF_FLAGGED = 25
_BARS = " ▁▂▃▄▅▆▇█"
_WIDE = 130
_FILE_WIDTH = 120


def render_text(report: Report, top: int | None = None, zone: tzinfo = UTC, console: Console | None = None) -> str:
    """As it would look on this console, or else plain, for a file."""
    console = console or Console(file=io.StringIO(), width=_FILE_WIDTH, color_system=None)
    with console.capture() as captured:
        print_report(report, console, top=top, zone=zone)
    return "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())


def print_report(
    report: Report, console: Console, *, top: int | None = None, zone: tzinfo = UTC, every_timeline: bool = False
) -> None:
    screenful = None if report.asked else max(_LISTED, min(len(report.flagged), _LISTED_IF_FLAGGED))
    listed = report.listed(top or screenful)
    console.print(Text(verdict(report), "bold red" if report.flagged else "bold green"))
    console.print(Padding(_overview(report, zone), (1, 0, 0, 0), expand=False))
    if listed:
        console.line()
        console.print(_ranking(listed, report.capture, console, zone))
    if left := left_out(report, listed):
        console.print(Text(left, "bold" if sum(node.flagged for node in listed) < len(report.flagged) else "dim"))
    for node in listed:
        if node.flagged or every_timeline or node in report.asked:
            console.line()
            for part in _story(node, report.capture, zone):
                if isinstance(part, Text) and part.no_wrap:
                    console.print(part, soft_wrap=True)
                else:
                    console.print(part)


def _overview(report: Report, zone: tzinfo) -> Table:
    capture = report.capture
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    amounts = f"{counted(capture.packets, 'packet')}, {counted(capture.flows, 'flow')}"
    table.add_row("Read", Text(f"{some([file.path for file in capture.files], len(capture.files), 2)}: {amounts}"))
    if capture.start and capture.end:
        table.add_row("Time", Text(f"{period(capture, zone)} ({lasting(capture.end - capture.start)})"))
    table.add_row("Judged", Text(how_judged(report.analysis)))
    for number, note in enumerate(capture.notes):
        table.add_row("" if number else "Notes", Text(note, "yellow"))
    return table


def _ranking(nodes: tuple[Node, ...], capture: CaptureSummary, console: Console, zone: tzinfo) -> Table:
    is_wide = console.width >= _WIDE
    width = 30 if is_wide else 12
    table = Table(box=None, pad_edge=False, header_style="dim", collapse_padding=not is_wide)
    table.add_column("#", justify="right", no_wrap=True)
    table.add_column("Node", overflow="fold", max_width=42 if is_wide else 25)
    table.add_column("Score", no_wrap=True)
    table.add_column(_axis(capture, width, zone), no_wrap=True, width=width)
    table.add_column("Why", overflow="fold", ratio=1)
    for node in nodes:
        style = "bold red" if node.flagged else "yellow" if any(map(counts_against, node.evidence)) else "dim"
        label = Text(node.id, "bold" if node.flagged else "")
        if node.name:
            label.append(f"{' ' if is_wide else chr(10)}{node.name}", "not bold cyan")
        # Rounded down, so that a score shown at the threshold is flagged.
        score = Text(f"{int(node.score * 100 + 1e-6) / 100:.2f}{'!' if node.flagged else ''}", style)
        sparkline = _sparkline(node, capture, width, _BARS if console.encoding.startswith("utf") else " .:-=+*#@")
        table.add_row(str(node.rank), label, score, sparkline, Text(reason(node)))
    return table


def _axis(capture: CaptureSummary, width: int, zone: tzinfo) -> str:
    if not (capture.start and capture.end):
        return "Activity"
    seconds = (capture.end - capture.start).total_seconds()
    form = "%m-%d" if seconds > 2 * 86400 else "%H:%M:%S" if width > 20 else "%H:%M"
    start, end = (f"{time.astimezone(zone):{form}}" for time in (capture.start, capture.end))
    return start + end.rjust(width - len(start))


def _sparkline(node: Node, capture: CaptureSummary, width: int, bars: str) -> Text:
    """Its traffic through the capture, in red where there is evidence against it."""
    if not (node.activity and capture.start and capture.end):
        return Text()
    step = len(node.activity) // width
    heights = [log1p(sum(node.activity[at : at + step])) for at in range(0, step * width, step)]
    line = Text("".join(bars[ceil((len(bars) - 1) * height / max(heights))] for height in heights), "blue")
    start, length = capture.start, (capture.end - capture.start).total_seconds() or 1

    def place(time: datetime) -> int:
        return max(0, min(int((time - start).total_seconds() / length * width), width - 1))

    for evidence in filter(counts_against, node.evidence):
        line.stylize("red", place(evidence.finding.start), place(evidence.finding.end) + 1)
    return line


def _story(node: Node, capture: CaptureSummary, zone: tzinfo) -> Iterator[RenderableType]:
    yield Rule(Text(f"{node.rank}. {known_as(node)}", "bold"), align="left", style="dim")
    if len(node.addresses) > 1:
        yield Text(f"Also {', '.join(node.addresses[1:])}", "dim")
    yield from timeline(node, capture, zone)
