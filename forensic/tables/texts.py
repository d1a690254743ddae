"""Work on a column of text or labels without making a Python string of each."""

from collections.abc import Callable

import numpy as np
import polars as pl
from numpy.typing import NDArray

_FEW = 500
_AT_A_TIME = 1 << 18


def bytes_of(texts: pl.Series) -> tuple[bytes, NDArray[np.uint32]]:
    """All of them end to end, for a compiled loop, and the size of each. Null is empty."""
    return texts.str.join("").cast(pl.Binary).item(), texts.str.len_bytes().fill_null(0).to_numpy()


def holds_for(labels: pl.Series, test: Callable[[pl.Series], pl.Series]) -> NDArray[np.bool_]:
    """A test on text, made once for each distinct label. It is false for null."""
    if len(labels) <= _FEW or labels.dtype != pl.Categorical:
        return (test(labels.cast(pl.String)).fill_null(False) & labels.is_not_null()).to_numpy()
    codes = (
        (labels.to_physical() + 1).fill_null(0).to_numpy() if labels.has_nulls() else labels.to_physical().to_numpy()
    )
    row_after = np.zeros(codes.max() + 1, np.uint32)
    row_after[codes] = np.arange(1, len(codes) + 1, dtype=np.uint32)
    holds = np.zeros(len(row_after), np.bool_)
    for start in range(0, len(holds), _AT_A_TIME):
        if len(present := start + np.flatnonzero(row_after[start : start + _AT_A_TIME])):
            holds[present] = holds_for(labels.gather(row_after[present] - 1).cast(pl.String), test)
    return holds[codes]
