"""Calibrate an expert on the nodes of sources that it did not learn from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from forensic.anomaly.calibration import THRESHOLD_LOG_ODDS, Calibration
from forensic.anomaly.engine import WORTH_A_GLANCE
from forensic.anomaly.experts import Bounds, Classifier, Expert, discounted
from forensic.behaviour.windows.rows import Array
from forensic.learning.calibrating import calibrate
from forensic.learning.examples import NORMAL
from forensic.learning.recipe import Recipe
from forensic.learning.windows.labelling import SUSPECT, Labelled
from forensic.tables.grouping import Indices

ALONE = 20
"""A scan without signatures allows this many times the false-positive rate."""

_LEAST_DRIFT = 0.05
_LEAST_SLOPE = 1.0  # or many ordinary nodes would be worth a glance
_LEAST_EXCESS = float(np.log(3))  # over the bounds, to be flagged
_UNTRIED_MARGIN = 2 * _LEAST_EXCESS  # more beside rules, where no ordinary node shows how far bounds are overstepped
_LEAST_LOG_ODDS = 2.0  # of a classifier, to be flagged, however low all the ordinary nodes score
_TAIL = 8  # ordinary nodes
_MOST_BEYOND_THE_TAIL = 1.5  # times its scale

Judge = Classifier | Bounds
Fit = Callable[[Labelled], Judge | None]


def calibrated_expert(behaviour: str, data: Labelled, recipe: Recipe, fit: Fit) -> Expert:
    judge = fit(data)
    assert judge
    evidence, split_by = held_out_evidence(data, recipe.folds, lambda part: fit(part) or judge)
    evidence, drift = without_drift(evidence, data)
    attacks, attackers = evidence[data.labels == SUSPECT], data.nodes[data.labels == SUSPECT]
    labels, nodes, least, margin = data.labels, data.nodes, _LEAST_LOG_ODDS, 0.0
    if isinstance(judge, Bounds):
        # The bounds learn from no attack, so an imagined one sets their scale.
        normal, least = labels == NORMAL, _LEAST_EXCESS
        margin = 0 if (evidence[normal] > 0).any() else _UNTRIED_MARGIN
        evidence, labels = np.append(evidence[normal], 2 * least), np.append(labels[normal], SUSPECT)
        nodes = np.append(nodes[normal], nodes.max() + 1)

    def calibration(rate: float, least: float) -> Calibration:
        found = calibrate(evidence, labels, nodes, min(rate, 0.5), split_by)
        cut = max(found.cut, least, _extrapolated(evidence[labels == NORMAL], nodes[labels == NORMAL], rate))
        detected = len(np.unique(attackers[attacks >= cut])) / max(1, len(np.unique(attackers)))
        return replace(found, cut=cut, slope=max(found.slope, _LEAST_SLOPE), detection_rate=detected)

    strict = calibration(recipe.false_positive_rate, least + margin)
    keen = calibration(ALONE * recipe.false_positive_rate, least)
    if strict.cut > keen.cut:  # what would be flagged without signatures is worth a glance beside them
        glance = THRESHOLD_LOG_ODDS - np.log(WORTH_A_GLANCE / (1 - WORTH_A_GLANCE))
        strict = replace(strict, slope=min(strict.slope, float(glance / (strict.cut - keen.cut))))
    return Expert(behaviour, judge, drift, strict, keen)


def deal_sources(sources: Array, weights: Array, folds: int) -> Indices:
    """Each row's fold. Sources stay whole, and the heaviest go first, each to the lightest fold."""
    _, numbers = np.unique(sources, return_inverse=True)
    sizes, loads = np.bincount(numbers, weights), np.zeros(folds)
    dealt = np.zeros(len(sizes), np.int64)
    for source in np.argsort(-sizes, kind="stable"):
        dealt[source] = loads.argmin()
        loads[dealt[source]] += sizes[source]
    return dealt[numbers]


def held_out_evidence(data: Labelled, folds: int, fit: Callable[[Labelled], Judge]) -> tuple[Array, str]:
    """Attacks that all lie in one fold cannot be held out, and stay in; ordinary nodes always are."""
    by_source = len(np.unique(data.sources[data.labels == NORMAL])) >= folds
    dealt = deal_sources(data.sources, 1 / np.bincount(data.captures)[data.captures], folds)
    if not by_source:
        dealt[data.labels == NORMAL] = np.unique(data.nodes[data.labels == NORMAL], return_inverse=True)[1] % folds
    stays = (data.labels == SUSPECT) & (len(np.unique(dealt[data.labels == SUSPECT])) < 2)
    evidence = np.empty(len(dealt))
    for fold in np.unique(dealt):
        held_out = dealt == fold
        evidence[held_out] = fit(data.take(~held_out | stays)).evidence(data.observed.take(held_out))
    return evidence, "source" if by_source else "group"


def without_drift(evidence: Array, data: Labelled) -> tuple[Array, float]:
    """The highest of n draws from an exponential tail grows as its scale times log n."""
    normal = data.labels == NORMAL
    drift = max(_LEAST_DRIFT, _tail(evidence[normal], data.nodes[normal])[1])
    return discounted(evidence, data.nodes, drift), drift


def _extrapolated(evidence: Array, nodes: Indices, rate: float) -> float:
    """Where the nodes are too few to show the rate, the cut goes beyond the highest, along the tail.

    The stated rate stays the one that they do show.
    """
    shortfall = -np.log(rate * (len(np.unique(nodes)) + 1))
    highest, scale = _tail(evidence, nodes)
    return float(highest + scale * min(shortfall, _MOST_BEYOND_THE_TAIL)) if shortfall > 0 else -np.inf


def _tail(evidence: Array, nodes: Indices) -> tuple[float, float]:
    """The highest node's evidence, and the mean excess of the highest few over the next."""
    highest = np.full(nodes.max() + 1, -np.inf)
    np.maximum.at(highest, nodes, evidence)
    tail = np.sort(highest[np.isfinite(highest)])[-_TAIL - 1 :]
    return float(tail[-1]), float((tail[1:] - tail[0]).mean())
