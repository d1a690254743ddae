"""`sshids evaluate`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from forensic.cli.learning_options import layout_options, recipe_options, training_progress
from forensic.cli.option_groups import with_options
from forensic.errors import InputError
from forensic.learning.layout import Layout
from forensic.learning.recipe import Recipe
from forensic.triage.printable import printable

if TYPE_CHECKING:
    from forensic.learning.evaluation import Evaluation

PLOT_SUFFIXES = (".png", ".pdf")


@with_options("recipe", recipe_options)
@with_options("layout", layout_options)
def evaluate(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Features and labels, as CSV or Parquet.")],
    layout: Layout,
    recipe: Recipe,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Judge this model. Otherwise train on four fifths and judge on the rest."),
    ] = None,
    keep_seen: Annotated[
        bool, typer.Option("--keep-seen", help="Also judge rows that are the same as one that --model trained on.")
    ] = False,
    labelled: Annotated[float, typer.Option(metavar="SHARE", help="Train with only this share of the labels.")] = 1.0,
    threshold: Annotated[float, typer.Option(metavar="SCORE", help="From which a row is an attack.")] = 0.8,
    plots: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw ROC and precision-recall curves, as .png or .pdf.")
    ] = None,
    form: Annotated[
        Literal["terminal", "json"], typer.Option("--format", "-f", case_sensitive=False, help="Of the figures.")
    ] = "terminal",
) -> None:
    """Measure a model, or a choice of parts, on labelled rows that it did not train on."""
    if not 0 < labelled <= 1 or not 0 <= threshold <= 1:
        raise InputError("--labelled and --threshold are shares from 0 to 1, such as 0.7")
    if model and (recipe != Recipe() or labelled < 1):
        raise InputError("--model is already trained, so --labelled and the options that choose parts do not apply")
    if plots and plots.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"--plots: name a file that ends in {' or '.join(PLOT_SUFFIXES)}")

    from forensic.anomaly.model import load_model
    from forensic.cli.output import check_destination, writing
    from forensic.learning.evaluation import evaluate_model, evaluate_recipe
    from forensic.learning.evaluation_report import as_json, as_lines
    from forensic.learning.feature_table import read_feature_table

    check_destination(plots, [table, model or table])
    if model:
        saved = load_model(model)
        rows = read_feature_table(table, layout, saved.encoding)
        evaluation = evaluate_model(saved, rows, threshold, keep_seen=keep_seen)
    else:
        with training_progress() as progress:
            evaluation = evaluate_recipe(recipe, read_feature_table(table, layout), labelled, threshold, progress)
    if plots:
        image = _drawn(evaluation, plots.suffix.lower()[1:])
        with writing(plots) as file:
            file.write(image)
    typer.echo(as_json(evaluation) if form == "json" else "\n".join(map(printable, as_lines(evaluation))))


def _drawn(evaluation: "Evaluation", file_type: str) -> bytes:
    """With Matplotlib's own fonts and settings: the same bytes for everyone, and no need of a home folder."""
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="sshids-") as folder:
        os.environ.update(MPLCONFIGDIR=folder, MPL_IGNORE_SYSTEM_FONTS="1")
        from forensic.learning.plots import draw_curves

        return draw_curves(evaluation, file_type)
