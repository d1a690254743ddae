"""From a table's columns to the numbers that a model reads."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from forensic.anomaly.plain import Fields, Floats, Plain, pack, require
from forensic.errors import InputError
from forensic.phrasing import some

MAX_FEATURES = 2000


def folded(text: pl.Expr) -> pl.Expr:
    """Text without regard to letter case, spacing or how an accent is encoded. Blank is missing."""
    tidy = (
        text.cast(pl.String)
        .str.normalize("NFKC")
        .str.replace_all(r"[\s\p{C}]+", " ")
        .str.strip_chars()
        .str.to_lowercase()
    )
    return pl.when(tidy != "").then(tidy)


def holds_numbers(dtype: pl.DataType) -> bool:
    return dtype.is_numeric() or dtype in (pl.Boolean, pl.Null)


@dataclass(frozen=True)
class Encoding:
    """The features by name, and the known values of those that are text."""

    features: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]

    def encode(self, frame: pl.DataFrame) -> Floats:
        """A column for each feature. Nulls, infinities and unknown categories become NaN, which means missing."""
        columns = {column.name: column for column in frame}
        if absent := [name for name in self.features if name not in columns]:
            raise InputError(f"the model needs features that this data lacks: {some(absent, 5)}")
        matrix = np.empty((frame.height, len(self.features)), dtype=np.float32, order="F")
        with np.errstate(over="ignore"):
            for index, name in enumerate(self.features):
                matrix[:, index] = self._numbers(columns[name])
        matrix[np.isinf(matrix)] = np.nan
        return matrix

    def _numbers(self, column: pl.Series) -> Floats:
        if column.name in self.categories and not column.dtype.is_nested():
            codes = {category: code for code, category in enumerate(self.categories[column.name])}
            coded = folded(pl.lit(column)).replace_strict(codes, default=None, return_dtype=pl.Float32)
            return pl.select(coded).to_series().to_numpy()
        if not holds_numbers(column.dtype):
            raise InputError(f"the model needs numbers in column '{column.name}', which holds {column.dtype}")
        return (column if column.dtype.is_float() else column.cast(pl.Float32)).to_numpy()

    def plain(self) -> Plain:
        return {"features": self.features, "categories": dict(self.categories)}

    @classmethod
    def read(cls, fields: Fields) -> "Encoding":
        features, categories = fields.names("features"), fields.part("categories")
        require(0 < len(features) <= MAX_FEATURES, "it has no features, or too many")
        require(set(categories.plain) <= set(features), "'categories' names an unknown feature")
        return cls(features, {name: categories.names(name) for name in categories.plain})


@dataclass(frozen=True)
class Scaling:
    """Min-max scaling."""

    factors: Floats
    shifts: Floats

    def apply(self, matrix: Floats) -> Floats:
        return matrix * self.factors + self.shifts

    def plain(self) -> Plain:
        return {"factors": pack(self.factors), "shifts": pack(self.shifts)}

    @classmethod
    def read(cls, fields: Fields, width: int) -> "Scaling":
        return cls(fields.array("factors", width), fields.array("shifts", width))


@dataclass(frozen=True)
class Projection:
    """Principal components. A missing value counts as the mean."""

    means: Floats
    components: Floats

    def apply(self, matrix: Floats) -> Floats:
        return np.nan_to_num(matrix - self.means) @ self.components.T

    def plain(self) -> Plain:
        return {"means": pack(self.means), "components": pack(self.components)}

    @classmethod
    def read(cls, fields: Fields, width: int) -> "Projection":
        components = fields.array("components", -1, width)
        require(0 < len(components) <= width, "'components' has the wrong length")
        return cls(fields.array("means", width), components)


def single_precision(matrix: Floats) -> Floats:
    """What every learner trains on and every scorer reads, so that both fall on the same side of a threshold."""
    if matrix.dtype == np.float32:
        return matrix
    largest = np.finfo(np.float32).max
    return np.clip(matrix, -largest, largest).astype(np.float32)
