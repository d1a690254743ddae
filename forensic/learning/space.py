"""Fit the coordinates in which the distance-based learners work."""

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from forensic.anomaly.kernels import Space
from forensic.anomaly.plain import Floats
from forensic.learning.examples import Codes
from forensic.learning.sampling import even_sample

RELEVANCE_ROWS = 4000
LEAST_RELEVANCE = 0.05
"""Of the mean, so that a feature which the few labels say nothing about still counts a little."""


def standard_space(matrix: Floats) -> Space:
    """Every feature that varies gets unit variance."""
    medians, spreads = np.zeros(matrix.shape[1]), np.ones(matrix.shape[1])
    for index, column in enumerate(matrix.T.astype(np.float64)):
        present = column[~np.isnan(column)]
        medians[index] = np.median(present) if len(present) else 0
        distances = np.abs(present[present != medians[index]] - medians[index])
        spreads[index] = np.median(distances) if len(distances) else 1
    deviations = Space(medians, spreads, np.ones_like(spreads)).place(matrix).std(axis=0)
    return Space(medians, spreads, (deviations > 0) / np.where(deviations > 0, deviations, 1))


def relevant_space(matrix: Floats, labels: Codes, random: np.random.Generator) -> Space:
    """Features count by how well they tell the labelled classes apart, and their variances sum to one.

    Traffic tables hold many idle features, which would otherwise decide which rows are near each other.
    """
    space = standard_space(matrix)
    rows = even_sample(labels, RELEVANCE_ROWS, random)
    forest = ExtraTreesClassifier(30, class_weight="balanced", random_state=random.integers(2**31))
    relevance = forest.fit(matrix[rows], labels[rows]).feature_importances_ + LEAST_RELEVANCE / matrix.shape[1]
    return Space(space.medians, space.spreads, space.stretches * np.sqrt(relevance / relevance.sum()))
