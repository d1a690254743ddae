"""Logs with a row on each line: Zeek's own, and exports of them with other separators.

https://docs.zeek.org/en/current/log-formats.html
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache

from forensic.zeek.cells.columns import Block
from forensic.zeek.cells.lines import Layout, Lines
from forensic.zeek.names import Field, Log, identify, match_fields
from forensic.zeek.sheets import Cut
from forensic.zeek.sniffing import Heading, split_names

_DIRECTIVES = {"path": "path", "unset_field": "unset", "empty_field": "empty", "set_separator": "set_separator"}
_HEADER = re.compile(rb"#.*\n?(?:#(?!separator|path).*\n?)*+")  # never of two logs


def delimited_cuts(blocks: Iterable[bytearray], heading: Heading | None) -> Iterator[Cut]:
    """One for each run of rows with one layout. A header may come again, as in logs joined with `cat`."""
    layout = Layout()
    if heading:
        layout = Layout(heading.separator, fields=heading.fields, heading=heading.line.rstrip(b"\r"))
    for number, block in enumerate(blocks):
        if layout.heading:
            is_quoted = layout.from_spreadsheet or b'"' in layout.heading or _is_quoted_at_need(block, layout.separator)
            layout = replace(layout, quoted=is_quoted)
        start = block.find(heading.line) if heading and number == 0 else 0
        for header in _headers(block, start):
            amended = layout
            for line in header[0].decode(errors="replace").split("\n"):
                amended = _amended(amended, line.rstrip("\r"))
            if amended != layout:
                yield from _cut(memoryview(block)[start : header.start()], layout)
                start, layout = header.end(), amended
        yield from _cut(memoryview(block)[start:], layout)


def _is_quoted_at_need(block: bytearray, separator: str) -> bool:
    """As a spreadsheet quotes, unlike zeek-cut, which writes quotation marks as they are. Zeek escapes a tab."""
    gap = re.escape(separator).encode()
    cells = re.findall(rb'%b"(?:((?:[^"\n\t]|"")*+)"(?=%b|\r?\n|\Z))?' % (gap, gap), block)
    return bool(cells) and all(re.search(rb'[",]|%b' % gap, cell) for cell in cells)


def _headers(block: bytearray, at: int) -> Iterator[re.Match[bytes]]:
    while (at := block.find(b"#", at)) >= 0:  # far quicker than looking for two bytes
        if (not at or block[at - 1] == ord("\n")) and (header := _HEADER.match(block, at)):
            yield header
            at = header.end()
        else:
            at = block.find(b"\n", at) + 1 or len(block)


def _amended(layout: Layout, line: str) -> Layout:
    header = re.fullmatch(r"#(\w+)([^\w])(.+)", line)
    if not header:
        return layout
    directive, separator, value = header.groups()
    if directive == "separator":
        return Layout()
    if directive == "fields" and separator.isascii():
        *names, last = split_names(value, separator)
        return replace(layout, separator=separator, fields=(*names, last.partition(" ")[0]), labelled=" " in last)
    value = re.split(r"\s", value)[0]
    return replace(layout, **{_DIRECTIVES[directive]: value[:100]}) if directive in _DIRECTIVES and value else layout  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _contents(layout: Layout) -> tuple[Log, dict[Field, int]]:
    """The log, and the place of each field that we read."""
    log = identify(layout.path, layout.fields)
    return log, {field: layout.fields.index(name) for name, field in match_fields(log.name, layout.fields).items()}


def _cut(text: memoryview, layout: Layout) -> Iterator[Cut]:
    """A log with no rows still tells its columns."""
    log, places = _contents(layout)
    if places:
        lines = Lines(text, layout)
        cells = dict(zip(places, lines.cells(list(places.values())), strict=True))
        yield Cut(log, cells, Block(text, layout), lines.bad_lines)
    elif re.search(rb"(?m)^[^#\s]", text):
        yield Cut(log)
