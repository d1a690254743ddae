"""A table and its labels as the arrays that learners take."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.anomaly.model import MAX_CLASSES
from forensic.anomaly.plain import Floats
from forensic.anomaly.preparation import MAX_FEATURES, Encoding, folded, holds_numbers
from forensic.errors import InputError
from forensic.phrasing import first_few

Codes = NDArray[np.intp]
Mask = NDArray[np.bool_]
Column = pl.Series | Sequence[Any] | NDArray[Any]

UNLABELLED = -1
NORMAL = 0
NORMAL_NAMES = ("normal", "benign", "clean", "0", "false", "no", "none")
NO_LABEL = ["-", "?", "na", "n/a", "#n/a", "nan", "null", "unlabelled", "unlabeled"]
MAX_CATEGORIES = 1000


@dataclass(frozen=True)
class Examples:
    encoding: Encoding
    classes: tuple[str, ...]
    matrix: Floats
    labels: Codes
    weights: Floats
    groups: Codes | None
    sources: Codes | None

    def take(self, rows: Codes | Mask) -> "Examples":
        arrays: dict[str, Any] = {name: value[rows] for name, value in vars(self).items() if type(value) is np.ndarray}
        return replace(self, **arrays)


def gather_examples(
    table: pl.DataFrame,
    labels: Column,
    normal: str | None = None,
    groups: Column | None = None,
    sources: Column | None = None,
    weights: Column | None = None,
) -> Examples:
    for name, column in {"labels": labels, "groups": groups, "sources": sources, "weights": weights}.items():
        if column is not None and len(column) != table.height:
            raise InputError(f"there are {len(column):,} {name} for {table.height:,} rows")
    row_weights = np.ones(table.height) if weights is None else np.asarray(weights, dtype=np.float64)
    if not (np.isfinite(row_weights) & (row_weights >= 0)).all():
        raise InputError("every weight must be a number, and none negative")
    names = label_names(labels)
    classes = _classes(names.filter(row_weights > 0), normal)
    encoding = _encoding(table)
    codes = label_codes(names, classes)
    codes[row_weights == 0] = UNLABELLED
    return Examples(encoding, classes, encoding.encode(table), codes, row_weights, _codes(groups), _codes(sources))


def label_names(labels: Column) -> pl.Series:
    """Labels as tidy text, null for an unlabelled row. `1`, `1.0` and ` 1 ` are one label."""
    series = pl.Series("label", labels, strict=False)
    if series.dtype.is_nested() or series.dtype in (pl.Binary, pl.Duration):
        raise InputError(f"labels must be text or numbers, not {series.dtype}")
    series = series.cast(pl.String)
    text = folded(pl.lit(spellings := series.unique()))
    names = pl.select(pl.when(~text.is_in(NO_LABEL)).then(text).str.replace(r"^(-?\d+)[.,]0+$", "${1}")).to_series()
    return series.replace(spellings, names)


def label_codes(names: pl.Series, classes: Sequence[str]) -> Codes:
    codes = {name: code for code, name in enumerate(classes)}
    return names.replace_strict(codes, default=UNLABELLED, return_dtype=pl.Int64).to_numpy().astype(np.intp)


def _classes(names: pl.Series, normal: str | None) -> tuple[str, ...]:
    found = names.drop_nulls().unique().sort().to_list()
    if not found:
        raise InputError("no row has a label: label some normal rows and some attacks")
    if len(found) > MAX_CLASSES:
        raise InputError(f"the labels take {len(found):,} values, and at most {MAX_CLASSES} classes can be learnt")
    listed = first_few(found, 8)
    if len(found) == 1:
        raise InputError(f"every labelled row is '{listed}': label some normal rows and some attacks")
    if normal is None and "-1" in found:
        raise InputError("the label -1 may mean unlabelled or a class: leave it blank, or give --normal to keep it")
    wanted = NORMAL_NAMES if normal is None else label_names([normal]).to_list()
    candidates = [name for name in found if name in wanted]
    if len(candidates) != 1:
        raise InputError(f"cannot tell which label means normal: give --normal with one of {listed}")
    return (candidates[0], *(name for name in found if name != candidates[0]))


def _encoding(table: pl.DataFrame) -> Encoding:
    if not 0 < table.width <= MAX_FEATURES:
        raise InputError(f"the table has {table.width:,} feature columns, and needs from 1 to {MAX_FEATURES:,}")
    categories = {}
    for column in table:
        if not column.name.isprintable():
            raise InputError(f"the column name {column.name!r} holds a control character")
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            counts = pl.select(folded(pl.lit(column)).alias("value")).to_series().drop_nulls().value_counts()
            commonest = counts.sort("count", "value", descending=[True, False]).head(MAX_CATEGORIES)
            categories[column.name] = tuple(commonest["value"].sort())
        elif not holds_numbers(column.dtype):
            raise InputError(
                f"column '{column.name}' holds {column.dtype}, not numbers or text: leave it out with --drop"
            )
    return Encoding(tuple(table.columns), categories)


def _codes(column: Column | None) -> Codes | None:
    """Equal values get one code, and blanks share another."""
    if column is None:
        return None
    return pl.Series(column).rank("dense").fill_null(0).to_numpy().astype(np.intp)
