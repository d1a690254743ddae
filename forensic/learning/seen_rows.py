"""A model's memory of the rows that it trained on, so that none is taken for a test. It costs four bytes a row."""

import numpy as np
from numpy.typing import NDArray

from forensic.anomaly.model import Model
from forensic.anomaly.plain import DamagedModelError, Fields, Floats, pack
from forensic.errors import InputError
from forensic.learning.examples import Mask

KEY = "seen_rows"  # in a model's `about`

_SPACING = 1 << 26  # the mean gap between prints; a new row is mistaken for a seen one once in this many
_MULTIPLIERS = (np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB))  # SplitMix64's


def remember(matrix: Floats) -> str:
    """The gaps between the sorted prints of the distinct rows."""
    hashes = np.sort(_hashes(matrix))
    hashes = hashes[np.append(True, hashes[1:] != hashes[:-1])]
    return pack(np.diff(np.sort(_prints(hashes, len(hashes))), prepend=0), "<u4")


def seen_by(model: Model, matrix: Floats) -> Mask:
    """The rows that are the same as one that it trained on, in every feature that it reads."""
    try:
        known = np.cumsum(Fields(model.about).array(KEY, -1, dtype="<u4"), dtype=np.int64)
    except DamagedModelError as error:
        raise InputError(f"the model is damaged: {error}") from error
    if not len(known):
        raise InputError(f"the model is damaged: '{KEY}' is empty")
    prints = _prints(_hashes(matrix), len(known))
    return known[np.searchsorted(known[:-1], prints)] == prints


def _prints(hashes: NDArray[np.uint64], count: int) -> NDArray[np.int64]:
    return (hashes % np.uint64(count * _SPACING)).astype(np.int64)


def _hashes(matrix: Floats) -> NDArray[np.uint64]:
    """Our own, since a library's may change with its version."""
    hashes = np.ones(len(matrix), np.uint64)
    for column in matrix.T:
        # Adding zero makes -0 plain 0.
        hashes += (np.where(np.isnan(column), np.inf, column) + 0).astype(np.float32).view(np.uint32)
        for multiplier in _MULTIPLIERS:
            hashes *= multiplier
            hashes ^= hashes >> np.uint64(31)
    return hashes
