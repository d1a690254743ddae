"""Tune a recipe by particle swarm, for the paper's equations 4 to 6 on a validation fold."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from forensic.anomaly.plain import Floats
from forensic.learning import equations
from forensic.learning.equations import DataType
from forensic.learning.examples import NORMAL, UNLABELLED, Examples
from forensic.learning.pipeline import Detector
from forensic.learning.recipe import Recipe
from forensic.learning.reduction import Reduction
from forensic.learning.sampling import deal, validation_folds
from forensic.learning.swarm import minimise

RANGES = {"unlabelled_weight": (0.01, 0.6), "confidence": (0.5, 0.99), "smoothness": (0.4, 2.5), "budget": (0.3, 1.2)}
FOLDS = 3
COST_OF_WORK = 0.001
"""The accuracy that is worth twice the untuned recipe's work."""


def tunable(recipe: Recipe, examples: Examples) -> list[str]:
    """The settings that the swarm moves: those that have an effect on this recipe and data."""
    guesses = recipe.learner != "none" and bool((examples.labels == UNLABELLED).any())
    matters = {
        "unlabelled_weight": guesses,
        "confidence": guesses and recipe.classifier != "none",
        "smoothness": (guesses and recipe.learner != "self-training") or recipe.classifier == "none",
        "budget": recipe.classifier == "perpetual",
    }
    return [name for name in RANGES if matters[name] and recipe.particles]


def tune(examples: Examples, recipe: Recipe, before_fit: Callable[[], None]) -> Recipe:
    names = tunable(recipe, examples)
    lows, highs = np.array([RANGES[name] for name in names]).T
    given = np.array([getattr(recipe, name) for name in names])
    lows, highs = np.minimum(lows, given), np.maximum(highs, given)
    trial = _Trial(examples, recipe.seed, "unlabelled_weight" in names)

    def recipe_at(point: Floats) -> Recipe:
        settings: dict[str, Any] = dict(zip(names, (lows + point * (highs - lows)).round(3).tolist(), strict=True))
        return replace(recipe, **settings)

    def cost(point: Floats) -> float:
        before_fit()
        return trial.cost(recipe_at(point))

    return recipe_at(minimise(cost, (given - lows) / (highs - lows), recipe.particles, recipe.rounds, recipe.seed))


class _Trial:
    """Half of the validation fold stays out of the fit. The other half goes in without its labels.

    The halves are the equations' labelled and unlabelled data, so no label that the user lacks is needed. They are
    judged with equal weights: a swarm that also chose the yardstick's weights would only favour the easier half.
    """

    def __init__(self, examples: Examples, seed: int, uses_unlabelled: bool) -> None:
        labels = examples.labels
        folds, _ = validation_folds(examples, FOLDS, seed)
        fold = max(folds, key=lambda rows: (labels[rows] == NORMAL).any() and (labels[rows] > NORMAL).any())
        halves = deal(labels, np.arange(len(labels)), 2, np.random.default_rng(seed))
        hidden = fold & (halves == 1) & uses_unlabelled
        self.judged = [examples.take(rows & (labels != UNLABELLED)) for rows in (fold & ~hidden, hidden)]
        self.training = replace(examples, labels=np.where(fold, UNLABELLED, labels)).take(~fold | hidden)
        self.reduction: Reduction | None = None
        self.first_efficiency = 0.0
        self.costs: dict[Recipe, float] = {}

    def cost(self, recipe: Recipe) -> float:
        if recipe not in self.costs:
            kinds = self._verdicts(recipe)
            efficiency = equations.computational_efficiency(kinds)
            self.first_efficiency = self.first_efficiency or efficiency
            errors = 1 - equations.detection_accuracy(kinds) + (equations.false_positive_rate(kinds) or 0)
            self.costs[recipe] = errors + COST_OF_WORK * np.log2(self.first_efficiency / efficiency)
        return self.costs[recipe]

    def _verdicts(self, recipe: Recipe) -> list[DataType]:
        training = self.training
        detector = Detector(recipe).fit(training.matrix, training.labels, training.weights, self.reduction)
        self.reduction = detector.reduction_
        return [
            DataType(1, work, rows.labels > NORMAL, detector.decision_function(rows.matrix) > 0, rows.weights)
            for rows, work in zip(self.judged, detector.learner_.work_, strict=True)
            if len(rows.labels)
        ]
