"""Columns of known widths. Rich's tables measure every cell, which takes longer than the rest of a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from rich.console import Console, ConsoleOptions, RenderResult
from rich.segment import Segment
from rich.text import Text

GAP = 2
_NARROWEST = 20

Cell = Sequence[Text]  # its lines


@dataclass(frozen=True)
class Grid:
    widths: Sequence[int]  # of all but the last column, which takes the rest
    rows: Sequence[Sequence[Cell]]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        rest = options.max_width - sum(width + GAP for width in self.widths)
        widths = [*self.widths, max(rest, _NARROWEST)]
        for row in self.rows:
            cells = [_wrapped(cell, width, console) for cell, width in zip(row, widths, strict=True)]
            for lines in zip_longest(*cells, fillvalue=Text()):
                for line, width in zip_longest(lines, self.widths):
                    yield from Segment.apply_style(line.render(console), console.get_style(line.style))
                    yield Segment(" " * (width + GAP - line.cell_len)) if width else Segment.line()


def _wrapped(cell: Cell, width: int, console: Console) -> list[Text]:
    return [part for line in cell for part in (line.wrap(console, width) if line.cell_len > width else (line,))]
