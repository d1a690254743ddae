"""Finished rows as Arrow arrays, handed to Polars without a copy."""

from functools import cache
from types import SimpleNamespace

import polars as pl
import pyarrow as pa

from forensic.capture.rows import Rows, stored_columns
from forensic.capture.sealing import Region, label_count, labels, seal
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import DTYPES, schema_of

_LABELS_AT_A_TIME = 1 << 17
_ITEMS = {Kind.TEXTS: (pa.string_view(), 16), Kind.COUNTS: (pa.int64(), 8), Kind.REALS: (pa.float64(), 8)}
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
    names = _labels(rows, column.name) if column.kind in (Kind.LABEL, Kind.ADDRESS) else None
    filled, *buffers = _buffers(seal(rows, column.name))
    if column.kind in _ITEMS:
        offsets, values, *text = buffers
        kind, size = _ITEMS[column.kind]
        items = pa.Array.from_buffers(kind, values.size // size, [None, values, *text])
        array = pa.Array.from_buffers(pa.large_list(kind), rows.count, [filled, offsets], children=[items])
    else:
        array = pa.Array.from_buffers(_STORED_AS[column.kind], rows.count, [filled, *buffers])
    series = _imported(column.name, array)
    return series.cast(DTYPES[column.kind]) if names is None else names.gather(series)


def _labels(rows: Rows, name: str) -> pl.Series:
    count, parts = label_count(rows, name), []
    for start in range(0, max(count, 1), _LABELS_AT_A_TIME):
        end = min(start + _LABELS_AT_A_TIME, count)
        array = pa.Array.from_buffers(pa.large_string(), end - start, [None, *_buffers(labels(rows, name, start, end))])
        parts.append(_imported(name, array).cast(pl.Categorical))
    return pl.concat(parts, rechunk=True) if len(parts) > 1 else parts[0]


def _buffers(regions: list[Region]) -> list[pa.Buffer]:
    return [pa.foreign_buffer(*region) if region[1] else pa.py_buffer(b"") for region in regions]


def _imported(name: str, array: pa.Array) -> pl.Series:
    # Through Arrow's C interface: given the array itself, Polars would take 30 ms to import pyarrow.compute.
    return pl.Series(SimpleNamespace(__arrow_c_array__=array.__arrow_c_array__)).alias(name)
