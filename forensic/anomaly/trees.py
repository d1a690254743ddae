"""A saved ensemble of decision trees."""

import numpy as np
from numpy.typing import NDArray

from forensic.anomaly import tree_walk
from forensic.anomaly.plain import Fields, Floats, Plain, pack, require

BLOCK_ROWS = 4096


class Trees:
    """Trees in preorder, one after another: with no child indices there can be no cycle.

    A row goes left where its value is below the split's threshold. Each tree adds its leaf's values to the
    outputs, which start at `bias`, from the one that `outputs` gives for that tree onwards.
    """

    def __init__(
        self, nodes: NDArray[np.uint16], thresholds: Floats, leaves: Floats, outputs: NDArray[np.uint16], bias: Floats
    ) -> None:
        self.nodes, self.thresholds, self.leaves, self.outputs, self.bias = nodes, thresholds, leaves, outputs, bias
        self._ends = np.zeros(len(nodes), dtype=np.int32)
        count = tree_walk.link(nodes, self._ends, np.empty_like(self._ends))
        require(count == len(outputs) > 0, "'nodes' does not hold the stated number of whole trees")
        splits = nodes != 0
        splits_so_far = np.cumsum(splits, dtype=np.int32)
        require(len(thresholds) == splits_so_far[-1], "'thresholds' has the wrong length")
        require(len(leaves) == len(nodes) - len(thresholds), "'leaves' has the wrong length")
        require(int(outputs.max()) + leaves.shape[1] <= len(bias), "a tree adds to an output that does not exist")
        self._slots = np.where(splits, splits_so_far - 1, np.arange(len(nodes), dtype=np.int32) - splits_so_far)
        self._roots = np.append(0, np.flatnonzero(self._ends == -1)[:-1] + 1).astype(np.int32)
        self._width = (int(nodes.max()) + 1) // 2

    def apply(self, matrix: Floats) -> Floats:
        require(self._width <= matrix.shape[1], "a tree splits on a feature that does not exist")
        totals = np.repeat(self.bias[:, None], len(matrix), axis=1)
        if len(matrix):
            tree_walk.add_leaves(
                np.asfortranarray(matrix),
                self.nodes,
                self._ends,
                self._slots,
                self.thresholds,
                self.leaves,
                self._roots,
                self.outputs,
                totals,
                np.empty((3, BLOCK_ROWS), dtype=np.int32),
                np.empty((BLOCK_ROWS, 2), dtype=np.int32),
            )
        return totals.T

    def plain(self) -> Plain:
        return {
            "bias": pack(self.bias),
            "outputs": pack(self.outputs, "<u2"),
            "leaf_width": self.leaves.shape[1],
            "nodes": pack(self.nodes, "<u2"),
            "thresholds": pack(self.thresholds, "<f4"),
            "leaves": pack(self.leaves, "<f4"),
        }

    @classmethod
    def read(cls, fields: Fields, width: int, outputs: int) -> "Trees":
        leaf_width = fields.get("leaf_width", int)
        require(0 < leaf_width <= outputs, "'leaf_width' is out of range")
        trees = cls(
            fields.array("nodes", -1, dtype="<u2", finite=False),
            fields.array("thresholds", -1, dtype="<f4", finite=False),
            fields.array("leaves", -1, leaf_width, dtype="<f4"),
            fields.array("outputs", -1, dtype="<u2"),
            fields.array("bias", outputs),
        )
        require(trees._width <= width, "a tree splits on a feature that does not exist")
        return trees
