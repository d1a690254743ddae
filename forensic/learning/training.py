"""Train a model from a table: tune, validate, fit and calibrate."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

import numpy as np
import polars as pl

from forensic.anomaly.model import Model
from forensic.anomaly.plain import Floats
from forensic.learning.calibrating import calibrate
from forensic.learning.examples import Column, Examples, gather_examples
from forensic.learning.pipeline import Detector
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import validation_folds

Progress = Callable[[str, int, int], None]
"""Told what is about to be done, how many fits are finished, and how many there are in all."""


@dataclass(frozen=True)
class Training:
    model: Model
    estimator: Detector
    held_out_evidence: Floats
    """Each row's evidence from the fold that did not train on it; NaN without folds."""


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
    return train(gather_examples(table, labels, normal, groups, sources, weights), recipe, progress).model


def train(examples: Examples, recipe: Recipe, progress: Progress | None = None) -> Training:
    """As `fit_model`, for a caller that also wants the estimator or the held-out evidence."""
    evidence = np.full(len(examples.labels), np.nan)
    calibration = None
    if recipe.folds:
        folds, split_by = validation_folds(examples, recipe.folds, recipe.seed)
        for number, held_out in enumerate(folds):
            if progress:
                progress("Validating", number, len(folds) + 1)
            rest = examples.take(~held_out)
            model = Detector(recipe).fit(rest.matrix, rest.labels, rest.weights).export(rest)
            evidence[held_out] = model.matrix_evidence(examples.matrix[held_out])
        calibration = calibrate(evidence, examples.labels, examples.groups, recipe.false_positive_rate, split_by)
    estimator = Detector(recipe).fit(examples.matrix, examples.labels, examples.weights)
    return Training(
        replace(estimator.export(examples), calibration=calibration, about={"recipe": asdict(recipe)}),
        estimator,
        evidence,
    )
