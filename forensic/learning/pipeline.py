"""The one pipeline: prepare, select, learn from the unlabelled rows, classify."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from forensic.anomaly.model import Model
from forensic.anomaly.plain import Floats
from forensic.anomaly.preparation import single_precision
from forensic.learning.classifiers import export_classifier, make_classifier
from forensic.learning.examples import NORMAL, UNLABELLED, Codes, Examples
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import undersample
from forensic.learning.self_training import SelfTraining


class Detector(ClassifierMixin, BaseEstimator):
    """A recipe's parts as one estimator. Label -1 marks an unlabelled row, and 0 a normal one."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None) -> Self:
        recipe = self.recipe
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        limit = recipe.max_unlabelled if recipe.learner != "none" and recipe.unlabelled_weight else 0
        rows = undersample(labels, recipe.undersample, limit, np.random.default_rng(recipe.seed))
        matrix, labels, weights = single_precision(matrix[rows]), labels[rows], weights[rows]
        unlabelled = labels == UNLABELLED
        weights = weights * np.where(unlabelled, recipe.unlabelled_weight / (1 - recipe.unlabelled_weight), 1)
        self.classes_ = np.unique(labels[~unlabelled])
        if unlabelled.any():
            self.classifier_ = (
                SelfTraining(make_classifier(recipe), recipe.confidence).fit(matrix, labels, weights).classifier_
            )
        else:
            self.classifier_ = make_classifier(recipe).fit(matrix, labels, sample_weight=weights)
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return self.classifier_.predict_proba(single_precision(matrix))

    def export(self, examples: Examples) -> Model:
        classes = tuple(examples.classes[label] for label in self.classes_)
        return Model(classes, examples.encoding, None, None, export_classifier(self.classifier_), _usual(examples))


def _usual(examples: Examples) -> Floats:
    """The middle of the values that normal rows have, where most have one."""
    ordered = np.sort(examples.matrix[examples.labels == NORMAL], axis=0)
    present = (~np.isnan(ordered)).sum(axis=0)
    return np.where(2 * present >= len(ordered), ordered[(present - 1) // 2, np.arange(len(present))], np.nan)
