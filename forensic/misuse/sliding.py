"""The loops that slide a window of time over sorted events."""

# mypy: disable-error-code=valid-type
import cython
import numpy as np

from forensic.tables.grouping import Indices


def sliding_windows(groups: Indices, times: Indices, span: cython.longlong) -> tuple[Indices, Indices]:
    """The first and last row of the window that ends at each distinct time. Rows are sorted by group and time."""
    size: cython.Py_ssize_t = len(groups)
    starts, ends = np.empty(size, np.int64), np.empty(size, np.int64)
    group: cython.const[cython.longlong][:] = groups
    time: cython.const[cython.longlong][:] = times
    start: cython.longlong[:] = starts
    end: cython.longlong[:] = ends
    count: cython.Py_ssize_t = 0
    oldest: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    for row in range(size):
        while group[oldest] != group[row] or time[row] - time[oldest] > span:
            oldest += 1
        if row + 1 == size or group[row + 1] != group[row] or time[row + 1] != time[row]:
            start[count], end[count] = oldest, row
            count += 1
    return starts[:count], ends[:count]


def distinct_in_windows(numbers: Indices, starts: Indices, ends: Indices) -> Indices:
    """How many distinct numbers each window holds. Windows only move forward."""
    counts = np.empty(len(starts), np.int64)
    number: cython.const[cython.longlong][:] = numbers
    start: cython.const[cython.longlong][:] = starts
    end: cython.const[cython.longlong][:] = ends
    count: cython.longlong[:] = counts
    held: cython.int[:] = np.zeros(numbers.max() + 1, np.int32)
    distinct: cython.Py_ssize_t = 0
    entered: cython.Py_ssize_t = 0
    left: cython.Py_ssize_t = 0
    window: cython.Py_ssize_t
    for window in range(len(start)):
        while entered <= end[window]:
            distinct += held[number[entered]] == 0
            held[number[entered]] += 1
            entered += 1
        while left < start[window]:
            held[number[left]] -= 1
            distinct -= held[number[left]] == 0
            left += 1
        count[window] = distinct
    return counts
