"""Self-training: a classifier labels the rows that it is sure of, and learns again."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.semi_supervised import SelfTrainingClassifier

from forensic.anomaly.plain import Floats
from forensic.learning.classifiers import export_classifier, work_per_row
from forensic.learning.examples import Codes


class SelfTraining(BaseEstimator):
    """scikit-learn's self-training, given the sample weights that it lacks."""

    def __init__(self, classifier: BaseEstimator, confidence: float = 0.8, rounds: int = 1) -> None:
        self.classifier = classifier
        self.confidence = confidence
        self.rounds = rounds

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats) -> Self:
        loop = SelfTrainingClassifier(_WeightInLastColumn(self.classifier), self.confidence, max_iter=self.rounds)
        loop.fit(np.column_stack([matrix, sample_weight]), labels)
        self.classifier_ = loop.estimator_.classifier_
        self.transduction_ = loop.transduction_
        self.work_ = loop.n_iter_ * work_per_row(export_classifier(self.classifier_), matrix.shape[1])
        return self


class _WeightInLastColumn(ClassifierMixin, BaseEstimator):
    def __init__(self, classifier: BaseEstimator) -> None:
        self.classifier = classifier

    def fit(self, matrix: Floats, labels: Codes) -> Self:
        self.classifier_ = clone(self.classifier).fit(matrix[:, :-1], labels, sample_weight=matrix[:, -1])
        self.classes_ = self.classifier_.classes_
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return export_classifier(self.classifier_).probabilities(matrix[:, :-1].astype(np.float32))
