"""Choose the evidence that scores 0.8, from rows that the model did not train on."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from forensic.anomaly.calibration import Calibration
from forensic.anomaly.plain import Floats
from forensic.learning.examples import NORMAL, UNLABELLED, Codes

MARGIN = 1e-6
"""Lifts the cut clear of the normal rows that tie just below it."""
SLOPES = (0.05, 5.0)


def calibrate(evidence: Floats, labels: Codes, groups: Codes | None, rate: float, split_by: str) -> Calibration:
    """The lowest cut that at most `rate` of new normal units should reach, but never one where normal is likelier.

    A new unit is as likely to take any rank among n like it, so it passes all but k of them with chance
    (k + 1) / (n + 1). That is the stated rate; with few units it cannot be as low as the one asked for.
    """
    normal, attack = _highest(evidence, labels, groups)
    slope, even_odds = _platt(normal, attack)
    allowed = max(0, int(rate * (len(normal) + 1)) - 1)
    cut = max(float(np.sort(normal)[-1 - allowed]) + MARGIN, even_odds)
    return Calibration(
        cut=cut,
        slope=slope,
        false_positive_rate=(int((normal >= cut).sum()) + 1) / (len(normal) + 1),
        detection_rate=float((attack >= cut).mean()),
        normal_units=len(normal),
        unit="row" if groups is None else "group",
        split_by=split_by,
    )


def _highest(evidence: Floats, labels: Codes, groups: Codes | None) -> tuple[Floats, Floats]:
    """The highest evidence of each normal unit, and of each attacking unit while it attacks."""
    if groups is None:
        return evidence[labels == NORMAL], evidence[labels > NORMAL]
    highest = np.full((2, groups.max() + 1), -np.inf)
    known = labels != UNLABELLED
    np.maximum.at(highest, ((labels[known] > NORMAL).astype(np.intp), groups[known]), evidence[known])
    normal, attack = np.isfinite(highest)
    innocent = normal & ~attack
    return highest[0, innocent if innocent.any() else normal], highest[1, attack]


def _platt(normal: Floats, attack: Floats) -> tuple[float, float]:
    """The slope of the log-odds with both classes weighted alike, and the evidence at which they are even."""
    evidence = np.concatenate([normal, attack])
    fit = LogisticRegression(class_weight="balanced").fit(evidence[:, None], np.arange(len(evidence)) >= len(normal))
    slope = float(fit.coef_[0, 0])
    even_odds = -float(fit.intercept_[0]) / slope if slope > SLOPES[0] else -np.inf
    return float(np.clip(slope, *SLOPES)), even_odds
