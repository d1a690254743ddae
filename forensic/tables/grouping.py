"""The loops that group rows. Each costs next to nothing on a few rows."""

# mypy: disable-error-code=valid-type
import os

import cython
import numpy as np
from cython.cimports.forensic.tables.grouping import Hash, Number, Slots, prefetch
from cython.cimports.libc.stdlib import calloc, free
from cython.cimports.libc.string import memcpy
from numpy.typing import NDArray

Indices = NDArray[np.int64]

_FEWEST_SLOTS = cython.declare(Number, 4096)  # the table starts small, so that it stays in the processor's cache
_CACHED_SLOTS = cython.declare(Number, 1 << 15)
_AHEAD = cython.declare(Number, 16)
# Random in each run, so that no input can choose keys that collide. No result depends on it.
_SECRET = cython.declare(Hash[4])
for _place in range(4):
    _SECRET[_place] = int.from_bytes(os.urandom(8)) | 1


def number_pairs(groups: Indices | None, keys: Indices) -> tuple[Indices, Indices]:
    """Numbers each distinct (group, key) in order of appearance. Gives rows' numbers and numbers' first rows.

    It is several times quicker where the groups are in order.
    """
    size: Number = len(keys)
    if groups is not None and len(groups) != size:
        raise ValueError("groups and keys differ in length")
    numbers, firsts = np.empty(size, np.int64), np.empty(size, np.int64)
    if not size:
        return numbers, firsts
    key: cython.const[Number][::1] = np.ascontiguousarray(keys)
    group: cython.const[Number][::1] = key if groups is None else np.ascontiguousarray(groups)
    number: Number[::1] = numbers
    first: Number[::1] = firsts
    group_at, key_at = cython.address(group[0]), cython.address(key[0])
    number_at, first_at = cython.address(number[0]), cython.address(first[0])
    with cython.nogil:
        count: Number = _number(group_at, key_at, size, number_at, first_at)
    if count < 0:
        raise MemoryError
    return numbers, firsts[:count] if 2 * count > size else firsts[:count].copy()


@cython.cfunc
@cython.nogil
def _number(
    group: cython.pointer[cython.const[Number]],
    key: cython.pointer[cython.const[Number]],
    size: Number,
    number: cython.pointer[Number],
    first: cython.pointer[Number],
) -> Number:
    """Gives how many there are, or -1 for want of memory."""
    row: Number = 1
    while row < size and group[row - 1] <= group[row]:
        row += 1
    in_order: cython.bint = row == size
    table: Slots = Slots(cython.NULL, -1, 0)
    count: Number = 0
    for row in range(size):
        if row and key[row] == key[row - 1] and group[row] == group[row - 1]:
            number[row] = number[row - 1]
            continue
        if in_order and 16 * table.used > _FEWEST_SLOTS and group[row] != group[row - 1]:
            free(table.slots)  # none of those can come again
            table = Slots(cython.NULL, -1, 0)
        if 4 * table.used > (3 if table.mask > _CACHED_SLOTS else 1) * table.mask and not _grow(cython.address(table)):
            return -1
        if table.mask > _CACHED_SLOTS and row + _AHEAD < size:
            prefetch(table.slots + (_tag(group[row + _AHEAD], key[row + _AHEAD]) & table.mask))
        tag: Hash = _tag(group[row], key[row])
        place: Number = tag & table.mask
        while table.slots[place]:
            seen: Number = cython.cast(cython.uint, table.slots[place]) - 1
            if table.slots[place] >> 32 == tag and key[seen] == key[row] and group[seen] == group[row]:
                number[row] = number[seen]
                break
            place = (place + 1) & table.mask
        else:
            table.slots[place] = tag << 32 | (row + 1)
            table.used += 1
            number[row], first[count] = count, row
            count += 1
    free(table.slots)
    return count


@cython.cfunc
@cython.nogil
@cython.inline
def _tag(group: Hash, key: Hash) -> Hash:
    one, other = (key ^ key >> 32) * _SECRET[0], (group ^ group >> 32) * _SECRET[1]
    return ((one ^ one >> 32) * _SECRET[2] + (other ^ other >> 32) * _SECRET[3]) >> 32


@cython.cfunc
@cython.nogil
def _grow(table: cython.pointer[Slots]) -> cython.bint:
    count: Number = max(_FEWEST_SLOTS, (table.mask + 1) * (4 if table.mask < 8 * _CACHED_SLOTS else 2))
    slots = cython.cast(cython.pointer[Hash], calloc(count, cython.sizeof(Hash)))
    for old in range(table.mask + 1 if slots else 0):
        if table.slots[old]:
            place: Number = (table.slots[old] >> 32) & (count - 1)
            while slots[place]:
                place = (place + 1) & (count - 1)
            slots[place] = table.slots[old]
    free(table.slots)
    table.slots, table.mask = slots, count - 1
    return slots != cython.NULL


@cython.wraparound(False)
def order_by_group(groups: Indices, times: Indices | None = None) -> Indices:
    """The rows in order of group, then of time, and otherwise as they were. Rows of group -1 are left out."""
    group: cython.const[Number][:] = groups
    ends: Number[::1] = np.zeros(groups.max(initial=0) + 2, np.int64)
    row: Number
    with cython.nogil:
        for row in range(group.shape[0]):
            ends[group[row] + 1] += group[row] >= 0
        for row in range(1, ends.shape[0]):
            ends[row] += ends[row - 1]
    ordered = np.empty(ends[ends.shape[0] - 1], np.int64)
    order: Number[::1] = ordered
    with cython.nogil:
        for row in range(group.shape[0]):
            if group[row] >= 0:
                order[ends[group[row]]] = row
                ends[group[row]] += 1
    if times is None or not len(ordered):
        return ordered
    time: Number[::1] = times.take(ordered)
    spare: Number[::1] = np.empty(len(ordered) + 1, np.int64)
    time_at, order_at, spare_at = cython.address(time[0]), cython.address(order[0]), cython.address(spare[0])
    start: Number = 0
    with cython.nogil:
        for row in range(ends.shape[0]):
            _sort(time_at + start, order_at + start, ends[row] - start, spare_at)
            start = ends[row]
    return ordered


@cython.cfunc
@cython.nogil
def _sort(
    time: cython.pointer[Number], row: cython.pointer[Number], size: Number, spare: cython.pointer[Number]
) -> cython.void:
    """A stable merge sort, which only reads what is in order already."""
    sorted_size: Number = 1
    while sorted_size < size and time[sorted_size - 1] <= time[sorted_size]:
        sorted_size += 1
    if sorted_size >= size:
        return
    half: Number = size // 2
    if sorted_size < half:
        _sort(time, row, half, spare)
    _sort(time + half, row + half, size - half, spare)
    memcpy(spare, time, half * cython.sizeof(Number))
    memcpy(spare + half, row, half * cython.sizeof(Number))
    left: Number = 0
    right: Number = half
    while left < half:
        out: Number = left + right - half
        if right < size and time[right] < spare[left]:
            time[out], row[out] = time[right], row[right]
            right += 1
        else:
            time[out], row[out] = spare[left], spare[half + left]
            left += 1
