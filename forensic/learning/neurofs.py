"""NeuroFS: feature selection by a sparse network that prunes and regrows its inputs.

After Atashgahi and others, "Supervised feature selection with neuron evolution in sparse neural networks".
"""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin

from forensic.anomaly.kernels import softmax
from forensic.anomaly.plain import Floats
from forensic.learning.examples import Codes, Mask
from forensic.learning.space import standard_space

HIDDEN = 96
DENSITY = 0.2
"""The chance of each input connection in the first, Erdős-Rényi, graph."""
REWIRED = 0.2
"""The share of the connections that is moved after each epoch."""
SHRINKING = 0.65
"""The share of the epochs in which the active inputs dwindle; after that they are only exchanged."""
BATCHES, BATCH_ROWS = 40, 128
LEARNING_RATE, MOMENTUM, DECAY = 0.03, 0.9, 2e-3


class NeuroFS(SelectorMixin, BaseEstimator):
    """The `keep` inputs whose connections are strongest at the end win."""

    def __init__(self, keep: int = 16, epochs: int = 40, random_state: int = 0) -> None:
        self.keep = keep
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats | None = None) -> Self:
        random = np.random.default_rng(self.random_state)
        self.n_features_in_ = width = matrix.shape[1]
        points = standard_space(matrix).place(matrix)
        # Being missing can be all that a feature says.
        points = np.where(np.isnan(matrix), -2, points)
        points -= points.mean(axis=0)
        _, codes = np.unique(labels, return_inverse=True)
        weights = np.ones(len(codes)) if sample_weight is None else sample_weight
        chances = weights / np.bincount(codes, weights)[codes]

        network = _Network(width, int(codes.max()) + 1, random)
        fewest = min(width, self.keep + (width - self.keep) // 5 + 1)
        for epoch in range(1, self.epochs + 1):
            batches = random.choice(len(codes), (BATCHES, BATCH_ROWS), p=chances / chances.sum())
            pull = np.abs(np.sum([network.step(points[rows], codes[rows]) for rows in batches], axis=0))
            if epoch < self.epochs:
                active = round(width - (width - fewest) * min(1, epoch / (SHRINKING * self.epochs)))
                network.rewire(pull, active, exchanged=round(REWIRED * (1 - epoch / self.epochs) * (width - active)))
        self.strengths_ = network.strengths() * points.any(axis=0)
        self.support_ = _top(self.strengths_, self.keep)
        return self

    def _get_support_mask(self) -> Mask:
        return self.support_


class _Network:
    """One hidden layer. At this size a mask over dense weights is faster than a sparse matrix."""

    def __init__(self, inputs: int, classes: int, random: np.random.Generator) -> None:
        self.connected = random.random((inputs, HIDDEN)) < DENSITY
        self.inner = random.normal(0, 0.1, (inputs, HIDDEN)) * self.connected
        self.outer = random.normal(0, HIDDEN**-0.5, (HIDDEN, classes))
        self.inner_bias, self.outer_bias = np.zeros(HIDDEN), np.zeros(classes)
        self.parameters = (self.inner, self.inner_bias, self.outer, self.outer_bias)
        self.velocities = [np.zeros_like(parameter) for parameter in self.parameters]

    def step(self, points: Floats, codes: Codes) -> Floats:
        """Descend once, and return the gradient of every input connection, absent ones too."""
        hidden = np.maximum(0, points @ self.inner + self.inner_bias)
        errors = softmax(hidden @ self.outer + self.outer_bias)
        errors[np.arange(len(codes)), codes] -= 1
        errors /= len(codes)
        blame = errors @ self.outer.T * (hidden > 0)
        gradients = (points.T @ blame, blame.sum(axis=0), hidden.T @ errors, errors.sum(axis=0))
        for parameter, velocity, gradient in zip(self.parameters, self.velocities, gradients, strict=True):
            velocity *= MOMENTUM
            velocity -= LEARNING_RATE * (gradient.clip(-1, 1) + DECAY * parameter)
            parameter += velocity
        self.inner *= self.connected
        return gradients[0]

    def strengths(self) -> Floats:
        return np.abs(self.inner).sum(axis=1)

    def rewire(self, pull: Floats, active: int, exchanged: int) -> None:
        """Drop the weakest inputs and connections, and grow those with the largest gradient in their place."""
        connections = int(self.connected.sum())
        inputs = _top(self.strengths(), active - min(exchanged, active // 4))
        inputs |= _top(np.where(inputs, -1, pull.max(axis=1)), active - int(inputs.sum()))
        kept = _top(np.abs(self.inner) * inputs[:, None], round((1 - REWIRED) * connections)) & self.connected
        kept &= inputs[:, None]
        grown = _top(np.where(kept | ~inputs[:, None], -1, pull), connections - int(kept.sum()))
        self.connected = (kept | grown) & inputs[:, None]
        self.inner *= kept


def _top(values: Floats, count: int) -> Mask:
    chosen = np.zeros(values.size, dtype=bool)
    chosen[np.argsort(-values, axis=None, kind="stable")[:count]] = True
    return chosen.reshape(values.shape)
