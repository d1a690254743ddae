import json

import numpy as np
import polars as pl
import pytest

from forensic.errors import InputError
from forensic.learning import evaluation
from forensic.learning.evaluation import evaluate_model, evaluate_recipe
from forensic.learning.evaluation_report import as_json, as_lines
from forensic.learning.feature_table import FeatureTable
from forensic.learning.metrics import measure
from forensic.learning.training import fit_model, train
from tests.learning.made_up import quick, traffic


def test_metrics_match_a_worked_example():
    truth, verdicts = np.array([0, 0, 0, 0, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1, 2, 2, 0])
    metrics = measure(truth, verdicts, np.array([0, 1, 2, 5, 6, 7, 8, 3.0]), ["normal", "a", "b"])
    assert (metrics.accuracy, metrics.false_positive_rate, metrics.precision, metrics.recall) == (
        0.75,
        0.25,
        0.75,
        0.75,
    )
    assert (metrics.auc, metrics.class_accuracy) == (15 / 16, 5 / 8)
    assert metrics.macro_f1 == pytest.approx((0.75 + 0.5 + 0.5) / 3)
    assert [(each.recall, each.flagged) for each in metrics.classes] == [(0.75, 0.25), (0.5, 1), (0.5, 0.5)]
    assert metrics.confusion == [[3, 1, 0], [0, 1, 1], [1, 0, 1]]


def test_a_fit_sees_neither_test_rows_nor_hidden_labels(monkeypatch):
    seen = []
    monkeypatch.setattr(evaluation, "train", lambda examples, *more: seen.append(examples) or train(examples, *more))
    table, labels = traffic(500)
    twice = FeatureTable(pl.concat([table, table]), pl.concat([labels, labels]))
    result = evaluate_recipe(quick(), twice, labelled=0.25, threshold=0.5)
    assert [len(examples.labels) for examples in seen] == [400, pytest.approx(100, abs=1)]
    assert (seen[0].labels >= 0).sum() == len(seen[1].labels)
    assert [len(kind.flagged) for kind in result.kinds] == [100, 400 - len(seen[1].labels)]
    lines = list(as_lines(result))
    assert lines[0] == "Left out 500 repeated rows."
    assert "the unlabelled rows did not help" in lines[-1]


def test_a_saved_model_is_judged_on_labels_that_it_never_saw():
    model = fit_model(*traffic(), quick())
    table, labels = traffic(seed=1)
    labels = labels.replace({"normal": "benign", "flood": "storm"}).scatter([0], None)
    nodes = pl.Series(np.arange(300) // 2)
    document = json.loads(as_json(evaluate_model(model, FeatureTable(table, labels, groups=nodes), 0.5)))
    assert (document["rows"], document["accuracy"], document["group_false_positive_rate"]) == (299, 1, 0)
    assert [document["classes"][-1][key] for key in ("name", "recall", "flagged")] == ["storm", 0, 1]
    assert len(document["notes"]) == 2


def test_normal_rows_alone_give_a_false_positive_rate_and_no_auc():
    table, labels = traffic(seed=1)
    normal = FeatureTable(table, labels).filter((labels == "normal").to_numpy())
    metrics = evaluate_model(fit_model(*traffic(), quick()), normal, 0.5).tested.metrics()
    assert (metrics.false_positive_rate, metrics.recall, metrics.auc) == (0, None, None)


def test_a_models_own_training_rows_are_no_test():
    table, labels = traffic()
    with pytest.raises(InputError, match="trained on this table"):
        evaluate_model(fit_model(table, labels, quick()), FeatureTable(table.reverse(), labels.reverse()), 0.8)


@pytest.mark.parametrize("parts", [{}, {"selector": "rfe", "keep": 3}])
def test_training_rows_among_the_test_rows_are_left_out(parts):
    (old, old_labels), (new, new_labels) = traffic(), traffic(100, seed=1)
    model = fit_model(old, old_labels, quick(**parts))
    mixed = FeatureTable(pl.concat([new, old[:40]]), pl.concat([new_labels, old_labels[:40]]))
    result = evaluate_model(model, mixed, 0.8)
    assert len(result.tested.truth) == 100
    assert result.notes[0].startswith("Left out 40 of 140 labelled rows")
    kept = evaluate_model(model, mixed, 0.8, keep_seen=True)
    assert (len(kept.tested.truth), "not its accuracy" in kept.notes[0]) == (140, True)
    with pytest.raises(InputError, match="trained on this table"):
        evaluate_model(model, FeatureTable(old[5:90], old_labels[5:90]), 0.8)


def test_a_model_without_a_record_of_its_rows_says_so():
    model = train(FeatureTable(*traffic()).examples(), quick()).model
    assert "does not record" in evaluate_model(model, FeatureTable(*traffic(seed=1)), 0.8).notes[0]
