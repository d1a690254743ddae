"""What the S3VM, the mixture and the label graph have in common."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from forensic.anomaly.kernels import Space
from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.space import relevant_space


class KernelLearner(ClassifierMixin, BaseEstimator, ABC):
    """Learns from rows labelled -1 too. After `fit`, `work_` is the multiplications that it took for each row."""

    space_: Space
    work_: float

    def __init__(self, smoothness: float = 1.0, random_state: int = 0) -> None:
        self.smoothness = smoothness
        self.random_state = random_state

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None) -> Self:
        random = np.random.default_rng(self.random_state)
        known = labels != UNLABELLED
        self.classes_ = np.unique(labels[known])
        codes = np.where(known, np.searchsorted(self.classes_, labels), UNLABELLED)
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight / sample_weight[known].mean()
        self.space_ = relevant_space(matrix, codes, random)
        self._learn(self.space_.place(matrix), codes, weights, random)
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return self._probabilities(self.space_.place(matrix))

    def predict(self, matrix: Floats) -> Codes:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    @abstractmethod
    def export(self) -> Scorer: ...

    @abstractmethod
    def _learn(self, points: Floats, codes: Codes, weights: Floats, random: np.random.Generator) -> None: ...

    @abstractmethod
    def _probabilities(self, points: Floats) -> Floats: ...
