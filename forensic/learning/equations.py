"""Equations 4 to 6 of the SSHIDS paper: accuracy, false positives and efficiency over labelled and unlabelled data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from forensic.anomaly.plain import Floats
from forensic.learning.examples import Mask


@dataclass(frozen=True)
class DataType:
    """The verdicts on one kind of row, with the kind's weight W and the cost T of processing one."""

    weight: float
    cost: float
    is_attack: Mask
    flagged: Mask
    row_weights: Floats


def detection_accuracy(kinds: Sequence[DataType]) -> float:
    """Equation 4."""
    right = sum(kind.weight * kind.row_weights[kind.flagged == kind.is_attack].sum() for kind in kinds)
    return float(right / sum(kind.weight * kind.row_weights.sum() for kind in kinds))


def false_positive_rate(kinds: Sequence[DataType]) -> float | None:
    """Equation 5, if any row is normal."""
    normal = sum(kind.weight * kind.row_weights[~kind.is_attack].sum() for kind in kinds)
    flagged = sum(kind.weight * kind.row_weights[~kind.is_attack & kind.flagged].sum() for kind in kinds)
    return float(flagged / normal) if normal else None


def computational_efficiency(kinds: Sequence[DataType]) -> float:
    """Equation 6: rows for each unit of cost."""
    return float(np.average([1 / kind.cost for kind in kinds], weights=[kind.weight for kind in kinds]))
