"""Finds the few groups that are worth a closer look, several times faster than a query on every row would."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from forensic.tables.codes import codes_of
from forensic.tables.grouping import number_pairs

_ODD = np.uint64(0x9E3779B97F4A7C15)
_MEMBER_BITS = np.uint64(24)


def heavy(keys: pl.Series, least: int) -> pl.Series:
    """For each row, whether so many rows have its key."""
    numbers, _ = number_pairs(None, codes_of(keys))
    return pl.Series((np.bincount(numbers) >= least).take(numbers))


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
