import logging
import os

import numpy as np
import pytest

from forensic.learning import equations
from forensic.learning.equations import DataType
from forensic.learning.swarm import minimise
from forensic.learning.training import fit_model
from tests.learning.made_up import mostly_hidden, overlapping, quick


def test_the_equations_match_a_worked_example():
    def kind(weight, cost, outcomes):
        attack, flagged = np.repeat([[1, 1], [0, 0], [0, 1], [1, 0]], outcomes, axis=0).T.astype(bool)
        return DataType(weight, cost, attack, flagged, np.ones(len(attack)))

    kinds = [kind(0.7, 0.010, [40, 50, 4, 6]), kind(0.3, 0.020, [10, 30, 8, 2])]
    assert equations.detection_accuracy(kinds) == pytest.approx((0.7 * 90 + 0.3 * 40) / (0.7 * 100 + 0.3 * 50))
    assert equations.false_positive_rate(kinds) == pytest.approx((0.7 * 4 + 0.3 * 8) / (0.7 * 54 + 0.3 * 38))
    assert equations.computational_efficiency(kinds) == pytest.approx(85)


def test_the_swarm_finds_a_minimum_and_leaves_no_trace(tmp_path, monkeypatch):
    def surroundings():
        root = logging.getLogger()
        return list(root.handlers), root.level, np.random.get_state()[1].tolist(), os.environ.get("LOG_CFG")

    monkeypatch.chdir(tmp_path)
    before = surroundings()
    first, again = (minimise(lambda x: ((x - [0.2, 0.7]) ** 2).sum(), np.ones(2), 8, 30, seed=3) for _ in range(2))
    assert first == pytest.approx([0.2, 0.7], abs=0.02)
    assert first.tolist() == again.tolist()
    assert surroundings() == before
    assert not list(tmp_path.iterdir())


def test_the_swarm_keeps_a_start_that_nothing_beats():
    start = np.array([0.3, 0.6])
    assert minimise(lambda x: float((x != start).any()), start.copy(), 4, 3, seed=0).tolist() == [0.3, 0.6]


def test_tuning_mends_a_poor_setting_and_records_it():
    table, attack = overlapping(600, 0, gap=4)
    labels, poor = mostly_hidden(attack.tolist(), 2), {"learner": "em", "classifier": "none", "smoothness": 60}
    untuned, tuned = (fit_model(table, labels, quick(particles=particles, **poor)) for particles in (0, 5))
    new, truth = overlapping(2000, 1, gap=4)
    assert ((untuned.score(new) > 0.5) == truth).mean() < 0.8 < 0.93 < ((tuned.score(new) > 0.5) == truth).mean()
    assert tuned.about["tuned"] == ["unlabelled_weight", "smoothness"]
    assert tuned.about["recipe"]["smoothness"] < 30
