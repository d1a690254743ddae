"""One table as a Parquet, CSV or Zeek file, from which it comes back exactly."""

from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import polars as pl

from forensic.errors import InputError
from forensic.tables.cells import CONTROLS, ELEMENTS, EMPTY, UNSEEN, UNSET, WORDS, from_cells, to_cells
from forensic.tables.columns import Kind
from forensic.tables.frames import DTYPES
from forensic.tables.manifest import Format
from forensic.tables.schemas import TABLES

Kinds = Mapping[str, Kind]

_KINDS = {dtype: kind for kind, dtype in reversed(DTYPES.items())}
_ZEEK_TYPES = {
    Kind.TIME: "time",
    Kind.COUNT: "count",
    Kind.SMALL: "count",
    Kind.REAL: "double",
    Kind.FLAG: "bool",
    Kind.TEXTS: "vector[string]",
    Kind.COUNTS: "vector[count]",
    Kind.REALS: "vector[double]",
}
_ZEEK_TYPES_BY_NAME = {"id.orig_h": "addr", "id.resp_h": "addr", "id.orig_p": "port", "id.resp_p": "port"}
_ZEEK_TYPES_BY_NAME |= {"proto": "enum", "duration": "interval", "rtt": "interval", "TTLs": "vector[interval]"}
# A spreadsheet takes a cell that starts with an apostrophe as text. One that has its own gets a second.
_FORMULA = r"^(\s*[=+\-@\x{ff1d}\x{ff0b}\x{ff0d}\x{ff20}]|['\t\r\n])"
# Backslashes are common in paths, so they are left alone and this notation is used instead.
_SPELLED = {each: f"<U+{ord(each):04X}>" for each in (*CONTROLS, *UNSEEN) if each not in "\t\r\n"} | {
    "<U+": "<U+003C>U+"
}


def kinds_of(name: str, rows: pl.DataFrame) -> dict[str, Kind]:
    """Columns that the schema does not know go by their type."""
    known = TABLES[name].by_name if name in TABLES else {}
    return {column: known[column].kind if column in known else _KINDS[dtype] for column, dtype in rows.schema.items()}


def write_table(rows: pl.DataFrame, kinds: Kinds, file: Path, form: Format) -> None:
    {"parquet": _write_parquet, "csv": _write_csv, "zeek": _write_zeek}[form](rows, kinds, file)


def read_table(file: Path, kinds: Kinds, form: Format) -> pl.DataFrame:
    try:
        rows = {"parquet": _read_parquet, "csv": _read_csv, "zeek": _read_zeek}[form](file, kinds)
        return rows.select(pl.col(name).cast(DTYPES[kind]) for name, kind in kinds.items())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as failure:
        raise InputError(f"{file} does not hold the columns that its case.json lists") from failure


def _write_parquet(rows: pl.DataFrame, kinds: Kinds, file: Path) -> None:
    import pyarrow.parquet as pq

    plain = rows.with_columns(pl.col(name).cast(pl.String) for name, kind in kinds.items() if kind in WORDS)
    with file.open("wb") as stream:
        pq.write_table(plain.rechunk().to_arrow(compat_level=pl.CompatLevel.oldest()), stream, compression="zstd")


def _read_parquet(file: Path, kinds: Kinds) -> pl.DataFrame:
    """By Arrow, since Polars panics on a file that is damaged."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with file.open("rb") as stream:
            table = pq.ParquetFile(stream).read(list(kinds))
        table.validate(full=True)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as failure:
        raise InputError(f"{file} is damaged: it is not readable as Parquet") from failure
    return pl.DataFrame(table.replace_schema_metadata())


def _write_csv(rows: pl.DataFrame, kinds: Kinds, file: Path) -> None:
    with file.open("wb") as stream:
        write_csv(rows, kinds, stream)


def write_csv(rows: pl.DataFrame, kinds: Kinds, stream: BinaryIO) -> None:
    """No cell is one that a spreadsheet would run as a formula, or holds a character that acts unseen."""

    def cells(column: pl.Expr, kind: Kind) -> pl.Expr:
        if kind not in (*WORDS, *ELEMENTS):
            return column
        text = column.cast(pl.String) if kind in WORDS else to_cells(column, kind)
        return text.str.replace_many(_SPELLED).str.replace(_FORMULA, "'$1")

    # Text is always quoted, so that a spreadsheet that splits at semicolons starts no cell inside it.
    rows.select(cells(pl.col(name), kind).alias(name) for name, kind in kinds.items()).write_csv(
        stream, quote_style="non_numeric", datetime_format="%Y-%m-%dT%H:%M:%S%.6fZ"
    )


def _read_csv(file: Path, kinds: Kinds) -> pl.DataFrame:
    plain = pl.all().str.strip_prefix("'").str.replace_many({spelled: each for each, spelled in _SPELLED.items()})
    text = pl.read_csv(file, infer_schema=False, glob=False).select(plain)
    return pl.DataFrame([text[name] if kind in WORDS else from_cells(text[name], kind) for name, kind in kinds.items()])


def _write_zeek(rows: pl.DataFrame, kinds: Kinds, file: Path) -> None:
    types = (_ZEEK_TYPES_BY_NAME.get(name) or _ZEEK_TYPES.get(kind, "string") for name, kind in kinds.items())
    header = [
        ["#separator \\x09"],
        ["#set_separator", ","],
        ["#empty_field", EMPTY],
        ["#unset_field", UNSET],
        ["#path", file.stem],
        ["#fields", *kinds],
        ["#types", *types],
    ]
    cells = rows.select(to_cells(pl.col(name), kind).alias(name) for name, kind in kinds.items())
    with file.open("wb") as stream:
        stream.write("".join("\t".join(line) + "\n" for line in header).encode())
        stream.flush()
        # A row that began with # would be taken for part of the header.
        cells.with_columns(pl.first().str.replace("^#", r"\x23")).write_csv(
            stream, include_header=False, separator="\t", quote_style="never", null_value=UNSET
        )


def _read_zeek(file: Path, kinds: Kinds) -> pl.DataFrame:
    text = pl.read_csv(
        file,
        has_header=False,
        separator="\t",
        quote_char=None,
        comment_prefix="#",
        null_values=UNSET,
        empty_string_is_null=False,
        schema=dict.fromkeys(kinds, pl.String()),
        raise_if_empty=False,
        glob=False,
    )
    return pl.DataFrame([from_cells(text[name], kind) for name, kind in kinds.items()])
