"""The compiled half of reading a log: find each cell in a block of lines, then read the cells a column at a time."""

import numpy as np
from numpy.typing import NDArray

# Where cells lie in their block. The last axis holds a start and a size, which is -1 for an unset cell.
Spans = NDArray[np.int32]


def as_spans(packed: bytes) -> Spans:
    return np.frombuffer(packed, np.int32).reshape(-1, 2)
