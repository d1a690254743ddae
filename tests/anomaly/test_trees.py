import numpy as np
import pytest

from forensic.anomaly.trees import BLOCK_ROWS, Trees
from forensic.learning.preorder import LinkedTree, pack_trees


def random_tree(random, splits, output):
    left, right = [-1], [-1]
    for _ in range(splits):
        node = random.choice([node for node, child in enumerate(left) if child < 0])
        left[node], right[node] = len(left), len(left) + 1
        left, right = [*left, -1, -1], [*right, -1, -1]
    size = len(left)
    thresholds = random.integers(-9, 9, size) / 10
    values = random.integers(-9, 9, (size, 2)).astype(float)
    return LinkedTree(left, right, random.integers(3, size=size), thresholds, random.random(size) < 0.5, values, output)


def leaves_reached(tree, matrix):
    nodes, left, right = np.zeros(len(matrix), dtype=int), np.array(tree.left), np.array(tree.right)
    while (left[nodes] >= 0).any():
        values = matrix[np.arange(len(matrix)), tree.features[nodes]]
        goes_left = np.where(np.isnan(values), tree.missing_left[nodes], values < tree.thresholds[nodes])
        nodes = np.where(left[nodes] < 0, nodes, np.where(goes_left, left[nodes], right[nodes]))
    return tree.values[nodes]


@pytest.mark.parametrize("rows", [1, 7, BLOCK_ROWS, 2 * BLOCK_ROWS + 3])
def test_the_walk_agrees_with_following_links_even_on_a_threshold(rows):
    random = np.random.default_rng(rows)
    trees = [random_tree(random, splits, splits % 2) for splits in (0, 1, 2, 9, 60, 0)]
    matrix = np.where(random.random((rows, 3)) < 0.1, np.nan, random.integers(-9, 9, (rows, 3)) / 10).astype("f4")
    expected = np.ones((rows, 3))
    for tree in trees:
        expected[:, tree.output : tree.output + 2] += leaves_reached(tree, matrix)
    np.testing.assert_array_equal(pack_trees(trees, np.ones(3)).apply(matrix), expected)


def test_a_tree_deeper_than_a_block_sheds_a_row_at_every_level():
    depth = BLOCK_ROWS + 500
    nodes = np.repeat([1, 0], [depth, depth + 1]).astype("u2")
    steps = np.arange(depth + 1, dtype="f4")
    trees = Trees(nodes, steps[:0:-1].copy(), steps[:, None], np.zeros(1, "u2"), np.zeros(1))
    np.testing.assert_array_equal(trees.apply(steps[:, None]), steps[:, None])
