"""Every learner on WSN-DS with 70% down to 0.1% of the labels: `python benchmarks/wsn_ds.py TABLE`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from trials import Results, likeliest, run, split, timed

from forensic.learning.examples import NORMAL, UNLABELLED, Examples
from forensic.learning.feature_table import read_feature_table
from forensic.learning.layout import Layout
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import hide_labels
from forensic.learning.training import train

LAYOUT = Layout("Attack_type", drop=("id", "Time", "who_CH"))
SHARES = {"70%": 0.7, "10%": 0.1, "1%": 0.01, "0.1%": 0.001}
ALONE, REFERENCE, TUNED = "labelled rows alone", "HistGradientBoosting, labelled rows alone", "S3VM, tuned by PSO"
BASE = Recipe(folds=0, max_unlabelled=20_000)
RECIPES = {
    ALONE: replace(BASE, learner="none"),
    "self-training": replace(BASE, learner="self-training"),
    "S3VM": replace(BASE, learner="s3vm"),
    "two-step EM": replace(BASE, learner="em"),
    "LLGC": replace(BASE, learner="llgc"),
}
TUNED_RECIPE, TUNED_SHARE = replace(BASE, learner="s3vm", particles=4, rounds=3), "1%"
CALIBRATED_SHARE, CALIBRATED_RATES = 0.1, (0.01, 0.002)


def reproduce(path: Path, seeds: range) -> None:
    examples = read_feature_table(path, LAYOUT).distinct().examples()
    print(f"{len(examples.labels):,} distinct rows, {examples.matrix.shape[1]} features.")
    results = Results(("Labelled", "Learner"), accuracy=".2%", false=".2%", f1=".3f", gain="+.3f", cpu=".1f")
    promises = Results(("Rate asked for",), stated=".2%", false=".2%", recall=".1%")
    for seed in seeds:
        rest, test = split(examples, seed)
        _reference(results, "100%", rest, test, seed)
        for name, share in SHARES.items():
            _compare(results, name, _hidden(rest, share, seed), test, seed)
        _calibrate(promises, _hidden(rest, CALIBRATED_SHARE, seed), test, seed)
    results.print("Accuracy", "False positives", "Macro-F1", "Gain from unlabelled rows", "CPU s")
    for name in SHARES:
        gains = {row[1]: cells["gain"] for row, cells in results.cells.items() if row[0] == name and cells["gain"]}
        helped = [learner for learner, each in gains.items() if min(each) > 0]
        others = [learner for learner in gains if learner not in helped]
        print(f"{name}: unlabelled rows helped at every seed with {', '.join(helped) or 'no learner'}", end="")
        print(f"; they did not with {', '.join(others)}." if helped and others else ".")
    promises.print("Rate stated", "Rate on the test rows", "Attacks flagged")


def _hidden(examples: Examples, share: float, seed: int) -> Examples:
    return replace(examples, labels=hide_labels(examples.labels, share, np.random.default_rng(seed)))


def _reference(results: Results, share: str, examples: Examples, test: Examples, seed: int) -> None:
    labelled = examples.take(examples.labels != UNLABELLED)
    model, cpu = timed(HistGradientBoostingClassifier(random_state=seed).fit, labelled.matrix, labelled.labels)
    metrics = likeliest(model.predict_proba(test.matrix), test)
    figures = {"accuracy": metrics.class_accuracy, "false": metrics.false_positive_rate, "f1": metrics.macro_f1}
    results.add((share, REFERENCE), **figures, cpu=cpu)


def _compare(results: Results, share: str, examples: Examples, test: Examples, seed: int) -> None:
    _reference(results, share, examples, test, seed)
    for name, recipe in (RECIPES | {TUNED: TUNED_RECIPE} if share == TUNED_SHARE else RECIPES).items():
        training, cpu = timed(train, examples, replace(recipe, seed=seed))
        metrics = likeliest(training.model.scorer.probabilities(test.matrix), test)
        gain = None if name == ALONE else metrics.macro_f1 - results.cells[share, ALONE]["f1"][-1]
        figures = {"accuracy": metrics.class_accuracy, "false": metrics.false_positive_rate, "f1": metrics.macro_f1}
        results.add((share, name), **figures, gain=gain, cpu=cpu)


def _calibrate(promises: Results, examples: Examples, test: Examples, seed: int) -> None:
    for rate in CALIBRATED_RATES:
        model = train(examples, Recipe(learner="none", false_positive_rate=rate, seed=seed)).model
        assert model.calibration
        flagged, normal = model.scorer.evidence(test.matrix) >= model.calibration.cut, test.labels == NORMAL
        stated = model.calibration.false_positive_rate
        promises.add((f"{rate:.1%}",), stated=stated, false=flagged[normal].mean(), recall=flagged[~normal].mean())


if __name__ == "__main__":
    run(reproduce, __doc__, table="WSN-DS, as CSV or Parquet, with its labels in Attack_type")
