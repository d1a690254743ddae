"""The compiled walk of decision trees stored in preorder.

A node is 0 for a leaf, or 1 + 2 * feature + (1 if missing values go left). A split's left child is the next node.
"""

# mypy cannot read the memory view types.
# mypy: disable-error-code="valid-type"

import cython


def link(nodes: cython.const[cython.ushort][::1], ends: cython.int[::1], open_splits: cython.int[::1]) -> int:
    """Set each split's entry in `ends` to its right child, and count the trees; -1 if the last is unfinished."""
    depth: cython.Py_ssize_t = 0
    trees: cython.Py_ssize_t = 0
    finished: cython.bint = True
    node: cython.int
    for node in range(nodes.shape[0]):
        finished = False
        if nodes[node]:
            open_splits[depth] = node
            depth += 1
        elif depth:
            depth -= 1
            ends[open_splits[depth]] = node + 1
        else:
            ends[node] = -1
            trees += 1
            finished = True
    return trees if finished else -1


@cython.cfunc
@cython.nogil
@cython.inline
def _partition(
    column: cython.pointer[cython.const[cython.float]],
    threshold: cython.float,
    missing_left: cython.bint,
    rows: cython.p_int,
    count: cython.Py_ssize_t,
    left: cython.p_int,
    right: cython.p_int,
) -> cython.Py_ssize_t:
    """Deal rows to two lists without a branch, which the processor could not predict. Returns how many went left."""
    lefts: cython.Py_ssize_t = 0
    rights: cython.Py_ssize_t = 0
    at: cython.Py_ssize_t
    row: cython.int
    if missing_left:
        for at in range(count):
            row = rows[at]
            left[at - rights] = row
            right[rights] = row
            rights += column[row] >= threshold
        return count - rights
    for at in range(count):
        row = rows[at]
        left[lefts] = row
        right[at - lefts] = row
        lefts += column[row] < threshold
    return lefts


@cython.boundscheck(False)
@cython.wraparound(False)
def add_leaves(
    matrix: cython.const[cython.float][::1, :],
    nodes: cython.const[cython.ushort][::1],
    ends: cython.const[cython.int][::1],
    slots: cython.const[cython.int][::1],
    thresholds: cython.const[cython.float][::1],
    leaves: cython.const[cython.float][:, ::1],
    roots: cython.const[cython.int][::1],
    outputs: cython.const[cython.ushort][::1],
    totals: cython.double[:, ::1],
    lists: cython.int[:, ::1],
    pending: cython.int[:, ::1],
) -> None:
    """Add the leaf that each row reaches in each tree to `totals`. The caller has checked every index.

    A block of rows flows down a tree together, so a split is read once a block and its column stays in the cache.
    `lists` is room for three blocks of row numbers, and `pending` for as many right branches as a block has rows.
    """
    block: cython.Py_ssize_t = lists.shape[1]
    first: cython.Py_ssize_t = 0
    size: cython.Py_ssize_t
    tree: cython.Py_ssize_t
    node: cython.Py_ssize_t
    start: cython.Py_ssize_t
    count: cython.Py_ssize_t
    lefts: cython.Py_ssize_t
    waiting: cython.Py_ssize_t
    at: cython.Py_ssize_t
    output: cython.Py_ssize_t
    split: cython.int
    value: cython.double
    total: cython.p_double
    rows: cython.p_int
    current: cython.p_int = cython.address(lists[0, 0])
    deferred: cython.p_int = cython.address(lists[1, 0])
    everyone: cython.p_int = cython.address(lists[2, 0])
    with cython.nogil:
        for at in range(block):
            everyone[at] = at
        while first < matrix.shape[0]:
            size = min(block, matrix.shape[0] - first)
            for tree in range(roots.shape[0]):
                node, rows, count, start, waiting = roots[tree], everyone, size, 0, 0
                while True:
                    if nodes[node]:
                        split = nodes[node] - 1
                        lefts = _partition(
                            cython.address(matrix[first, split >> 1]),
                            thresholds[slots[node]],
                            split & 1,
                            rows,
                            count,
                            current,
                            deferred + start,
                        )
                        if lefts < count:
                            pending[waiting, 0], pending[waiting, 1] = ends[node], count - lefts
                            waiting += 1
                            start += count - lefts
                        if lefts:
                            node, rows, count = node + 1, current, lefts
                            continue
                    else:
                        for output in range(leaves.shape[1]):
                            value = leaves[slots[node], output]
                            total = cython.address(totals[outputs[tree] + output, first])
                            if value != 0:
                                for at in range(count):
                                    total[rows[at]] += value
                    if not waiting:
                        break
                    waiting -= 1
                    node, count = pending[waiting, 0], pending[waiting, 1]
                    start -= count
                    rows = deferred + start
            first += size
