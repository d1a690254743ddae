"""The options and the progress display that `train` and `evaluate` share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from forensic.cli.stopping import left_to_the_kernel
from forensic.learning.layout import Layout
from forensic.learning.recipe import Classifier, Learner, Recipe, Selector


def _table(metavar: str, text: str) -> Any:  # noqa: ANN401
    return typer.Option(metavar=metavar, help=text, rich_help_panel="Feature tables")


def _part(text: str, metavar: str | None = None) -> Any:  # noqa: ANN401
    return typer.Option(metavar=metavar, help=text, rich_help_panel="The model's parts", case_sensitive=False)


def layout_options(
    label: Annotated[str, _table("COLUMN", "Holds the labels; blank is unlabelled.")] = Layout.label,
    normal: Annotated[str | None, _table("LABEL", "The label that is no attack, if not normal, benign or 0.")] = None,
    drop: Annotated[list[str] | None, _table("COLUMN", "Not a feature: an id, an address, a time. Repeatable.")] = None,
    group: Annotated[str | None, _table("COLUMN", "Names the node: rates are then for its highest score.")] = None,
    source: Annotated[str | None, _table("COLUMN", "Names the site or capture, which no split divides.")] = None,
    weight: Annotated[str | None, _table("COLUMN", "Holds each row's weight.")] = None,
) -> Layout:
    return Layout(label, normal, drop or (), group, source, weight)


def recipe_options(
    scale: Annotated[bool, _part("Min-max scaling.")] = Recipe.scale,
    undersample: Annotated[float | None, _part("Cut the largest class to this many times the rest.", "RATIO")] = None,
    selector: Annotated[Selector, _part("How to choose features.")] = Recipe.selector,
    keep: Annotated[int, _part("The most features that the selector keeps.", "N")] = Recipe.keep,
    learner: Annotated[Learner, _part("How to learn from unlabelled rows.")] = Recipe.learner,
    unlabelled_weight: Annotated[
        float, _part("An unlabelled row's weight; a labelled one has the rest of 1.", "SHARE")
    ] = Recipe.unlabelled_weight,
    confidence: Annotated[float, _part("From which a guess becomes a label.", "SHARE")] = Recipe.confidence,
    classifier: Annotated[Classifier, _part("With none, the learner is the model.")] = Recipe.classifier,
    trees: Annotated[int, _part("The most trees; a booster has this many for each class.", "N")] = Recipe.trees,
    budget: Annotated[float, _part("PerpetualBooster's: higher fits more closely.", "NUMBER")] = Recipe.budget,
    particles: Annotated[int, _part("Tune by a swarm of this size, such as 6.", "N")] = Recipe.particles,
    rounds: Annotated[int, _part("Fits for each particle.", "N")] = Recipe.rounds,
    folds: Annotated[int, _part("Validation folds for calibration; 0 for none.", "N")] = Recipe.folds,
    false_positive_rate: Annotated[
        float, _part("The most normal rows, or groups, that may score 0.8.", "SHARE")
    ] = Recipe.false_positive_rate,
    seed: Annotated[int, _part("The same seed gives the same model.", "N")] = Recipe.seed,
    threads: Annotated[int, _part("For the classifier.", "N")] = Recipe.threads,
) -> Recipe:
    return Recipe(**locals())


@contextmanager
def training_progress() -> Iterator[Callable[[str, int, int], None]]:
    """Gives a function to call with the stage, the fits finished and the fits in all."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with left_to_the_kernel(), bar:  # PerpetualBooster keeps the GIL for a whole fit
        console.show_cursor()  # since nothing would after a signal
        task = bar.add_task("Reading", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)
