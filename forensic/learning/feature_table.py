"""Read a table of features and labels from CSV or Parquet."""

import io
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from pyarrow import parquet

from forensic.anomaly.preparation import Encoding
from forensic.capture.compression import open_decompressed
from forensic.errors import InputError, cause_of
from forensic.learning.csv_cells import column_key, named, no_such_column, read_cells
from forensic.learning.csv_numbers import with_numbers
from forensic.learning.examples import Examples, Mask, gather_examples, label_names
from forensic.learning.layout import Layout

ENOUGH_TO_JUDGE = 20
"""Rows for each of a column's values, before a pattern in it is taken as more than chance."""


@dataclass(frozen=True)
class FeatureTable:
    features: pl.DataFrame
    labels: pl.Series
    normal: str | None = None
    groups: pl.Series | None = None
    sources: pl.Series | None = None
    weights: pl.Series | None = None
    notes: tuple[str, ...] = ()

    def examples(self) -> Examples:
        return gather_examples(self.features, self.labels, self.normal, self.groups, self.sources, self.weights)

    def filter(self, rows: Mask) -> "FeatureTable":
        parts = {name: part for name, part in vars(self).items() if isinstance(part, pl.DataFrame | pl.Series)}
        kept: dict[str, Any] = {name: part.filter(rows) for name, part in parts.items()}
        return replace(self, **kept)

    def distinct(self) -> "FeatureTable":
        """Without repeated rows, which would otherwise fall on both sides of a split."""
        columns = [column for column in (*self.features, self.labels, self.groups, self.sources) if column is not None]
        rows = pl.DataFrame({str(place): column for place, column in enumerate(columns)})
        return self.filter(rows.select(pl.struct(pl.all()).is_first_distinct()).to_series().to_numpy())


def read_feature_table(path: Path, layout: Layout, encoding: Encoding | None = None) -> FeatureTable:
    """With a model's `encoding`, only its features are read, under its names and as its types."""
    try:
        return _read(path, layout, encoding)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _read(path: Path, layout: Layout, encoding: Encoding | None) -> FeatureTable:
    frame, is_text = _frame(path, layout.label)
    if frame.is_empty():
        raise InputError("it has no rows")
    columns = {column_key(column.name): column for column in frame}

    def find(name: str) -> pl.Series:
        if column_key(name) not in columns:
            raise no_such_column(name, frame.columns)
        return columns[column_key(name)]

    labels = label_names(find(layout.label))
    roles = [name for name in (layout.label, layout.group, layout.source, layout.weight, *layout.drop) if name]
    features = frame.drop({find(name).name for name in roles})
    if encoding:
        features = pl.DataFrame([find(name).alias(name) for name in encoding.features])
    if is_text:
        features = with_numbers(features, encoding.categories if encoding else ())
    groups, sources = (label_names(find(name)) if name else None for name in (layout.group, layout.source))
    weights = _weights(find(layout.weight)) if layout.weight else None
    if encoding:
        return FeatureTable(features, labels, layout.normal, groups, sources, weights)
    counters = [column.name for column in features if _counts_rows(column)]
    notes = [f"Column '{name}' only counts the rows, and is left out." for name in counters]
    notes += [
        f"Column '{column.name}' alone gives every label. If it was made from them, leave it out with --drop."
        for column in features
        if _gives_labels(column, labels)
    ]
    return FeatureTable(features.drop(counters), labels, layout.normal, groups, sources, weights, tuple(notes))


def _frame(path: Path, label: str) -> tuple[pl.DataFrame, bool]:
    try:
        with path.open("rb") as file:
            data = open_decompressed(file).read()
        if not data.startswith(b"PAR1"):
            return read_cells(data.decode("utf-8-sig"), label), True
        frame = pl.DataFrame(parquet.ParquetFile(io.BytesIO(data)).read(use_threads=False))
        return named(frame, frame.columns), False
    except UnicodeDecodeError as error:
        raise InputError("it is neither Parquet nor UTF-8 text: save it as CSV UTF-8") from error
    except OSError as error:
        raise InputError(cause_of(error)) from error
    except (EOFError, pa.ArrowException) as error:
        raise InputError(str(error)) from error


def _weights(column: pl.Series) -> pl.Series:
    weights = with_numbers(column.to_frame(), ()).to_series() if column.dtype == pl.String else column
    if not weights.dtype.is_numeric():
        raise InputError(f"the weights in column '{column.name}' are not numbers")
    return weights.cast(pl.Float64)


def _counts_rows(column: pl.Series) -> bool:
    """Tables are often sorted by label, so a row number would give the label away."""
    if not column.dtype.is_numeric() or column.count() < max(len(column), ENOUGH_TO_JUDGE):
        return False
    numbers = column.cast(pl.Float64).sort()
    return numbers[0] in (0, 1) and (numbers.diff() == 1).all()


def _gives_labels(column: pl.Series, labels: pl.Series) -> bool:
    if column.dtype.is_nested():
        return False
    pairs = pl.DataFrame({"value": column, "label": labels}).drop_nulls("label")
    values = pairs["value"].n_unique()
    return (
        labels.drop_nulls().n_unique() > 1 and values * ENOUGH_TO_JUDGE <= pairs.height and pairs.n_unique() == values
    )
