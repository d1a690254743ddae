"""Lists for a terminal, whose cells are never markup and never hold a control code."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from forensic.triage.printable import printable


class Amount(str):
    """A cell that is set to the right."""


def listing(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    rows = [[Amount(f"{cell:,}") if isinstance(cell, int) else cell for cell in row] for row in rows]
    table = Table(box=None, pad_edge=False, header_style="dim", collapse_padding=False)
    for place, heading in enumerate(headings):
        is_amount = any(isinstance(row[place], Amount) for row in rows)
        table.add_column(heading, justify="right" if is_amount else "left", overflow="fold", no_wrap=is_amount)
    for row in rows:
        table.add_row(*(Text("" if cell is None else printable(str(cell))) for cell in row))
    return table


def labelled(rows: Iterable[tuple[str, str]]) -> Table:
    """Rows without a value are left out."""
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    for label, value in rows:
        if value:
            table.add_row(label, Text(printable(value)))
    return table


def in_bytes(size: float) -> Amount:
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return Amount(f"{size:.{int(size < 9.95 and unit != 'B')}f} {unit}")
        size /= 1000
    return Amount(f"{size:,.1f} TB")


def as_shown(parts: Iterator[RenderableType], console: Console) -> bytes:
    """A `Text` that is not to be wrapped is left for the terminal to wrap, so that it can be copied whole."""
    with console.capture() as captured:
        for part in parts:
            console.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
    text = "".join(f"{line.rstrip()}\n" for line in captured.get().splitlines())
    return text.encode(console.encoding, errors="backslashreplace")
