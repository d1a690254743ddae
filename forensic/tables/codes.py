"""Any column as integers, for grouping."""

import numpy as np
import polars as pl

from forensic.tables.grouping import Indices

NULL = np.iinfo(np.int64).min


def codes_of(values: pl.Series) -> Indices:
    """Numbers that are equal where the values are, and NULL for null. Integers and times stand for themselves."""
    plain = values.to_physical()
    if plain.dtype == pl.UInt64:
        plain = plain.reinterpret(signed=True)
    if plain.dtype.is_integer() or plain.dtype == pl.Boolean:
        codes = plain.cast(pl.Int64)
        return (codes.fill_null(NULL) if codes.null_count() else codes).to_numpy()
    hashes = values.hash().to_numpy().view(np.int64)
    return np.where(values.is_null().to_numpy(), NULL, hashes) if values.null_count() else hashes
