"""PerpetualBooster behind the one adapter that keeps it safe: https://github.com/perpetual-ml/perpetual"""

import json
import logging
from typing import Any, Self

import numpy as np
from perpetual import PerpetualBooster
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import validate_data

from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer, probabilities_from_log_odds
from forensic.learning.examples import Codes
from forensic.learning.preorder import LinkedTree, pack_trees

MEMORY_GIGABYTES = 0.1
"""Without a limit it reserves gigabytes. The limit caps the nodes in a tree."""

# Reaching the limit on trees is intended, and perpetual logs a warning each time.
logging.getLogger("perpetual").setLevel(logging.ERROR)


class Booster(ClassifierMixin, BaseEstimator):
    """One booster for two classes, and one for each against the rest for more."""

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
        self.boosters_ = [
            PerpetualBooster(
                objective="LogLoss",
                budget=self.budget,
                num_threads=self.threads,
                memory_limit=MEMORY_GIGABYTES,
                iteration_limit=self.trees,
            ).fit(matrix, (labels == label).astype(np.float64), sample_weight=weights)
            for label in (self.classes_[1:] if len(self.classes_) == 2 else self.classes_)
        ]
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        matrix = self._checked(matrix, reset=False)
        log_odds = [booster.predict_log_proba(matrix, parallel=self.threads > 1) for booster in self.boosters_]
        return probabilities_from_log_odds(np.column_stack(log_odds))

    def predict(self, matrix: Floats) -> Codes:
        return self.classes_[self.predict_proba(matrix).argmax(axis=1)]

    def export(self) -> Scorer:
        dumps = [json.loads(booster.json_dump()) for booster in self.boosters_]
        trees = [_linked(tree["nodes"], output) for output, dump in enumerate(dumps) for tree in dump["trees"]]
        return Scorer(pack_trees(trees, np.array([dump["base_score"] for dump in dumps])), "log-odds")

    def _checked(self, matrix: Floats, reset: bool) -> Floats:
        """perpetual reads any other type or width as raw memory."""
        return validate_data(self, matrix, reset=reset, dtype=np.float64, order="F", ensure_all_finite="allow-nan")


def _linked(numbered: dict[str, Any], output: int) -> LinkedTree:
    nodes = sorted(numbered.values(), key=lambda node: node["num"])
    place = {node["num"]: index for index, node in enumerate(nodes)}
    return LinkedTree(
        left=[-1 if node["is_leaf"] else place[node["left_child"]] for node in nodes],
        right=[-1 if node["is_leaf"] else place[node["right_child"]] for node in nodes],
        features=np.array([node["split_feature"] for node in nodes]),
        thresholds=np.array([node["split_value"] for node in nodes], dtype=np.float64),
        missing_left=np.array([node["missing_node"] == node["left_child"] for node in nodes]),
        values=np.array([[node["weight_value"]] for node in nodes]),
        output=output,
    )
