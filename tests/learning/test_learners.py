import numpy as np
import pytest
from sklearn.datasets import make_moons

from forensic.learning.genetic import GeneticSelector
from forensic.learning.label_graph import LLGC
from forensic.learning.mixture import TwoStepEM
from forensic.learning.neurofs import NeuroFS
from forensic.learning.s3vm import S3VM
from forensic.learning.sampling import even_sample, hide_labels, undersample


def clusters_labelled_off_centre():
    """The midpoint of the labelled rows lies inside the first cluster; only the unlabelled rows show the gap."""
    random = np.random.default_rng(0)
    truth = np.arange(400) % 2
    points, labels = random.normal(8 * truth)[:, None], np.full(400, -1)
    points[:8, 0], labels[:8] = [-3.5, 4.2, -3.2, 4.4, -3.4, 4.6, -3.0, 4.5], truth[:8]
    return points, labels, truth


def accuracies(learner, points, labels, truth):
    """With the labelled rows alone, and with all."""
    return [learner.fit(points[rows], labels[rows]).score(points, truth) for rows in (labels >= 0, slice(None))]


@pytest.mark.parametrize("learner", [S3VM(), TwoStepEM()], ids=type)
def test_unlabelled_rows_move_the_boundary_into_the_gap(learner):
    alone, helped = accuracies(learner, *clusters_labelled_off_centre())
    assert helped > max(0.97, alone + 0.03)


def test_four_labels_spread_along_two_curved_bands():
    points, truth = make_moons(500, noise=0.04, random_state=0)
    draws = [hide_labels(truth, 0.001, np.random.default_rng(seed)) for seed in range(5)]
    alone, helped = np.mean([accuracies(LLGC(), points, labels, truth) for labels in draws], axis=0)
    assert helped > max(0.9, alone + 0.1)


@pytest.mark.parametrize("selector", [NeuroFS(keep=3), GeneticSelector(keep=3, population=10, generations=4)], ids=type)
def test_selectors_find_the_features_that_matter_even_only_together(selector):
    matrix = np.random.default_rng(0).normal(size=(800, 12))
    labels = ((matrix[:, 2] * matrix[:, 7] > 0.2) | (matrix[:, 10] > 0.8)).astype(int)
    assert selector.fit(matrix, labels).get_support(indices=True).tolist() == [2, 7, 10]


def test_sampling_cuts_the_common_class_and_keeps_the_rare():
    labels, random = np.repeat([0, 1, 2, -1], [1000, 40, 10, 500]), np.random.default_rng(0)
    assert np.bincount(labels[undersample(labels, 2, 70, random)] + 1).tolist() == [70, 100, 40, 10]
    assert np.bincount(labels[even_sample(labels, 150, random)]).tolist() == [100, 40, 10]
    assert np.bincount(hide_labels(labels, 0.1, random) + 1).tolist() == [1444, 100, 4, 2]
