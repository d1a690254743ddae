"""The loops that group rows. Each is one pass, and costs next to nothing on a few rows."""

# mypy: disable-error-code=valid-type
import cython
import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def number_pairs(groups: Indices | None, keys: Indices) -> tuple[Indices, Indices]:
    """Numbers each distinct (group, key) in order of appearance. Gives rows' numbers and numbers' first rows."""
    size: cython.Py_ssize_t = len(keys)
    numbers, firsts = np.empty(size, np.int64), np.empty(size, np.int64)
    grouped: cython.bint = groups is not None
    group: cython.const[cython.longlong][:] = groups if grouped else keys
    key: cython.const[cython.longlong][:] = keys
    number: cython.longlong[:] = numbers
    first: cython.longlong[:] = firsts
    slots: cython.int[:] = np.full(1024, -1, np.int32)
    mask: cython.Py_ssize_t = 1023
    count: cython.Py_ssize_t = 0
    row: cython.Py_ssize_t
    slot: cython.Py_ssize_t
    seen: cython.Py_ssize_t
    with cython.nogil:
        for row in range(size):
            slot = _mixed(group[row], key[row]) & mask
            while slots[slot] >= 0:
                seen = first[slots[slot]]
                if key[seen] == key[row] and group[seen] == group[row]:
                    break
                slot = (slot + 1) & mask
            if slots[slot] >= 0:
                number[row] = slots[slot]
                continue
            number[row], first[count], slots[slot] = count, row, count
            count += 1
            if count * 2 > mask:  # the table starts small so that it stays in the processor's cache
                mask = mask * 4 + 3
                with cython.gil:
                    slots = np.full(mask + 1, -1, np.int32)
                for seen in range(count):
                    slot = _mixed(group[first[seen]], key[first[seen]]) & mask
                    while slots[slot] >= 0:
                        slot = (slot + 1) & mask
                    slots[slot] = seen
    return numbers, firsts[:count]


@cython.cfunc
@cython.nogil
@cython.inline
@cython.exceptval(check=False)
def _mixed(group: cython.ulonglong, key: cython.ulonglong) -> cython.Py_ssize_t:
    odd: cython.ulonglong = 0x9E3779B97F4A7C15
    mixed: cython.ulonglong = (group * odd + key) * odd
    return ((mixed ^ (mixed >> 32)) * odd) >> 33


def order_by_group(groups: Indices) -> Indices:
    """The rows in order of group, and otherwise as they were."""
    sizes = np.bincount(groups)
    ordered = np.empty(len(groups), np.int64)
    group: cython.const[cython.longlong][:] = groups
    free: cython.longlong[:] = np.cumsum(sizes) - sizes
    order: cython.longlong[:] = ordered
    row: cython.Py_ssize_t
    for row in range(len(group)):
        order[free[group[row]]] = row
        free[group[row]] += 1
    return ordered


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
