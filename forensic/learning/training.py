"""Train a model from a table: tune, validate, fit and calibrate."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from itertools import count

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from forensic.anomaly.model import Model
from forensic.learning import seen_rows
from forensic.learning.calibrating import calibrate
from forensic.learning.examples import NORMAL, UNLABELLED, Codes, Column, Examples, gather_examples
from forensic.learning.pipeline import Detector
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import validation_folds
from forensic.learning.tuning import tunable, tune

Progress = Callable[[str, int, int], None]
"""Told what is about to be done, how many fits are finished, and how many there are in all."""

_AMPLE_NORMAL, _AMPLE_ATTACKS = 100_000, 1_000


@dataclass(frozen=True)
class Training:
    model: Model
    estimator: Detector


def fit_model(
    table: pl.DataFrame,
    labels: Column,
    recipe: Recipe,
    *,
    normal: str | None = None,
    groups: Column | None = None,
    sources: Column | None = None,
    weights: Column | None = None,
    progress: Progress | None = None,
) -> Model:
    """Learn from every column of `table`, where null and NaN are missing values.

    A null or blank label marks an unlabelled row. `normal` names the label that is no attack, if that is not plain.
    With `groups`, such as nodes, the false-positive rate is that of each group's highest score. With `sources`,
    validation never trains on the source that it judges. `weights` weigh rows in fitting and in tuning.
    """
    return table_model(gather_examples(table, labels, normal, groups, sources, weights), recipe, progress)


def table_model(examples: Examples, recipe: Recipe, progress: Progress | None = None) -> Model:
    """One that knows its training rows again, when it is evaluated."""
    training = train(examples, recipe, progress)
    rows = seen_rows.remember(examples.matrix[:, training.estimator.reduction_.columns_])
    return replace(training.model, about=training.model.about | {seen_rows.KEY: rows})


def train(examples: Examples, recipe: Recipe, progress: Progress | None = None) -> Training:
    """As `fit_model`, for a caller that also wants the estimator."""
    tuned = tunable(recipe, examples)
    folds, split_by = validation_folds(examples, recipe.folds, recipe.seed) if recipe.folds else ([], "")
    if split_by == "row" and examples.groups is None and _is_ample(examples.labels[folds[0]]):
        folds = folds[:1]
    fits, done = bool(tuned) * recipe.particles * recipe.rounds + len(folds) + 1, count()

    def announce(stage: str) -> None:
        if progress:
            progress(stage, next(done), fits)

    def fit(stage: str, part: Examples) -> Detector:
        announce(stage)
        return Detector(recipe).fit(part.matrix, part.labels, part.weights)

    evidence = np.full(len(examples.labels), np.nan)
    # Sums that are shared among threads round differently with their number, and the model must not.
    with threadpool_limits(1):
        if tuned:
            recipe = tune(examples, recipe, lambda: announce("Tuning"))
        for held_out in folds:
            detector = fit("Validating", examples.take(~held_out))
            evidence[held_out] = detector.decision_function(examples.matrix[held_out])
        detector = fit("Training", examples)
        rate = recipe.false_positive_rate
        judged = np.where(np.logical_or.reduce(folds), examples.labels, UNLABELLED)
        calibration = calibrate(evidence, judged, examples.groups, rate, split_by) if folds else None
    counts = np.bincount(examples.labels - UNLABELLED, minlength=len(examples.classes) + 1).tolist()
    model = detector.export(examples)
    about = {
        "recipe": {name: value for name, value in asdict(recipe).items() if name != "threads"},
        "tuned": tuned,
        "labelled_rows": dict(zip(examples.classes, counts[1:], strict=True)),
        "unlabelled_rows": counts[0],
        "guessed_rows": detector.learner_.guessed_rows_,
    }
    return Training(replace(model, calibration=calibration, about=about), detector)


def _is_ample(labels: Codes) -> bool:
    """Whether these held-out rows alone fix the rates, so that more folds would only cost time."""
    return bool((labels == NORMAL).sum() >= _AMPLE_NORMAL and (labels > NORMAL).sum() >= _AMPLE_ATTACKS)
