"""Finished rows as Arrow arrays, handed to Polars without a copy."""

from functools import cache
from types import SimpleNamespace

import polars as pl
import pyarrow as pa

from forensic.capture.rows import Rows, stored_columns
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import DTYPES, schema_of

_VIEW_SIZE = 16
_STORED_AS = {
    Kind.TEXT: pa.string_view(),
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
        return _empty(rows.table).clone()
    columns = {column.name: _series(rows, column) for column in stored_columns(rows.table)}
    if conn is not None and "flow" in columns:
        flows = columns.pop("flow").cast(pl.UInt32)
        columns |= {name: conn[name].gather(flows) for name in rows.table.by_name if name not in columns}
    return pl.DataFrame([columns[name] for name in rows.table.by_name])


@cache
def _empty(table: Table) -> pl.DataFrame:
    """Most tables of a small capture are empty, and building them anew would take longer than parsing it."""
    return pl.DataFrame(schema=schema_of(table))


def _series(rows: Rows, column: Column) -> pl.Series:
    buffers = [pa.foreign_buffer(address, size, rows) for address, size in rows.seal(column.name)]
    if column.kind in (Kind.TEXTS, Kind.COUNTS, Kind.REALS):
        filled, offsets, views, *text = buffers
        items = pa.Array.from_buffers(pa.string_view(), views.size // _VIEW_SIZE, [None, views, *text])
        array = pa.Array.from_buffers(pa.large_list(items.type), rows.count, [filled, offsets], children=[items])
    else:
        array = pa.Array.from_buffers(_STORED_AS[column.kind], rows.count, buffers)
    if column.kind in (Kind.LABEL, Kind.ADDRESS):
        return _labels(rows, column.name).gather(_imported(column.name, array))
    return _imported(column.name, array).cast(DTYPES[column.kind])


def _labels(rows: Rows, name: str) -> pl.Series:
    offsets, text = map(pa.py_buffer, rows.labels(name))
    array = pa.Array.from_buffers(pa.large_string(), offsets.size // 8 - 1, [None, offsets, text])
    return _imported(name, array).cast(pl.Categorical)


def _imported(name: str, array: pa.Array) -> pl.Series:
    # Through Arrow's C interface: given the array itself, Polars would take 30 ms to import pyarrow.compute.
    return pl.Series(SimpleNamespace(__arrow_c_array__=array.__arrow_c_array__)).alias(name)
