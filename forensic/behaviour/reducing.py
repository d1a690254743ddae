"""The loop behind `Groups`, which reads a column where it lies."""

# mypy: disable-error-code=valid-type
from typing import Any, Literal

import cython
import numpy as np
from numpy.typing import NDArray

from forensic.tables.grouping import Indices


@cython.wraparound(False)
def reduced(
    how: Literal["sum", "least", "greatest"], values: NDArray[Any], rows: Indices, groups: Indices, count: int
) -> NDArray[np.float64]:
    """For each group, of the values in its rows. An extreme leaves NaN aside, and is NaN for want of any other."""
    is_sum: cython.bint = how == "sum"
    is_least: cython.bint = how == "least"
    is_flag: cython.bint = values.dtype == np.bool_
    is_whole: cython.bint = values.dtype == np.int64
    flag: cython.const[cython.uchar][:] = values.view(np.uint8) if is_flag else None
    whole: cython.const[cython.longlong][:] = values if is_whole else None
    real: cython.const[cython.double][:] = None if is_flag or is_whole else values.astype(np.float64, copy=False)
    row: cython.const[cython.longlong][:] = rows
    group: cython.const[cython.longlong][:] = groups
    results = np.zeros(count) if is_sum else np.full(count, np.nan)
    result: cython.double[::1] = results
    at: cython.Py_ssize_t
    with cython.nogil:
        for at in range(row.shape[0]):
            value: cython.double = flag[row[at]] if is_flag else whole[row[at]] if is_whole else real[row[at]]
            so_far: cython.double = result[group[at]]
            if is_sum:
                result[group[at]] = so_far + value
            elif so_far != so_far or (value < so_far if is_least else value > so_far):
                result[group[at]] = value
    return results
