"""Feature selection by a genetic algorithm whose fitness is a random forest's accuracy."""

from functools import cache
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectorMixin

from forensic.anomaly.plain import Floats
from forensic.learning.examples import Codes, Mask
from forensic.learning.sampling import at_most, deal

FOREST_TREES = 10
TRAINING_ROWS, JUDGING_ROWS = 4000, 12_000
ELITE = 2
TOURNAMENT = 3
FEATURE_COST = 1e-5
"""Of two equally accurate sets, the smaller wins."""


class GeneticSelector(SelectorMixin, BaseEstimator):
    """An individual is a set of at most `keep` features. All are judged on the same rows, which none trains on."""

    def __init__(self, keep: int = 16, population: int = 16, generations: int = 10, random_state: int = 0) -> None:
        self.keep = keep
        self.population = population
        self.generations = generations
        self.random_state = random_state

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None) -> Self:
        random = np.random.default_rng(self.random_state)
        weights = np.ones(len(labels)) if sample_weight is None else sample_weight
        self.n_features_in_ = width = matrix.shape[1]
        halves = deal(labels, np.arange(len(labels)), 2, random)
        training = at_most(np.flatnonzero(halves == 0), TRAINING_ROWS, random)
        judging = at_most(np.flatnonzero(halves == 1), JUDGING_ROWS, random)

        def forest(features: tuple[int, ...]) -> RandomForestClassifier:
            learner = RandomForestClassifier(FOREST_TREES, random_state=self.random_state)
            return learner.fit(matrix[training][:, features], labels[training], weights[training])

        @cache
        def fitness(features: tuple[int, ...]) -> float:
            right = forest(features).predict(matrix[judging][:, features]) == labels[judging]
            return float(np.average(right, weights=weights[judging])) - FEATURE_COST * len(features)

        # The first generation leans towards the features that a forest uses, which saves most of the search.
        appeal = forest(tuple(range(width))).feature_importances_ + 0.1 / width
        size = min(self.keep, width)
        firsts = [random.choice(width, size, replace=False, p=appeal / appeal.sum()) for _ in range(self.population)]
        people: list[tuple[int, ...]] = [tuple(sorted(first.tolist())) for first in firsts]
        for _ in range(self.generations):
            people.sort(key=fitness, reverse=True)
            couples = random.integers(len(people), size=(len(people) - ELITE, 2, TOURNAMENT)).min(axis=2)
            people[ELITE:] = [self._child(people[mother], people[father], random) for mother, father in couples]
        self.support_ = np.isin(np.arange(width), max(people, key=fitness))
        return self

    def _child(self, mother: tuple[int, ...], father: tuple[int, ...], random: np.random.Generator) -> tuple[int, ...]:
        """Uniform crossover, then a mutation of two genes on average."""
        features = np.arange(self.n_features_in_)
        genes = np.where(random.random(len(features)) < 0.5, np.isin(features, mother), np.isin(features, father))
        genes ^= random.random(len(features)) < 2 / len(features)
        return tuple(at_most(features[genes], self.keep, random).tolist()) or mother

    def _get_support_mask(self) -> Mask:
        return self.support_
