"""PerpetualBooster behind the one adapter that keeps it safe: https://github.com/perpetual-ml/perpetual"""

import json
import logging
from typing import Self

import numpy as np
from perpetual import PerpetualBooster
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import validate_data

from forensic.anomaly.plain import Floats, Plain
from forensic.anomaly.scorer import Scorer, probabilities_from_log_odds
from forensic.learning.examples import Codes, Mask
from forensic.learning.preorder import LinkedTree, pack_trees

TREE_NODES = 255
LONGEST_STEP = 7
"""In log-odds, for a leaf of rows that the earlier trees all got wrong."""
RUNAWAY_STEP = 20
MOST_DOUBT = 0.25
CERTAINTY = 7
"""The log-odds of a row that is fitted perfectly."""
EMPTY_LEAF = {"num": 0, "is_leaf": True, "weight_value": 0.0, "split_feature": 0, "split_value": 0.0}
NO_TREE = {"nodes": {"0": EMPTY_LEAF | {"missing_node": 0, "left_child": 0}}}
"""Stands in where the features say nothing, and perpetual grows no tree."""

# Reaching the limit on trees is intended, and perpetual logs a warning each time.
logging.getLogger("perpetual").setLevel(logging.ERROR)


class Booster(ClassifierMixin, BaseEstimator):
    """One booster for two classes, and one for each against the rest for more.

    A leaf's value is its gradient over its curvature, with no penalty. Under plain log loss the curvature vanishes as
    the trees grow sure, and one mislabelled row then gives a leaf of 1e9 that ruins the model. So the targets are
    softened from 0 and 1 by a little doubt, which keeps the curvature up, and the log-odds are stretched back after.
    """

    def __init__(self, budget: float = 0.7, trees: int = 100, threads: int = 1) -> None:
        self.budget = budget
        self.trees = trees
        self.threads = threads

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None) -> Self:
        matrix = self._checked(matrix, reset=True)
        self.classes_ = np.unique(labels)
        if len(self.classes_) < 2:
            raise ValueError("a booster needs two classes")
        weights = None if sample_weight is None else sample_weight / sample_weight.mean()
        targets = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        self.boosters_, self.stretches_, trees, bias = [], [], [], []
        for output, label in enumerate(targets):
            booster, doubt, saved = self._boost(matrix, labels == label, weights)
            stretch = CERTAINTY / np.log(1 / doubt - 1)
            self.boosters_.append(booster)
            self.stretches_.append(stretch)
            trees += [self._linked(tree["nodes"], stretch, output) for tree in saved["trees"] or [NO_TREE]]
            bias.append(saved["base_score"] * stretch)
        self.scorer_ = Scorer(pack_trees(trees, np.array(bias)), "log-odds")
        return self

    def _boost(self, matrix: Floats, wanted: Mask, weights: Floats | None) -> tuple[PerpetualBooster, float, Plain]:
        doubt = 10**-self.budget / LONGEST_STEP
        while True:
            booster = PerpetualBooster(
                objective="CrossEntropyLoss",
                budget=self.budget,
                num_threads=self.threads,
                memory_limit=_gigabytes(len(matrix), matrix.shape[1], self.trees),
                iteration_limit=self.trees,
            ).fit(matrix, np.where(wanted, 1 - doubt, doubt), sample_weight=weights)
            saved = json.loads(booster.json_dump())
            steps = (abs(node["weight_value"]) for tree in saved["trees"] for node in tree["nodes"].values())
            if max(steps, default=0) < RUNAWAY_STEP or 2 * doubt > MOST_DOUBT:
                return booster, doubt, saved
            doubt *= 2

    def predict_proba(self, matrix: Floats) -> Floats:
        matrix = self._checked(matrix, reset=False)
        log_odds = [booster.predict(matrix, parallel=self.threads > 1) for booster in self.boosters_]
        return probabilities_from_log_odds(np.column_stack(log_odds) * self.stretches_)

    def predict(self, matrix: Floats) -> Codes:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def export(self) -> Scorer:
        return self.scorer_

    def _checked(self, matrix: Floats, reset: bool) -> Floats:
        """perpetual reads any other type or width as raw memory.

        Nor can it split missing values from all others, so each pattern of gaps gets a column that says where they are.
        """
        matrix = validate_data(self, matrix, reset=reset, dtype=np.float64, order="F", ensure_all_finite="allow-nan")
        gaps = np.isnan(matrix)
        if reset:
            patterns = {column.tobytes(): index for index, column in enumerate(gaps.T) if 0 < column.mean() < 1}
            self.gappy_ = np.array(list(patterns.values()), dtype=np.intp)
        return np.asfortranarray(np.hstack([matrix, gaps[:, self.gappy_]])) if len(self.gappy_) else matrix

    def _linked(self, numbered: Plain, stretch: float, output: int) -> LinkedTree:
        nodes = sorted(numbered.values(), key=lambda node: node["num"])
        place = {node["num"]: index for index, node in enumerate(nodes)}
        columns = np.array([node["split_feature"] for node in nodes])
        on_gaps = columns >= self.n_features_in_
        return LinkedTree(
            left=[-1 if node["is_leaf"] else place[node["left_child"]] for node in nodes],
            right=[-1 if node["is_leaf"] else place[node["right_child"]] for node in nodes],
            features=np.append(np.arange(self.n_features_in_), self.gappy_)[columns],
            thresholds=np.where(on_gaps, np.inf, [node["split_value"] for node in nodes]),
            missing_left=~on_gaps & [node["missing_node"] == node["left_child"] for node in nodes],
            values=np.array([[node["weight_value"]] for node in nodes]) * stretch,
            output=output,
        )


def _gigabytes(rows: int, features: int, trees: int) -> float:
    """Without a memory limit perpetual reserves gigabytes; with too low a one it silently grows stumps.

    It takes the data and the finished trees from the limit, and the rest decides how many nodes a tree may have.
    """
    data, finished, histograms = rows * (2 * features + 20), trees * 50_000, TREE_NODES * features * 30_000
    return 1.2 * (data + finished + min(histograms, 2e9)) / 1e9
