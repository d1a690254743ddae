"""How well verdicts match labels."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import average_precision_score, roc_auc_score

from forensic.anomaly.plain import Floats
from forensic.learning.examples import NORMAL, Codes


@dataclass(frozen=True)
class ClassMetrics:
    name: str
    rows: int
    precision: float | None
    recall: float | None
    f1: float | None
    flagged: float | None
    """The share called an attack, by any name."""


@dataclass(frozen=True)
class Metrics:
    """The first seven are for attack against normal. A figure that the rows cannot give is None."""

    accuracy: float
    false_positive_rate: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    auc: float | None
    average_precision: float | None
    class_accuracy: float
    macro_f1: float
    """Over the classes that the rows hold."""
    classes: list[ClassMetrics]
    confusion: list[list[int]]
    """A row for each true class, and a column for each verdict."""


def measure(truth: Codes, verdicts: Codes, evidence: Floats, classes: Sequence[str]) -> Metrics:
    size = len(classes)
    confusion = np.bincount(truth * size + verdicts, minlength=size**2).reshape(size, size)
    by_class = [
        ClassMetrics(
            name,
            rows,
            *_retrieval(int(row[code]), int(confusion[:, code].sum()), rows),
            _share(int(row[1:].sum()), rows),
        )
        for code, (name, row, rows) in enumerate(zip(classes, confusion, confusion.sum(axis=1).tolist(), strict=True))
    ]
    is_attack, flagged = truth != NORMAL, verdicts != NORMAL
    has_both = is_attack.any() and not is_attack.all()
    return Metrics(
        float((is_attack == flagged).mean()),
        by_class[NORMAL].flagged,
        *_retrieval(int((is_attack & flagged).sum()), int(flagged.sum()), int(is_attack.sum())),
        float(roc_auc_score(is_attack, evidence)) if has_both else None,
        float(average_precision_score(is_attack, evidence)) if has_both else None,
        float((truth == verdicts).mean()),
        float(np.mean([each.f1 or 0 for each in by_class if each.rows])),
        by_class,
        confusion.tolist(),
    )


def _retrieval(right: int, called: int, present: int) -> tuple[float | None, float | None, float | None]:
    return _share(right, called), _share(right, present), _share(2 * right, called + present)


def _share(part: int, whole: int) -> float | None:
    return float(part / whole) if whole else None
