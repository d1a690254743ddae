"""Any column as integers, for grouping."""

import numpy as np
import polars as pl

from forensic.tables.grouping import Indices

NULL = np.iinfo(np.int64).min


def codes_of(values: pl.Series) -> Indices:
    """Numbers that are equal where the values are, and NULL for null. Integers and times stand for themselves."""
    plain = values.to_physical()
    if plain.dtype.is_integer() or plain.dtype == pl.Boolean:
        if plain.null_count():
            return plain.cast(pl.Int64).fill_null(NULL).to_numpy()
        return plain.to_numpy().astype(np.int64, copy=False)
    hashes = values.hash().to_numpy().view(np.int64)
    return np.where(values.is_null().to_numpy(), NULL, hashes) if values.null_count() else hashes
