import numpy as np
import polars as pl
import pytest

from forensic.learning import training
from forensic.learning.calibrating import calibrate
from forensic.learning.examples import gather_examples
from forensic.learning.sampling import validation_folds
from forensic.learning.training import fit_model
from tests.learning.made_up import overlapping, quick


def test_the_stated_rate_holds_on_new_rows():
    model = fit_model(*overlapping(3000, 0), quick(folds=3, false_positive_rate=0.03))
    table, attack = overlapping(20_000, 1)
    flagged = model.score(table) >= 0.8
    assert model.calibration.false_positive_rate <= 0.03
    assert 0.015 < flagged[~attack].mean() < 0.04
    assert flagged[attack].mean() == pytest.approx(model.calibration.detection_rate, abs=0.08)


def test_with_groups_the_rate_is_that_of_each_groups_highest_score():
    random = np.random.default_rng(0)
    groups = np.arange(40_000) // 20
    labels = ((groups % 10 == 0) & (np.arange(40_000) % 20 < 3)).astype(int)
    evidence, new = random.normal(2.5 * labels), random.normal(size=(5000, 20)).max(axis=1)
    by_group, by_row = (calibrate(evidence, labels, units, 0.02, "group") for units in (groups, None))
    assert (by_group.unit, by_group.normal_units) == ("group", 1800)
    assert (by_group.score(new) >= 0.8).mean() == pytest.approx(0.02, abs=0.008)
    assert (by_row.score(new) >= 0.8).mean() > 0.2


def test_few_normal_rows_cannot_promise_a_low_rate():
    calibration = calibrate(np.arange(12.0), np.repeat([0, 1], [9, 3]), None, 0.01, "row")
    assert calibration.false_positive_rate == 0.1


def test_normal_rows_that_tie_at_the_cut_are_not_flagged():
    evidence = np.repeat([0.0, 1.0, 1.0], [900, 100, 50])
    calibration = calibrate(evidence, np.repeat([0, 1], [1000, 50]), None, 0.01, "row")
    assert (calibration.score(evidence) < 0.8).all()


def test_classes_that_lie_far_apart_are_cut_between_them():
    random = np.random.default_rng(0)
    labels = np.arange(2000) % 2
    assert calibrate(random.normal(20 * labels), labels, None, 0.05, "row").cut == pytest.approx(10, abs=2)


@pytest.mark.parametrize(("attacked_sources", "split_by"), [(4, "source"), (1, "group")])
def test_folds_keep_the_largest_unit_that_leaves_attacks_to_learn_from(attacked_sources, split_by):
    rows = np.arange(600)
    units = {"source": rows // 100, "group": rows // 10}
    labels = (units["source"] < attacked_sources) & (units["group"] % 2 == 0)
    examples = gather_examples(pl.DataFrame({"x": rows}), labels, groups=units["group"], sources=units["source"])
    folds, used = validation_folds(examples, 3, 0)
    assert used == split_by
    assert (np.sum(folds, axis=0) == 1).all()
    assert not any(set(units[used][fold]) & set(units[used][~fold]) for fold in folds)


def test_one_fold_calibrates_a_large_table(monkeypatch):
    monkeypatch.setattr(training, "_AMPLE_NORMAL", 1000)
    monkeypatch.setattr(training, "_AMPLE_ATTACKS", 100)
    stages = []
    recipe = quick(folds=3, false_positive_rate=0.03)
    model = fit_model(*overlapping(6000, 0), recipe, progress=lambda stage, *_: stages.append(stage))
    table, attack = overlapping(10_000, 1)
    assert stages == ["Validating", "Training"]
    assert 0.015 < (model.score(table)[~attack] >= 0.8).mean() < 0.045
