"""Finished rows as Arrow arrays, handed to Polars without a copy."""

import polars as pl
import pyarrow as pa

from forensic.capture.rows import SEPARATOR, Rows, stored_columns
from forensic.tables.columns import Column, Kind
from forensic.tables.frames import DTYPES, schema_of

_STORED_AS = {
    Kind.TIME: pa.timestamp("us", "UTC"),
    Kind.COUNT: pa.int64(),
    Kind.SMALL: pa.int32(),
    Kind.REAL: pa.float64(),
    Kind.FLAG: pa.uint8(),
    Kind.LABEL: pa.uint32(),
    Kind.ADDRESS: pa.uint32(),
}


def frame_of(rows: Rows, conn: pl.DataFrame | None = None) -> pl.DataFrame:
    """The table in its schema. Messages take their endpoints from `conn`."""
    if not rows.count:
        return pl.DataFrame(schema=schema_of(rows.table))
    columns = {column.name: _series(rows, column) for column in stored_columns(rows.table)}
    if conn is not None and "flow" in columns:
        flows = columns.pop("flow").cast(pl.UInt32)
        columns |= {name: conn[name].gather(flows) for name in rows.table.by_name if name not in columns}
    return pl.DataFrame([columns[name] for name in rows.table.by_name])


def _series(rows: Rows, column: Column) -> pl.Series:
    buffers = [pa.foreign_buffer(address, size, rows) for address, size in rows.seal(column.name)]
    stored = pl.Series(
        column.name, pa.Array.from_buffers(_STORED_AS.get(column.kind, pa.string_view()), rows.count, buffers)
    )
    match column.kind:
        case Kind.LABEL | Kind.ADDRESS:
            return _labels(rows, column.name).gather(stored)
        case Kind.TEXTS | Kind.COUNTS | Kind.REALS:
            items = stored.str.split(SEPARATOR)
            if (stored == "").any():
                items = (
                    pl.select(pl.when(stored == "").then(pl.lit([], items.dtype)).otherwise(items))
                    .to_series()
                    .alias(column.name)
                )
            return items.cast(DTYPES[column.kind])
        case _:
            return stored.cast(DTYPES[column.kind])


def _labels(rows: Rows, name: str) -> pl.Series:
    offsets, text = map(pa.py_buffer, rows.labels(name))
    array = pa.Array.from_buffers(pa.large_string(), offsets.size // 8 - 1, [None, offsets, text])
    return pl.Series(name, array).cast(pl.Categorical)
