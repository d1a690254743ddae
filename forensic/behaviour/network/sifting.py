"""Finds the few groups that are worth a closer look, several times faster than grouping every row would.

Keys are hashed, so a small group may get through with a large one. A large one always does.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

_ODD = np.uint64(0x9E3779B97F4A7C15)
_MEMBER_BITS = np.uint64(24)


def heavy(keys: pl.Series, least: float, weights: pl.Series | None = None) -> pl.Series:
    """For each row, whether the rows with its key number, or weigh, at least so much."""
    bits = len(keys).bit_length() + 1
    slots = (_hashes(keys) >> np.uint64(64 - bits)).view(np.int64)
    totals = np.bincount(slots, None if weights is None else weights.fill_null(0).to_numpy())
    return pl.Series(totals[slots] >= least)


def varied(keys: pl.Series, members: pl.Series, least: int) -> pl.Series:
    """The keys that occur with at least so many distinct members."""
    if len(keys) < least:
        return keys.clear()
    groups = _hashes(keys) >> _MEMBER_BITS
    pairs = np.sort(groups << _MEMBER_BITS | _numbers(members) & np.uint64((1 << int(_MEMBER_BITS)) - 1))
    owners = pairs[np.append(True, pairs[1:] != pairs[:-1])] >> _MEMBER_BITS
    later = owners[least - 1 :]
    large = later[later == owners[: len(later)]]
    return keys.filter(pl.Series(groups).is_in(pl.Series(large).implode())).unique() if len(large) else keys.clear()


def _numbers(values: pl.Series) -> NDArray[np.uint64]:
    numbers = values.to_physical().cast(pl.Int64)
    return (numbers.fill_null(0) if numbers.has_nulls() else numbers).to_numpy().view(np.uint64)


def _hashes(keys: pl.Series) -> NDArray[np.uint64]:
    once = _numbers(keys) * _ODD
    return (once ^ once >> np.uint64(32)) * _ODD
