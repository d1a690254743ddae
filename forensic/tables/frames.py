"""The Polars side of the schemas."""

import polars as pl

from forensic.tables.columns import Kind, Table

DTYPES: dict[Kind, pl.DataType] = {
    Kind.TIME: pl.Datetime("us", "UTC"),
    Kind.COUNT: pl.Int64(),
    Kind.SMALL: pl.Int32(),
    Kind.REAL: pl.Float64(),
    Kind.FLAG: pl.Boolean(),
    Kind.TEXT: pl.String(),
    Kind.LABEL: pl.Categorical(),
    Kind.ADDRESS: pl.Categorical(),
    Kind.TEXTS: pl.List(pl.String),
    Kind.COUNTS: pl.List(pl.Int64),
    Kind.REALS: pl.List(pl.Float64),
}


def schema_of(table: Table) -> pl.Schema:
    return pl.Schema({column.name: DTYPES[column.kind] for column in table.columns})
