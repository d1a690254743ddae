from typing import get_args

import numpy as np
import polars as pl
import pytest

from forensic.anomaly.model import load_model
from forensic.errors import InputError
from forensic.learning.booster import Booster
from forensic.learning.examples import gather_examples
from forensic.learning.recipe import Classifier, Learner, Recipe, Selector
from forensic.learning.training import fit_model, train
from tests.learning.made_up import mostly_hidden, overlapping, quick, traffic

PAIRS = [
    {"learner": learner, "classifier": classifier}
    for learner in get_args(Learner)
    for classifier in get_args(Classifier)
    if classifier != "none" or learner in ("s3vm", "em", "llgc")
]
HALVES = [pair for pair in PAIRS if "none" in pair.values()]
REDUCTIONS = [
    {"selector": selector, "keep": 5 if selector == "pca" else 3, "scale": True, "undersample": 1, **pair}
    for selector in get_args(Selector)
    for pair in [{"classifier": "perpetual"}, {"learner": "s3vm", "classifier": "none"}][: 1 + (selector != "genetic")]
]


@pytest.mark.parametrize("parts", PAIRS + REDUCTIONS, ids=lambda parts: "-".join(map(str, parts.values())))
def test_every_combination_learns_and_saves_the_estimators_scores(parts, tmp_path):
    table, labels = traffic()
    examples = gather_examples(table, mostly_hidden(labels))
    training = train(examples, quick(**parts))
    training.model.save(tmp_path / "model.json")
    model = load_model(tmp_path / "model.json")

    new, truth = traffic(seed=1)
    for rows in (table, new):
        expected = training.estimator.predict_proba(examples.encoding.encode(rows))
        np.testing.assert_allclose(model.probabilities(rows), expected, atol=1e-5)
    assert (model.classify(new, 0.5) == truth).mean() > 0.9


@pytest.mark.parametrize("parts", HALVES, ids=str)
def test_two_classes_save_the_estimators_scores(parts):
    table, attack = overlapping(200, 0)
    examples = gather_examples(table, mostly_hidden(attack.tolist(), 2))
    training = train(examples, quick(**parts))
    assert training.model.classes == ("false", "true")
    expected = training.estimator.predict_proba(examples.matrix)[:, 1]
    np.testing.assert_allclose(training.model.score(table), expected, atol=2e-4)


@pytest.mark.parametrize("parts", HALVES, ids=str)
@pytest.mark.parametrize("values", [[0, 0, 9, 9, 1], [1, 1, 1, 1, 1], [None] * 5])
def test_the_smallest_and_dullest_tables_still_give_a_model(parts, values):
    table = pl.DataFrame({"x": values}, schema={"x": pl.Float64})
    model = fit_model(table, [0, 0, 1, 1, None], quick(folds=2, trees=2, **parts))
    assert model.calibration.false_positive_rate >= 1 / 3
    assert np.isfinite(model.score(table)).all()


@pytest.mark.parametrize("parts", [{"particles": 2, "rounds": 2, "folds": 2}, {"classifier": "extra-trees"}], ids=str)
def test_a_seed_gives_the_same_bytes_on_any_number_of_threads(parts):
    table, attack = overlapping(200, 0)
    labels = mostly_hidden(attack.tolist(), 2)
    first, again, other = (
        fit_model(table, labels, quick(seed=seed, threads=threads, **parts))
        for seed, threads in [(1, 1), (1, 2), (2, 1)]
    )
    assert first.to_json() == again.to_json()
    assert not np.array_equal(first.score(table), other.score(table))


@pytest.mark.parametrize("parts", [pair for pair in HALVES if pair["classifier"] != "extra-trees"], ids=str)
def test_weights_move_the_scores(parts):
    table, attack = overlapping(300, 0, gap=1)
    plain, weighted = (
        fit_model(table, attack, quick(**parts), weights=np.where(attack, weight, 1)) for weight in (1, 20)
    )
    unseen, _ = overlapping(500, 1, gap=1)
    if parts["classifier"] == "random-forest":  # grown to purity, so only its splits move
        assert not np.array_equal(plain.score(unseen), weighted.score(unseen))
    else:
        assert weighted.score(unseen).mean() > plain.score(unseen).mean() + 0.1


def test_being_missing_can_be_the_signal():
    attack = np.arange(200) % 2 == 0
    table = pl.DataFrame({"replies": np.where(attack, np.nan, np.arange(200) % 7)})
    for classifier in ("perpetual", "random-forest"):
        model = fit_model(table, attack, quick(classifier=classifier))
        assert (model.score(pl.DataFrame({"replies": [None, 3.0, np.inf]})) > 0.5).tolist() == [True, False, True]


def test_mislabelled_rows_do_not_blow_up_the_booster():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3000, 3))
    labels = ((matrix[:, 0] > 2.3) ^ (random.random(3000) < 0.003)).astype(int)
    assert np.abs(Booster(budget=0.5, trees=40).fit(matrix, labels).export().evidence(matrix.astype("f4"))).max() < 40


def test_the_booster_refuses_the_wrong_width_rather_than_abort():
    booster = Booster(trees=2).fit(np.eye(4), np.array([0, 1, 0, 1]))
    with pytest.raises(ValueError, match="features"):
        booster.predict_proba(np.eye(2))


def test_progress_counts_every_fit():
    told = []
    fit_model(*traffic(), quick(particles=2, rounds=1, folds=2), progress=lambda *step: told.append(step))
    assert told == [(stage, done, 5) for done, stage in enumerate(["Tuning"] * 2 + ["Validating"] * 2 + ["Training"])]


@pytest.mark.parametrize(
    ("labels", "more", "cause"),
    [
        ([None, " ", "", None], {}, "no row has a label"),
        (["Scan", "scan ", None, None], {}, "every labelled row is 'scan'"),
        (["good", "bad", "good", "bad"], {}, "give --normal with one of bad, good"),
        ([0, 1, -1, 1], {}, "-1 may mean unlabelled"),
        ([0, 1], {}, "2 labels for 4 rows"),
        ([0, 1, 0, 1], {"weights": [1, 1, -1, 1]}, "none negative"),
        ([0, 1, 0, 0], {}, "too few labels"),
    ],
)
def test_labels_that_cannot_teach_are_refused(labels, more, cause):
    with pytest.raises(InputError, match=cause):
        fit_model(pl.DataFrame({"x": range(4)}), labels, Recipe(), **more)


@pytest.mark.parametrize(
    "settings", [{"classifier": "none"}, {"learner": "magic"}, {"folds": 1}, {"budget": float("nan")}, {"seed": -1}]
)
def test_an_impossible_recipe_is_refused(settings):
    with pytest.raises(InputError, match="must"):
        Recipe(**settings)
