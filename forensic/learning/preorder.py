"""Turn the libraries' trees, which link nodes by index, into the saved form."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic.anomaly.plain import Floats
from forensic.anomaly.trees import Trees
from forensic.learning.examples import Codes, Mask


@dataclass(frozen=True)
class LinkedTree:
    """A value for each node, the root first. A leaf's children are -1."""

    left: Sequence[int]
    right: Sequence[int]
    features: Codes
    thresholds: Floats
    """A row goes left where its value is below this."""
    missing_left: Mask
    values: Floats
    output: int = 0

    def preorder(self) -> Codes:
        order, waiting = [], [0]
        while waiting:
            order.append(node := waiting.pop())
            if self.left[node] >= 0:
                waiting += self.right[node], self.left[node]
        return np.array(order)


def pack_trees(trees: Sequence[LinkedTree], bias: Floats) -> Trees:
    nodes, thresholds, leaves = [], [], []
    for tree in trees:
        order = tree.preorder()
        splits = np.array(tree.left)[order] >= 0
        nodes.append(np.where(splits, 1 + 2 * tree.features[order] + tree.missing_left[order], 0))
        thresholds.append(tree.thresholds[order[splits]])
        leaves.append(tree.values[order[~splits]])
    return Trees(
        np.concatenate(nodes).astype(np.uint16),
        _rounded_up(np.concatenate(thresholds)),
        np.ascontiguousarray(np.concatenate(leaves), dtype=np.float32),
        np.array([tree.output for tree in trees], dtype=np.uint16),
        bias,
    )


def _rounded_up(thresholds: Floats) -> Floats:
    """The single-precision thresholds that divide single-precision values exactly as these do."""
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        return np.where(nearest < thresholds, np.nextafter(nearest, np.float32(np.inf)), nearest)
