"""Fit the experts, and calibrate each on the nodes of sources that it did not learn from."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from forensic.anomaly.calibration import THRESHOLD_LOG_ODDS
from forensic.anomaly.engine import WORTH_A_GLANCE
from forensic.anomaly.experts import KNOWN, UNLIKE, Bounds, Classifier, Expert
from forensic.anomaly.window_model import Ordinary, WindowModel
from forensic.behaviour.windows.families import Family
from forensic.behaviour.windows.rows import Array
from forensic.errors import InputError
from forensic.learning.calibrating import calibrate
from forensic.learning.examples import NORMAL
from forensic.learning.recipe import Recipe
from forensic.learning.training import train
from forensic.learning.windows.labelling import SUSPECT, Labelled, joined, remembered
from forensic.learning.windows.lessons import lessons, strikingness
from forensic.tables.grouping import Indices

RECIPE = Recipe(folds=4, false_positive_rate=0.001)
"""The rate is for each node and expert."""
ALONE = 6
"""A scan without signatures allows this many times the rate."""

_LEAST_NORMAL_NODES = 10
_LONG = 8  # windows, from which a node shows how its evidence drifts
_LEAST_DRIFT = 0.05
_LEAST_SLOPE = 1.0  # or many ordinary nodes would be worth a glance
_LEAST_EXCESS = float(np.log(3))  # over the bounds, to be flagged

Announce = Callable[[str], None]
Judge = Classifier | Bounds


def fit_window_model(
    data: Mapping[Family, Labelled],
    recipe: Recipe = RECIPE,
    base: WindowModel | None = None,
    behaviour: str = KNOWN,
    announce: Announce = lambda stage: None,
) -> WindowModel:
    """With a base, its experts stay as they are, so nothing is forgotten, and the new attacks get one of their own."""
    if recipe.folds < 2:
        raise InputError("a model for scanning must be calibrated: give --folds 2 or more")
    experts, ordinary = list(base.experts if base else ()), dict(base.ordinary if base else {})
    pools = {
        family: joined([remembered(ordinary[family.name]), own]) if family.name in ordinary else own
        for family, own in data.items()
    }
    pools = {family: pool for family, pool in pools.items() if _normal_nodes(pool) >= _LEAST_NORMAL_NODES}
    if not pools:
        raise InputError(
            f"too little ordinary traffic to learn from: give benign captures of {_LEAST_NORMAL_NODES} nodes or more"
        )
    attacked = _attacked(pools)
    if base and not attacked:
        raise InputError(
            "there is no attack to learn: name the attackers, or use `sshids baseline` for a site's normal"
        )
    for family, pool in pools.items():
        if family.name not in ordinary:
            experts.append(_expert(UNLIKE, pool, recipe, partial(fit_bounds, family)))
        if family in attacked:
            experts.append(_classifier_expert(family, pool, recipe, behaviour, announce))
        peaks, rows = pool.peaks()
        ordinary[family.name] = Ordinary.of(peaks, np.unique(pool.sources[rows], return_inverse=True)[1])
    return WindowModel(tuple(experts), ordinary)


def fit_bounds(family: Family, data: Labelled) -> Bounds | None:
    return Bounds(family, data.peaks()[0].max(axis=0)) if _normal_nodes(data) else None


def fit_classifier(family: Family, data: Labelled, recipe: Recipe) -> Classifier | None:
    examples = lessons(family, data, recipe.seed)
    return Classifier(family, train(examples, replace(recipe, folds=0)).model) if examples else None


def deal_sources(sources: Array, weights: Array, folds: int) -> Indices:
    """Each row's fold. Sources stay whole, and the heaviest go first, each to the lightest fold."""
    _, numbers = np.unique(sources, return_inverse=True)
    sizes, loads = np.bincount(numbers, weights), np.zeros(folds)
    dealt = np.zeros(len(sizes), np.int64)
    for source in np.argsort(-sizes, kind="stable"):
        dealt[source] = loads.argmin()
        loads[dealt[source]] += sizes[source]
    return dealt[numbers]


def _normal_nodes(data: Labelled) -> int:
    return len(np.unique(data.nodes[data.labels == NORMAL]))


