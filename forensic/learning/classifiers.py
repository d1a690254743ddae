"""The classifiers that a recipe can name, and their saved form."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from forensic.anomaly.scorer import Scorer
from forensic.anomaly.trees import Trees
from forensic.learning.booster import Booster
from forensic.learning.preorder import LinkedTree, pack_trees
from forensic.learning.recipe import Recipe

FORESTS = {"random-forest": RandomForestClassifier, "extra-trees": ExtraTreesClassifier}


def make_classifier(recipe: Recipe) -> BaseEstimator:
    if recipe.classifier == "perpetual":
        return Booster(recipe.budget, recipe.trees, recipe.threads)
    return FORESTS[recipe.classifier](recipe.trees, random_state=recipe.seed, n_jobs=recipe.threads)


def export_classifier(classifier: BaseEstimator) -> Scorer:
    if hasattr(classifier, "export"):
        return classifier.export()
    trees = [
        LinkedTree(
            left=tree.children_left.tolist(),
            right=tree.children_right.tolist(),
            features=tree.feature,
            # scikit-learn also sends a value that equals the threshold to the left.
            thresholds=np.nextafter(tree.threshold, np.inf),
            missing_left=tree.missing_go_to_left.astype(bool),
            values=tree.value[:, 0, 1:] / len(classifier.estimators_),
        )
        for tree in (estimator.tree_ for estimator in classifier.estimators_)
    ]
    return Scorer(pack_trees(trees, np.zeros(len(classifier.classes_) - 1)), "shares")


def work_per_row(scorer: Scorer, features: int) -> float:
    """Growing a tree looks at each of a row's features once for each level."""
    trees = scorer.machine
    assert isinstance(trees, Trees)
    return features * len(trees.outputs) * float(np.log2(1 + len(trees.leaves) / len(trees.outputs)))
