"""Logs with a row on each line: Zeek's own, and exports of them with other separators.

https://docs.zeek.org/en/current/log-formats.html
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import polars as pl

from forensic.tables.cells import ELEMENTS, EMPTY, UNSET
from forensic.tables.columns import Kind
from forensic.zeek.names import Field, identify, match_fields
from forensic.zeek.pieces import Piece, reading_dtype, typed_piece
from forensic.zeek.sniffing import Heading, split_names


@dataclass(frozen=True)
class _Layout:
    separator: str = "\t"
    unset: str = UNSET
    empty: str = EMPTY
    set_separator: str = ","
    path: str | None = None
    fields: tuple[str, ...] = ()
    quoted: bool = False
    labelled: bool = False  # labels follow the last field, after spaces


def delimited_jobs(blocks: Iterable[bytes], heading: Heading | None) -> Iterator[Callable[[], list[Piece]]]:
    """A job for each run of rows. A header may come again, as in logs joined with `cat`."""
    # Zeek and zeek-cut write quotation marks as they are.
    quoted = heading is not None and (heading.separator in ",;" or b'"' in heading.line)
    layout = _Layout(heading.separator, fields=heading.fields, quoted=quoted) if heading else _Layout()
    if heading:
        yield partial(_read, b"", layout)
    for number, block in enumerate(blocks):
        if heading:
            rows = block.partition(heading.line)[2][1:] if number == 0 else block
            block = rows.replace(heading.line + b"\n", b"")
        at = 0
        while at < len(block):
            if block.startswith(b"#", at):
                end = block.find(b"\n", at) + 1 or len(block)
                layout = _amended(layout, block[at:end].decode(errors="replace").rstrip("\r\n"))
                if block.startswith(b"#fields", at):
                    yield partial(_read, b"", layout)  # a log with no rows still tells its columns
            else:
                mark = block.find(b"#", at)  # far quicker than looking for two bytes
                end = len(block) if mark < 0 else block.find(b"\n#", mark - 1) + 1 or len(block)
                yield partial(_read, block[at:end], layout)
            at = end


def _amended(layout: _Layout, line: str) -> _Layout:
    header = re.fullmatch(r"#(\w+)([^\w])(.+)", line)
    if not header:
        return layout
    directive, separator, value = header.groups()
    if directive == "separator":
        return _Layout()
    if directive == "fields" and separator.isascii():
        *names, last = split_names(value, separator)
        return replace(layout, separator=separator, fields=(*names, last.partition(" ")[0]), labelled=" " in last)
    value = re.split(r"\s", value)[0]
    attribute = {"path": "path", "unset_field": "unset", "empty_field": "empty", "set_separator": "set_separator"}
    return replace(layout, **{attribute[directive]: value[:100]}) if directive in attribute and value else layout  # type: ignore[arg-type]


def _read(data: bytes, layout: _Layout) -> list[Piece]:
    log = identify(layout.path, layout.fields)
    fields = match_fields(log.name, layout.fields)
    if not fields:
        return [Piece(log)] if data.strip() else []
    if layout.labelled and layout.fields[-1] in fields:
        data = re.sub(rb"   [^\t\n]*$", b"", data, flags=re.MULTILINE)
    places = {name: layout.fields.index(name) for name in fields}
    dtypes = {
        name: pl.String() if field.kind in (Kind.FLAG, *ELEMENTS) else reading_dtype(field.kind)
        for name, field in fields.items()
    }
    if "ts" in dtypes and re.match(rb"\d+\.\d+\t", data):
        dtypes["ts"] = pl.Float64()
    raw, bad_lines = _read_if_in_order(data, layout, places, dtypes), 0
    if raw is None:
        raw, bad_lines = _read_line_by_line(data, layout, places)
    if layout.separator in ",;":
        raw = _as_zeek_wrote_it(raw, fields, layout)
    lists = [name for name, field in fields.items() if field.kind in ELEMENTS]
    if layout.set_separator != ",":
        raw = raw.with_columns(pl.col(lists).str.replace_many({",": "\\x2c", layout.set_separator: ","}))
    if layout.empty != EMPTY:
        raw = raw.with_columns(pl.col(pl.String, pl.Categorical).cast(pl.String).replace(layout.empty, EMPTY))
    return [typed_piece(log, raw, fields, escaped=True, bad_lines=bad_lines)]


def _as_zeek_wrote_it(raw: pl.DataFrame, fields: dict[str, Field], layout: _Layout) -> pl.DataFrame:
    """Undo what spreadsheets and their users do: padding, capitals and decimal commas."""
    for name, field in fields.items():
        if raw[name].dtype.is_numeric():
            continue
        text = pl.col(name).cast(pl.String).str.strip_chars(" ").replace(layout.unset, None)
        if field.column == "proto":
            text = text.str.to_lowercase()
        elif field.kind in (Kind.TIME, Kind.REAL) and layout.separator == ";":
            text = text.str.replace(",", ".", literal=True)
        raw = raw.with_columns(text)
    return raw


def _read_if_in_order(
    data: bytes, layout: _Layout, places: dict[str, int], dtypes: dict[str, pl.DataType]
) -> pl.DataFrame | None:
    try:
        raw = _parse(data, layout, places, dtypes)
    except pl.exceptions.PolarsError:
        return None
    # Polars pads short lines and, when it skips columns, cuts long ones.
    return raw if data.count(layout.separator.encode()) == raw.height * (len(layout.fields) - 1) else None


def _read_line_by_line(data: bytes, layout: _Layout, places: dict[str, int]) -> tuple[pl.DataFrame, int]:
    """Every field as text, from the lines that have the right number of them; and how many lines have not."""
    lines = pl.read_lines(data.decode(errors="backslashreplace").encode()).to_series()
    lines = lines.filter(lines.str.strip_chars(layout.separator + ' \r"') != "")
    separator = pl.escape_regex(layout.separator)
    cell = f'("([^"]|"")*"|[^"{separator}]*)' if layout.quoted else f"[^{separator}]*"
    whole = lines.filter(lines.str.contains(f"^{cell}({separator}{cell}){{{len(layout.fields) - 1}}}{separator}*$"))
    dtypes: dict[str, pl.DataType] = dict.fromkeys(places, pl.String())
    if whole.is_empty():
        return pl.DataFrame(schema=dtypes), len(lines)
    return _parse(whole.str.join("\n").item().encode(), layout, places, dtypes), len(lines) - len(whole)


def _parse(data: bytes, layout: _Layout, places: dict[str, int], dtypes: dict[str, pl.DataType]) -> pl.DataFrame:
    names = {place: name for name, place in places.items()}
    schema = {names.get(place, f"unread {place}"): pl.String() for place in range(len(layout.fields))} | dtypes
    rows = pl.scan_csv(
        data,
        has_header=False,
        separator=layout.separator,
        quote_char='"' if layout.quoted else None,
        null_values=layout.unset,
        schema=schema,
        extra_columns="ignore",
        truncate_ragged_lines=True,
    )
    return rows.select(*places).collect()
