"""The second half of the pipeline: a learner guesses the unlabelled rows, and the classifier learns from all."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer
from forensic.learning.classifiers import export_classifier, make_classifier, work_per_row
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.kernel_learner import KernelLearner
from forensic.learning.label_graph import LLGC
from forensic.learning.mixture import TwoStepEM
from forensic.learning.recipe import Recipe
from forensic.learning.s3vm import S3VM
from forensic.learning.self_training import SelfTraining

KERNEL_LEARNERS: dict[str, type[KernelLearner]] = {"s3vm": S3VM, "em": TwoStepEM, "llgc": LLGC}


class SemiSupervised(ClassifierMixin, BaseEstimator):
    """After `fit`, `work_` counts the steps that a labelled row and an unlabelled row each took."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats) -> Self:
        recipe, unlabelled = self.recipe, labels == UNLABELLED
        weights = sample_weight * np.where(unlabelled, recipe.unlabelled_weight / (1 - recipe.unlabelled_weight), 1)
        self.classes_ = np.unique(labels[~unlabelled])
        self.guessed_rows_ = int(unlabelled.sum())
        if recipe.classifier == "none":
            self.final_ = self._kernel_learner().fit(matrix, labels, weights)
            self.scorer_: Scorer = self.final_.export()
            self.work_ = (self.final_.work_, self.final_.work_)
            return self
        guessing = 0.0
        if unlabelled.any() and recipe.learner == "self-training":
            learner = SelfTraining(make_classifier(recipe), recipe.confidence).fit(matrix, labels, weights)
            self.final_, labels, guessing = learner.classifier_, learner.transduction_, learner.work_
        else:
            if unlabelled.any():
                labels, guessing = self._guess(matrix, labels, weights)
            known = labels != UNLABELLED
            self.final_ = make_classifier(recipe).fit(matrix[known], labels[known], sample_weight=weights[known])
        self.guessed_rows_ -= int((labels == UNLABELLED).sum())
        self.scorer_ = export_classifier(self.final_)
        fitting = work_per_row(self.scorer_, matrix.shape[1])
        self.work_ = (guessing + fitting, guessing + fitting * self.guessed_rows_ / max(1, int(unlabelled.sum())))
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        return self.final_.predict_proba(matrix)

    def _kernel_learner(self) -> KernelLearner:
        return KERNEL_LEARNERS[self.recipe.learner](self.recipe.smoothness, self.recipe.seed)

    def _guess(self, matrix: Floats, labels: Codes, weights: Floats) -> tuple[Codes, float]:
        learner = self._kernel_learner().fit(matrix, labels, weights)
        shares = learner.predict_proba(matrix[labels == UNLABELLED])
        guesses = labels.copy()
        sure = shares.max(axis=1) > self.recipe.confidence
        guesses[labels == UNLABELLED] = np.where(sure, learner.classes_[shares.argmax(axis=1)], UNLABELLED)
        return guesses, learner.work_
