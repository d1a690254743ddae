"""The first half of the pipeline: scale the features, then select or project them."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE
from sklearn.preprocessing import MinMaxScaler

from forensic.anomaly.plain import Floats
from forensic.anomaly.preparation import Encoding, Projection, Scaling, single_precision
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.genetic import GeneticSelector
from forensic.learning.neurofs import NeuroFS
from forensic.learning.recipe import Recipe
from forensic.learning.sampling import even_sample

RFE_ROWS = 10_000


class Reduction(TransformerMixin, BaseEstimator):
    """Scaling and PCA look at every row, and the selectors at the labelled ones."""

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def fit(self, matrix: Floats, labels: Codes, sample_weight: Floats) -> Self:
        recipe = self.recipe
        self.columns_ = self._select(matrix, labels, sample_weight)
        self.scaler_ = self.pca_ = None
        if recipe.scale or recipe.selector == "pca":
            kept = matrix[:, self.columns_].astype(np.float64)
            kept[:, np.isnan(kept).all(axis=0)] = 0
            self.scaler_ = MinMaxScaler().fit(kept)
            if recipe.selector == "pca":
                scaled = self.scaler_.transform(kept)
                self.pca_ = PCA(min(recipe.keep, *scaled.shape), svd_solver="covariance_eigh")
                with np.errstate(invalid="ignore"):
                    self.pca_.fit(np.where(np.isnan(scaled), np.nanmean(scaled, axis=0), scaled))
        return self

    def transform(self, matrix: Floats) -> Floats:
        matrix = single_precision(matrix[:, self.columns_])
        if self.scaler_:
            matrix = self.scaler_.transform(matrix.astype(np.float64))
        if self.pca_:
            matrix = self.pca_.transform(np.where(np.isnan(matrix), self.pca_.mean_, matrix))
        return single_precision(matrix)

    def export(self, encoding: Encoding) -> tuple[Encoding, Scaling | None, Projection | None]:
        features = tuple(encoding.features[column] for column in self.columns_)
        return (
            Encoding(features, {name: known for name, known in encoding.categories.items() if name in features}),
            Scaling(self.scaler_.scale_, self.scaler_.min_) if self.scaler_ else None,
            Projection(self.pca_.mean_, self.pca_.components_) if self.pca_ else None,
        )

    def _select(self, matrix: Floats, labels: Codes, weights: Floats) -> Codes:
        recipe = self.recipe
        if recipe.selector in ("none", "pca") or recipe.keep >= matrix.shape[1]:
            return np.arange(matrix.shape[1])
        rows = np.flatnonzero(labels != UNLABELLED)
        if recipe.selector == "rfe":
            rows = even_sample(labels, RFE_ROWS, np.random.default_rng(recipe.seed))
            forest = RandomForestClassifier(30, random_state=recipe.seed, n_jobs=recipe.threads)
            selector = RFE(forest, n_features_to_select=recipe.keep, step=0.1)
        else:
            selector = {"genetic": GeneticSelector, "neurofs": NeuroFS}[recipe.selector]
            selector = selector(recipe.keep, random_state=recipe.seed)
        return selector.fit(matrix[rows], labels[rows], sample_weight=weights[rows]).get_support(indices=True)
