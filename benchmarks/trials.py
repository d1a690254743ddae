"""What the reproductions of the papers share: arguments, splits, timed fits and tables of results."""

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean, stdev
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

from forensic.anomaly.plain import Floats
from forensic.errors import InputError
from forensic.learning.examples import NORMAL, Examples
from forensic.learning.metrics import Metrics, measure
from forensic.learning.sampling import deal

Result = TypeVar("Result")


def run(experiment: Callable[..., None], description: str | None, **paths: str) -> None:
    """Call the experiment on one thread with the paths named, and the seeds."""
    parser = argparse.ArgumentParser(description=description)
    for name, text in paths.items():
        parser.add_argument(name, type=Path, help=text)
    parser.add_argument("--seeds", type=int, default=3, help="how many (default: %(default)s)")
    options = parser.parse_args()
    if options.seeds < 1:
        parser.error("--seeds must be at least 1")
    try:
        with threadpool_limits(1):
            experiment(*(getattr(options, name) for name in paths), range(options.seeds))
    except InputError as error:
        parser.error(str(error))
    print(f"\n{time.process_time():,.0f} CPU seconds in all.")


def split(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Four fifths of each class to train on, and a fifth to test."""
    folds = deal(examples.labels, np.arange(len(examples.labels)), 5, np.random.default_rng(seed))
    return examples.take(folds != 0), examples.take(folds == 0)


def timed(work: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def likeliest(probabilities: Floats, test: Examples) -> Metrics:
    """The papers take the likeliest class as the verdict."""
    return measure(test.labels, probabilities.argmax(axis=1), 1 - probabilities[:, NORMAL], test.classes)


class Results:
    """A figure for each seed in each cell, printed as a Markdown table of means and standard deviations."""

    def __init__(self, keys: Sequence[str], **formats: str) -> None:
        self.keys, self.formats = keys, formats
        self.cells: dict[tuple[str, ...], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def add(self, row: tuple[str, ...], **figures: float | None) -> None:
        for name, figure in figures.items():
            if figure is not None:
                self.cells[row][name].append(figure)
        print(
            *row, *(f"{name}={figure:.4g}" for name, figure in figures.items() if figure is not None), file=sys.stderr
        )

    def mean(self, row: tuple[str, ...], name: str) -> float:
        return mean(self.cells[row][name])

    def print(self, *headings: str) -> None:
        lines = [[*self.keys, *headings], ["---"] * (len(self.keys) + len(headings))]
        for row, figures in self.cells.items():
            lines.append([*row, *(_spread(figures[name], form) for name, form in self.formats.items())])
        print("", *(f"| {' | '.join(line)} |" for line in lines), "", sep="\n")


def _spread(figures: list[float], form: str) -> str:
    if len(figures) < 2:
        return "".join(format(figure, form) for figure in figures)
    return f"{mean(figures):{form}} ± {stdev(figures):{form.lstrip('+')}}".replace("% ±", " ±")
