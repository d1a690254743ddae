"""From a model's evidence to a score on which 0.8 has a stated false-positive rate."""

import math
from dataclasses import dataclass

import numpy as np

from forensic.anomaly.plain import Fields, Floats, Plain, require

THRESHOLD = 0.8
THRESHOLD_LOG_ODDS = math.log(THRESHOLD / (1 - THRESHOLD))


@dataclass(frozen=True)
class Calibration:
    cut: float
    """The evidence that scores 0.8."""
    slope: float
    false_positive_rate: float
    """The share of new normal units, like those held out, that is expected to reach 0.8."""
    detection_rate: float
    """The share of held-out attack units that reached 0.8."""
    normal_units: int
    """How many held-out normal units the rate rests on."""
    unit: str
    """`row`, or `group` where each group was judged by its highest score."""
    split_by: str
    """What the validation folds kept together: `source`, `group` or `row`."""

    def score(self, evidence: Floats) -> Floats:
        return logistic(THRESHOLD_LOG_ODDS + self.slope * (evidence - self.cut))

    def plain(self) -> Plain:
        return dict(vars(self))

    @classmethod
    def read(cls, fields: Fields) -> "Calibration":
        cut, slope, false_positives, detections = map(
            fields.number, ("cut", "slope", "false_positive_rate", "detection_rate")
        )
        require(0 < slope < 1e6, "'slope' is out of range")
        require(0 <= false_positives <= 1 and 0 <= detections <= 1, "a rate is not between 0 and 1")
        units, unit, split_by = fields.get("normal_units", int), fields.get("unit", str), fields.get("split_by", str)
        require({unit, split_by} <= {"row", "group", "source"}, "'unit' or 'split_by' is unknown")
        return cls(cut, slope, false_positives, detections, units, unit, split_by)


def logistic(log_odds: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -700)))
