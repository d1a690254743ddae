"""The loop that most features come to."""

# mypy: disable-error-code=valid-type
import cython
import numpy as np

from forensic.behaviour.windows.rows import Array, Mask, Numbering
from forensic.tables.grouping import Indices


@cython.wraparound(False)
def highest_totals(
    windows: Indices,
    count: int,
    where: Mask | None,
    keys: Numbering | None,
    per: Numbering | None,
    amounts: Array | None,
) -> Array:
    """For each window, the total of the chosen rows in its busiest `per`. Each key counts once."""
    highest = np.zeros(count)
    has_where: cython.bint = where is not None
    has_keys: cython.bint = keys is not None
    has_amounts: cython.bint = amounts is not None
    window: cython.const[cython.longlong][:] = windows
    chosen: cython.const[cython.uchar][:] = None if where is None else where.view(np.uint8)
    amount: cython.const[cython.double][:] = None if amounts is None else amounts.astype(np.float64, copy=False)
    key: cython.const[cython.longlong][:] = keys[0] if keys else None
    seen: cython.uchar[::1] = np.zeros(len(keys[1]) if keys else 0, np.uint8)
    group: cython.const[cython.longlong][:] = per[0] if per else windows
    total: cython.double[::1] = np.zeros(len(per[1]) if per else count)
    peak: cython.double[::1] = highest
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(window.shape[0]):
            if (has_where and not chosen[row]) or (has_keys and seen[key[row]]):
                continue
            if has_keys:
                seen[key[row]] = True
            # Amounts are never negative, so a total is at its highest in the end.
            total[group[row]] += amount[row] if has_amounts else 1
            peak[window[row]] = max(peak[window[row]], total[group[row]])
    return highest
