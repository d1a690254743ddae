"""A CSV file as people save it, as a table of text. https://www.rfc-editor.org/rfc/rfc4180"""

import csv
import io
from itertools import islice
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow import csv as arrow_csv

from forensic.errors import InputError

SEPARATORS = ",;\t|"
TITLE_LINES = 30
"""How far down the header may be."""


def column_key(name: str) -> str:
    """Column names match without regard to letter case or spacing."""
    return " ".join(name.split()).casefold()


def read_cells(text: str, label: str) -> pl.DataFrame:
    """The header is the first line that names the label column. Blank rows and unnamed columns are left out."""
    offset, separator, header = _header(text, label)
    places = [str(place) for place in range(len(header))]
    uneven: list[Any] = []

    def skip_if_blank(row: Any) -> str:  # noqa: ANN401
        if row.text.replace(separator, "").strip():
            uneven.append(row)
        return "skip"

    try:
        cells = arrow_csv.read_csv(
            pa.BufferReader((text[offset:] + "\n").encode()),
            arrow_csv.ReadOptions(column_names=places, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_blank),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(places, pa.string())),
        )
    except pa.ArrowInvalid as error:
        raise InputError(f"it is not readable as CSV: {error}") from error
    if uneven:
        row = uneven[0]
        raise InputError(f"a row has {row.actual_columns} cells and the header {len(header)}: {row.text[:60]!r}")
    # Arrow takes the rest of the file as one cell, where a quotation mark is never closed.
    if cells[-1][-1].as_py().endswith("\n"):
        raise InputError("a quotation mark is opened and never closed")
    frame = pl.DataFrame(cells).select(pl.all().str.strip_chars())
    # Files that were joined repeat the header.
    is_header = pl.all_horizontal(pl.col(place) == name for place, name in zip(places, frame.row(0), strict=True))
    frame = frame.filter(~is_header & pl.any_horizontal(pl.all() != ""))
    return named(frame, header)


def named(frame: pl.DataFrame, header: list[str]) -> pl.DataFrame:
    """The columns under tidy names. One without a name is an index or padding, and an exact repeat adds nothing."""
    columns: dict[str, pl.Series] = {}
    for name, column in zip(header, frame, strict=True):
        first = columns.setdefault(column_key(name), column.alias(" ".join(name.split())))
        if first.name and not first.equals(column):
            raise InputError(f"two different columns are both named '{first.name}'")
    return pl.DataFrame([column for key, column in columns.items() if key])


def _header(text: str, label: str) -> tuple[int, str, list[str]]:
    offset, widest = 0, list[str]()
    for line in islice(io.StringIO(text[: 1 << 22], newline=""), TITLE_LINES):
        for separator in SEPARATORS:
            try:
                names = next(csv.reader([line], delimiter=separator), [])
            except csv.Error as error:
                raise InputError(f"it is not readable as CSV: {error}") from error
            if sum(bool(name.strip()) for name in names) > 1 and column_key(label) in map(column_key, names):
                return offset, separator, names
            widest = max(widest, names, key=len)
        offset += len(line)
    raise no_such_column(label, widest)


def no_such_column(name: str, columns: list[str]) -> InputError:
    if len(columns) < 2:
        return InputError(f"it has no header that names '{name}' and at least one feature")
    shown = columns if len(columns) <= 8 else [*columns[:3], "...", *columns[-4:]]
    return InputError(f"it has no column '{name}' among {', '.join(column.strip()[:30] for column in shown)}")
