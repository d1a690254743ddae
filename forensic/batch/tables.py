"""The batch's Parquet tables, written a few thousand rows at a time."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from forensic import __version__
from forensic.batch.layout import VERSION
from forensic.batch.schemas import COLUMNS

Rows = Mapping[str, list[dict[str, object]]]  # by table

_ROWS_IN_A_GROUP = 4096
_METADATA = {"sshids_batch": str(VERSION), "sshids_version": __version__}


def write_tables(files: Iterable[tuple[str, Rows]], place_of: Callable[[str], Path]) -> None:
    """Each file of the archive comes with its path, which goes into all its rows."""
    places = {table: place_of(table) for table in COLUMNS}
    with ExitStack() as stack:
        writers = {
            table: stack.enter_context(
                pq.ParquetWriter(stack.enter_context(places[table].open("wb")), pa.schema(columns, _METADATA))
            )
            for table, columns in COLUMNS.items()
        }
        held: dict[str, list[dict[str, object]]] = {table: [] for table in COLUMNS}

        def flush(table: str) -> None:
            writers[table].write_table(pa.Table.from_pylist(held[table], writers[table].schema))
            held[table].clear()

        for path, tables in files:
            for table, rows in tables.items():
                held[table] += (row | {"path": path} for row in rows)
                if len(held[table]) >= _ROWS_IN_A_GROUP:
                    flush(table)
        for table in COLUMNS:
            flush(table)
    with places["nodes"].open("rb") as nodes, place_of("recurring").open("wb") as file:
        _recurring(pl.scan_parquet(nodes)).collect().write_parquet(file, metadata=_METADATA)


def _recurring(nodes: pl.LazyFrame) -> pl.LazyFrame:
    """The nodes with evidence against them in more than one capture."""
    return (
        nodes.filter("suspect")
        .group_by("node")
        .agg(
            name=pl.col("name").sort_by("last_seen", "path").drop_nulls().last(),
            addresses=pl.col("addresses").explode().unique().sort(),
            captures=pl.len().cast(pl.Int64),
            flagged_captures=pl.col("flagged").sum().cast(pl.Int64),
            score=pl.max("score"),
            behaviours=pl.col("behaviours").sort_by(-pl.col("score"), "path").explode().unique(maintain_order=True),
            first_seen=pl.min("first_seen"),
            last_seen=pl.max("last_seen"),
            worst_capture=pl.col("path").sort_by(-pl.col("score"), "path").first(),
        )
        .filter(pl.col("captures") > 1)
        .sort("flagged_captures", "score", "captures", "node", descending=[True, True, True, False])
    )
