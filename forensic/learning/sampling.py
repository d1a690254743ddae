"""Seeded choices of rows: undersampling, samples that keep the rare classes, and validation folds."""

import numpy as np

from forensic.errors import InputError
from forensic.learning.examples import NORMAL, UNLABELLED, Codes, Examples, Mask


def at_most(rows: Codes, count: int, random: np.random.Generator) -> Codes:
    return rows if len(rows) <= count else np.sort(random.choice(rows, count, replace=False))


def undersample(labels: Codes, ratio: float | None, max_unlabelled: int, random: np.random.Generator) -> Codes:
    """The rows to keep, once the largest class is cut to `ratio` times the others and the unlabelled to a limit."""
    counts = np.bincount(labels[labels != UNLABELLED])
    limits = dict(enumerate(counts.tolist())) | {UNLABELLED: max_unlabelled}
    if ratio is not None:
        limits[int(counts.argmax())] = max(1, round(ratio * (counts.sum() - counts.max())))
    kept = [at_most(np.flatnonzero(labels == label), limit, random) for label, limit in limits.items()]
    return np.sort(np.concatenate(kept))


def even_sample(labels: Codes, count: int, random: np.random.Generator) -> Codes:
    """Up to `count` labelled rows, shared among the classes as evenly as their sizes allow."""
    classes, sizes = np.unique(labels[labels != UNLABELLED], return_counts=True)
    kept = []
    for done, label in enumerate(classes[np.argsort(sizes, kind="stable")]):
        kept.append(at_most(np.flatnonzero(labels == label), max(1, count // (len(classes) - done)), random))
        count -= len(kept[-1])
    return np.sort(np.concatenate(kept))


def deal(labels: Codes, units: Codes, folds: int, random: np.random.Generator) -> Codes:
    """Each row's fold. A unit stays whole, and units are dealt class by class, by the rarest class that they hold."""
    counts = np.bincount(labels - UNLABELLED).astype(np.float64)
    counts[0] = np.inf
    rarity = np.argsort(np.argsort(counts, kind="stable"))[labels - UNLABELLED]
    _, units, sizes = np.unique(units, return_inverse=True, return_counts=True)
    strata = np.full(len(sizes), len(counts))
    np.minimum.at(strata, units, rarity)
    order = np.lexsort((random.random(len(sizes)), -np.log2(sizes).round(), strata))
    return (np.argsort(order) % folds)[units]


def validation_folds(examples: Examples, folds: int, seed: int) -> tuple[list[Mask], str]:
    """The rows that each fold holds out, and what was kept whole.

    That is the source, the group or the row: the first to leave normal rows and attacks to learn from in every fold.
    """
    labels = examples.labels
    for name, units in {"source": examples.sources, "group": examples.groups, "row": np.arange(len(labels))}.items():
        if units is None:
            continue
        dealt = deal(labels, units, folds, np.random.default_rng(seed))
        held_out = [dealt == fold for fold in np.unique(dealt)]
        if all((labels[~rows] == NORMAL).any() and (labels[~rows] > NORMAL).any() for rows in held_out):
            return held_out, name
    raise InputError("too few labels to validate a model: label at least two normal rows and two attacks")


def hide_labels(labels: Codes, share: float, random: np.random.Generator) -> Codes:
    """Keep this share of each class's labels, and at least two, as an experiment's stand-in for scarce labels."""
    shown = np.full_like(labels, UNLABELLED)
    for label in np.unique(labels[labels != UNLABELLED]):
        rows = np.flatnonzero(labels == label)
        shown[at_most(rows, max(2, round(share * len(rows))), random)] = label
    return shown
