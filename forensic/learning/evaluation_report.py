"""An evaluation as text or as JSON."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from forensic.learning.evaluation import Evaluation
from forensic.learning.metrics import Metrics

SCHEMA = 1


def as_json(evaluation: Evaluation) -> str:
    alone = evaluation.labelled_alone
    document = {
        "schema": SCHEMA,
        "threshold": evaluation.threshold,
        "rows": len(evaluation.tested.truth),
        **asdict(evaluation.tested.metrics()),
        "group_false_positive_rate": evaluation.tested.flagged_normal_groups,
        "equations": evaluation.equations(),
        "labelled_alone": asdict(alone.metrics()) if alone else None,
        "training_seconds": evaluation.training_seconds,
        "training_cpu_seconds": evaluation.training_cpu_seconds,
        "scoring_cpu_seconds": evaluation.tested.cpu_seconds,
        "notes": evaluation.notes,
    }
    return json.dumps(document, indent=1)


def as_lines(evaluation: Evaluation) -> Iterator[str]:
    tested, metrics = evaluation.tested, evaluation.tested.metrics()
    yield from evaluation.notes
    yield f"Judged {len(tested.truth):,} rows at a threshold of {evaluation.threshold:g}."
    yield from _table(_figures(evaluation, metrics))
    yield from _table(
        [
            ("Class", "Rows", "Precision", "Recall", "F1", "Flagged"),
            *(
                (c.name, f"{c.rows:,}", _percent(c.precision), _percent(c.recall), _number(c.f1), _percent(c.flagged))
                for c in metrics.classes
            ),
        ]
    )
    counts = [(name, *(f"{n:,}" for n in row)) for name, row in zip(tested.classes, metrics.confusion, strict=True)]
    yield from _table([("Truth \\ verdict", *tested.classes), *counts])
    if evaluation.labelled_alone:
        alone = evaluation.labelled_alone.metrics().macro_f1
        outcome = "helped" if round(metrics.macro_f1, 4) > round(alone, 4) else "did not help"
        yield ""
        yield f"On this split the unlabelled rows {outcome}: macro-F1 {metrics.macro_f1:.4f}, {alone:.4f} without them."


def _figures(evaluation: Evaluation, metrics: Metrics) -> list[tuple[str, str]]:
    equations, groups = evaluation.equations(), evaluation.tested.flagged_normal_groups
    figures = {
        "Accuracy": _percent(metrics.accuracy),
        "False-positive rate": _percent(metrics.false_positive_rate),
        **({} if groups is None else {"False-positive rate of groups": _percent(groups)}),
        "Precision": _percent(metrics.precision),
        "Recall": _percent(metrics.recall),
        "F1": _number(metrics.f1),
        "AUC": _number(metrics.auc),
        "Average precision": _number(metrics.average_precision),
        "Accuracy of the class named": _percent(metrics.class_accuracy),
        "Macro-F1": _number(metrics.macro_f1),
        "Weighted accuracy (equation 4)": _percent(equations["detection_accuracy"]),
        "Weighted false positives (equation 5)": _percent(equations["false_positive_rate"]),
        "Rows a CPU second (equation 6)": f"{equations['rows_a_cpu_second']:,.0f}",
    }
    times = {
        "Training time, seconds": evaluation.training_seconds,
        "Training CPU seconds": evaluation.training_cpu_seconds,
        "Scoring CPU seconds": evaluation.tested.cpu_seconds,
    }
    return [*figures.items(), *((name, f"{seconds:.3f}") for name, seconds in times.items() if seconds is not None)]


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    yield ""
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.2%}"


def _number(value: float | None) -> str:
    return "n/a" if value is None else f"{value:.4f}"
