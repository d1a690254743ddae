"""The one pipeline: undersample, scale, select, learn from the unlabelled rows, classify."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from forensic.anomaly.model import Model
from forensic.anomaly.plain import Floats
from forensic.learning.examples import NORMAL, Codes, Examples
from forensic.learning.recipe import Recipe
from forensic.learning.reduction import Reduction
from forensic.learning.sampling import undersample
from forensic.learning.semi_supervised import SemiSupervised


class Detector(ClassifierMixin, BaseEstimator):
    """A recipe's parts as one estimator. Label -1 marks an unlabelled row, and 0 a normal one."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(
        self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None, reduction: Reduction | None = None
    ) -> Self:
        """A `reduction` that was fitted to the same rows saves selecting the features again."""
        recipe = self.recipe
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        limit = recipe.max_unlabelled if recipe.learner != "none" and recipe.unlabelled_weight else 0
        rows = np.flatnonzero(weights)
        rows = rows[undersample(labels[rows], recipe.undersample, limit, np.random.default_rng(recipe.seed))]
        matrix, labels, weights = matrix[rows], labels[rows], weights[rows]
        self.reduction_ = reduction or Reduction(recipe).fit(matrix, labels, weights)
        self.learner_ = SemiSupervised(recipe).fit(self.reduction_.transform(matrix), labels, weights)
        self.classes_ = self.learner_.classes_
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return self.learner_.predict_proba(self.reduction_.transform(matrix))

    def predict(self, matrix: Floats) -> Codes:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def decision_function(self, matrix: Floats) -> Floats:
        """The log-odds of any attack against normal."""
        return self.learner_.scorer_.evidence(self.reduction_.transform(matrix))

    def export(self, examples: Examples) -> Model:
        classes = tuple(examples.classes[label] for label in self.classes_)
        usual = _usual(examples.matrix[examples.labels == NORMAL][:, self.reduction_.columns_])
        return Model(classes, *self.reduction_.export(examples.encoding), self.learner_.scorer_, usual)


def _usual(normal: Floats) -> Floats:
    """The middle of each feature's values, where most rows have one."""
    ordered = np.sort(normal, axis=0)
    present = (~np.isnan(ordered)).sum(axis=0)
    return np.where(2 * present >= len(ordered), ordered[(present - 1) // 2, np.arange(len(present))], np.nan)
