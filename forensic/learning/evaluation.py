"""Judge a saved model, or a recipe, on rows that it did not train on."""

import time
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from forensic.anomaly.calibration import logistic
from forensic.anomaly.model import Model
from forensic.anomaly.plain import Floats
from forensic.errors import InputError
from forensic.learning import equations, seen_rows
from forensic.learning.equations import DataType
from forensic.learning.examples import NORMAL, NORMAL_NAMES, UNLABELLED, Codes, label_codes, label_names
from forensic.learning.feature_table import FeatureTable
from forensic.learning.metrics import Metrics, measure
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import hide_labels, validation_folds
from forensic.learning.training import Progress, train

TEST_FOLDS = 5
"""One of them, so a fifth of the rows, is the test."""
CLOCK_TICK = 1e-6


@dataclass(frozen=True)
class Verdicts:
    """A model's answers for a table's labelled rows."""

    classes: tuple[str, ...]
    truth: Codes
    verdicts: Codes
    evidence: Floats
    cpu_seconds: float
    flagged_normal_groups: float | None

    def metrics(self) -> Metrics:
        return measure(self.truth, self.verdicts, self.evidence, self.classes)

    def data_type(self, weight: float, training_seconds_a_row: float = 0) -> DataType:
        cost = training_seconds_a_row + max(self.cpu_seconds, CLOCK_TICK) / len(self.truth)
        return DataType(weight, cost, self.truth != NORMAL, self.verdicts != NORMAL, np.ones(len(self.truth)))


@dataclass(frozen=True)
class Evaluation:
    threshold: float
    tested: Verdicts
    kinds: list[DataType]
    notes: list[str] = field(default_factory=list)
    training_seconds: float | None = None
    training_cpu_seconds: float | None = None
    labelled_alone: Verdicts | None = None
    """The same recipe without the unlabelled rows."""

    def equations(self) -> dict[str, float | None]:
        return {
            "detection_accuracy": equations.detection_accuracy(self.kinds),
            "false_positive_rate": equations.false_positive_rate(self.kinds),
            "rows_a_cpu_second": equations.computational_efficiency(self.kinds),
        }


def evaluate_model(model: Model, table: FeatureTable, threshold: float, *, keep_seen: bool = False) -> Evaluation:
    table, notes = _without_seen(model, table, keep_seen)
    tested = judge(model, table, threshold)
    return Evaluation(threshold, tested, [tested.data_type(1)], notes + _test_notes(model, table, tested))


def _without_seen(model: Model, table: FeatureTable, keep_seen: bool) -> tuple[FeatureTable, list[str]]:
    if seen_rows.KEY not in model.about:
        return table, ["The model does not record its training rows, so some may be among these; train it again."]
    has_label = table.labels.is_not_null().to_numpy()
    seen = seen_rows.seen_by(model, model.encoding.encode(table.features)) & has_label
    if not seen.any():
        return table, []
    share = f"{seen.sum():,} of {has_label.sum():,} labelled rows"
    if keep_seen:
        return table, [f"The model trained on {share}, so these figures are not its accuracy on new rows."]
    if seen.sum() == has_label.sum():
        raise InputError(
            "the model trained on this table: give it other rows, or leave out --model to hold some back; "
            "if rows only happen to recur, give --keep-seen"
        )
    return table.filter(~seen), [f"Left out {share}, which the model trained on; --keep-seen judges them too."]


def evaluate_recipe(
    recipe: Recipe, table: FeatureTable, labelled: float, threshold: float, progress: Progress | None = None
) -> Evaluation:
    """Hold a fifth of the table back, hide all but the `labelled` share of the rest's labels, train and judge."""
    distinct = table.distinct()
    folds, split_by = validation_folds(distinct.examples(), TEST_FOLDS, recipe.seed)
    has_label = distinct.labels.is_not_null().to_numpy()
    held_out = max(folds, key=lambda rows: min(2, distinct.labels.filter(rows).drop_nulls().n_unique()))
    test, rest = distinct.filter(held_out & has_label), distinct.filter(~held_out)
    known = rest.examples()
    examples = replace(known, labels=hide_labels(known.labels, labelled, np.random.default_rng(recipe.seed)))

    wall, cpu = time.perf_counter(), time.process_time()
    training = train(examples, recipe, progress)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu

    model, unlabelled = training.model, examples.labels == UNLABELLED
    tested = judge(model, test, threshold)
    work = np.array(training.estimator.learner_.work_)
    seconds = cpu * work / (work @ [(~unlabelled).sum(), unlabelled.sum()])
    weight = training.estimator.recipe.unlabelled_weight
    kinds = [tested.data_type(1 - weight, seconds[0])]
    if (hidden := examples.labels != known.labels).any():
        kinds.append(judge(model, rest.filter(hidden), threshold).data_type(weight, seconds[1]))
    alone = None
    if unlabelled.any() and recipe.learner != "none":
        alone = judge(train(examples.take(~unlabelled), recipe, progress).model, test, threshold)

    repeats = len(table.labels) - len(distinct.labels)
    notes = [*table.notes, f"Left out {repeats:,} repeated rows."] if repeats else [*table.notes]
    notes.append(
        f"Split by {split_by}: trained on {(~unlabelled).sum():,} labelled and {unlabelled.sum():,} unlabelled rows."
    )
    return Evaluation(threshold, tested, kinds, notes + _test_notes(model, test, tested), wall, cpu, alone)


def judge(model: Model, table: FeatureTable, threshold: float) -> Verdicts:
    table = table.filter(table.labels.is_not_null().to_numpy())
    if table.labels.is_empty():
        raise InputError("no row has a label, so there is nothing to judge against")
    normal = label_names([table.normal]).to_list() if table.normal else set(NORMAL_NAMES) - set(model.classes)
    names = table.labels.replace(dict.fromkeys(normal, model.classes[NORMAL]))
    if not names.is_in(model.classes).any() and names.n_unique() > 1:
        raise InputError(
            f"no label is one of the model's ({', '.join(model.classes)}): name the normal one with --normal"
        )
    classes = (*model.classes, *sorted(set(names.unique()) - set(model.classes)))
    start = time.process_time()
    evidence = model.evidence(table.features)
    seconds = time.process_time() - start
    # Naming a class takes two more passes, which only the flagged rows need.
    flagged = (model.calibration.score if model.calibration else logistic)(evidence) >= threshold
    truth, verdicts = label_codes(names, classes), np.full(len(names), NORMAL, np.intp)
    if flagged.any():
        verdicts[flagged] = label_codes(model.classify(table.features.filter(flagged), 0), classes)
    return Verdicts(classes, truth, verdicts, evidence, seconds, _flagged_normal_groups(table.groups, truth, verdicts))


def _flagged_normal_groups(groups: pl.Series | None, truth: Codes, verdicts: Codes) -> float | None:
    if groups is None:
        return None
    worst = pl.DataFrame({"group": groups, "truth": truth, "verdict": verdicts}).group_by("group").max()
    return worst.filter(truth=NORMAL).select((pl.col("verdict") != NORMAL).mean()).item()


def _test_notes(model: Model, table: FeatureTable, tested: Verdicts) -> list[str]:
    notes = []
    if unlabelled := table.labels.null_count():
        notes.append(f"Could not judge {unlabelled:,} rows that have no label.")
    if new := tested.classes[len(model.classes) :]:
        notes.append(f"Counted as attacks, though the model has no name for them: {', '.join(new)}.")
    return notes
