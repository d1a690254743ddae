"""Fit the experts of a window model."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from forensic.anomaly.experts import KNOWN, UNLIKE, Bounds, Classifier, Expert
from forensic.anomaly.window_model import Ordinary, WindowModel
from forensic.behaviour.windows.families import Family
from forensic.errors import InputError
from forensic.learning.examples import NORMAL
from forensic.learning.recipe import Recipe
from forensic.learning.training import train
from forensic.learning.windows.labelling import SUSPECT, Labelled, joined, remembered
from forensic.learning.windows.lessons import lessons, strikingness
from forensic.learning.windows.validation import calibrated_expert

RECIPE = Recipe(learner="s3vm", folds=4, false_positive_rate=0.0005)
"""The rate is for each node and expert."""

_LEAST_NORMAL_NODES = 10

Announce = Callable[[str], None]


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
            experts.append(calibrated_expert(UNLIKE, pool, recipe, partial(fit_bounds, family)))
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


def _normal_nodes(data: Labelled) -> int:
    return len(np.unique(data.nodes[data.labels == NORMAL]))


def _attacked(pools: Mapping[Family, Labelled]) -> list[Family]:
    """The families in which the attackers stand out, or failing that, in which they appear."""
    suspected = [family for family, pool in pools.items() if family.has_classifier and (pool.labels == SUSPECT).any()]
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

    return calibrated_expert(behaviour, data, recipe, fit)
