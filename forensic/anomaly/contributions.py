"""Which features make a row's evidence differ from a usual row's: Shapley values, estimated over fixed orders."""

from collections.abc import Callable

import numpy as np

from forensic.anomaly.plain import Floats

ORDERS = 2
"""Each is also walked backwards, which makes the result exact where features interact only in pairs."""
BLOCK_CELLS = 1 << 22


def contributions(evidence: Callable[[Floats], Floats], rows: Floats, usual: Floats) -> Floats:
    """Turn the usual row into each row a feature at a time, and credit each feature with the change that it made."""
    width = rows.shape[1]
    shuffles = [np.random.default_rng(seed).permutation(width) for seed in range(ORDERS)]
    turns = np.array([*shuffles, *(width - 1 - shuffle for shuffle in shuffles)])
    changed = turns.T[:, None, :, None] < np.arange(width + 1)
    usual = np.broadcast_to(usual, rows.shape)
    result = np.empty(rows.shape)
    block = max(1, BLOCK_CELLS // changed.size)
    for first in range(0, len(rows), block):
        part = slice(first, first + block)
        blends = np.where(changed, rows[part].T[:, :, None, None], usual[part].T[:, :, None, None])
        steps = np.diff(evidence(blends.reshape(width, -1).T).reshape(blends.shape[1:]), axis=2)
        result[part] = np.take_along_axis(steps, turns[None], axis=2).mean(axis=1)
    return result