def _attacked(pools: Mapping[Family, Labelled]) -> list[Family]:
    """The families in which the attackers stand out, or failing that, in which they appear."""
    suspected = [family for family, pool in pools.items() if (pool.labels == SUSPECT).any()]
    striking = [each for each in suspected if strikingness(each, pools[each])[pools[each].labels == SUSPECT].any()]
    return striking or suspected


def _classifier_expert(family: Family, data: Labelled, recipe: Recipe, behaviour: str, announce: Announce) -> Expert:
    def fit(part: Labelled) -> Classifier | None:
        nonlocal recipe
        announce(f"Learning {family.name} attacks")
        classifier = fit_classifier(family, part, recipe)
        if classifier:  # the first fit is of all the data, and the folds keep what its swarm chose
            about: dict[str, Any] = classifier.model.about
            recipe = replace(recipe, particles=0, **{name: about["recipe"][name] for name in about["tuned"]})
        return classifier

    return _expert(behaviour, data, recipe, fit)


def _expert(behaviour: str, data: Labelled, recipe: Recipe, fit: Callable[[Labelled], Judge | None]) -> Expert:
    judge = fit(data)
    assert judge
    evidence, split_by = _held_out_evidence(data, recipe.folds, fit, judge)
    node_windows = np.bincount(data.nodes)[data.nodes]
    drift = _drift(evidence, data, node_windows)
    evidence, labels, nodes = evidence - drift * np.log(node_windows), data.labels, data.nodes
    least = -np.inf
    if isinstance(judge, Bounds):
        # The bounds learn from no attack, so an imagined one sets their scale.
        normal, least = labels == NORMAL, _LEAST_EXCESS
        evidence, labels = np.append(evidence[normal], 2 * least), np.append(labels[normal], SUSPECT)
        nodes = np.append(nodes[normal], nodes.max() + 1)
    strict, keen = (
        calibrate(evidence, labels, nodes, recipe.false_positive_rate * times, split_by) for times in (1, ALONE)
    )
    strict, keen = (
        replace(each, cut=max(each.cut, least), slope=max(each.slope, _LEAST_SLOPE)) for each in (strict, keen)
    )
    if strict.cut > keen.cut:  # what would be flagged without signatures is worth a glance beside them
        glance = THRESHOLD_LOG_ODDS - np.log(WORTH_A_GLANCE / (1 - WORTH_A_GLANCE))
        strict = replace(strict, slope=min(strict.slope, float(glance / (strict.cut - keen.cut))))
    return Expert(behaviour, judge, drift, strict, keen)


def _held_out_evidence(
    data: Labelled, folds: int, fit: Callable[[Labelled], Judge | None], whole: Judge
) -> tuple[Array, str]:
    """Attacks that all lie in one fold cannot be held out, and stay in; ordinary nodes always are."""
    by_source = len(np.unique(data.sources[data.labels == NORMAL])) >= folds
    units = data.sources if by_source else data.nodes
    dealt = deal_sources(units, 1 / np.bincount(data.captures)[data.captures], folds)
    if not by_source:
        dealt[data.labels == NORMAL] = np.unique(data.nodes[data.labels == NORMAL], return_inverse=True)[1] % folds
    stays = (data.labels == SUSPECT) & (len(np.unique(dealt[data.labels == SUSPECT])) < 2)
    evidence = np.empty(len(dealt))
    for fold in np.unique(dealt):
        held_out = dealt == fold
        judge = fit(data.take(~held_out | stays)) or whole
        evidence[held_out] = judge.evidence(data.observed.take(held_out))
    return evidence, "source" if by_source else "group"


def _drift(evidence: Array, data: Labelled, node_windows: Indices) -> float:
    """The highest of n draws from an exponential tail grows as log n. The slope is that of the livelier long nodes."""
    long = np.flatnonzero((data.labels == NORMAL) & (node_windows >= _LONG))
    slopes = [
        (own.max() - np.median(own)) / np.log(len(own))
        for own in (evidence[long[data.nodes[long] == node]] for node in np.unique(data.nodes[long]))
    ]
    return max(_LEAST_DRIFT, float(np.quantile(slopes, 0.75))) if slopes else _LEAST_DRIFT
