"""Two-step EM: fit Gaussians to each labelled class, then alternate guessing the unlabelled rows and refitting."""

import numpy as np
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin

from forensic.anomaly.kernels import Kernels, softmax
from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.kernel_learner import KernelLearner

MAX_COMPONENTS = 12
"""For each class: normal traffic is of many kinds."""
LEAST_VARIANCE = 0.01
"""Summed over the features, whose variances sum to one."""
SUPERVISED_ROUNDS, ROUNDS = 5, 10


class TwoStepEM(KernelLearner):
    """scikit-learn's mixtures cannot hold a labelled row to its own class's components, so this one is ours."""

    def _learn(self, points: Floats, codes: Codes, weights: Floats, random: np.random.Generator) -> None:
        known = codes != UNLABELLED
        self._maximise(points[known], self._first_guess(points[known], codes[known], random) * weights[known, None])
        for rows, rounds in ((known, SUPERVISED_ROUNDS), (slice(None), ROUNDS)):
            barred = np.where(known[rows, None] & (codes[rows, None] != self.owners_), -np.inf, 0)
            for _ in range(rounds):
                shares = softmax(self.kernels_.log_values(points[rows]) + barred)
                self._maximise(points[rows], shares * weights[rows, None])
        self.work_ = 4.0 * ROUNDS * self.kernels_.centres.size

    def _first_guess(self, points: Floats, codes: Codes, random: np.random.Generator) -> Floats:
        components = np.empty(len(points), dtype=np.intp)
        owners: list[int] = []
        for code in range(len(self.classes_)):
            members = points[codes == code]
            count = min(MAX_COMPONENTS, round(len(members) ** 0.5))
            seeds, _ = kmeans_plusplus(members, count, random_state=random.integers(2**31))
            components[codes == code] = len(owners) + pairwise_distances_argmin(members, seeds)
            owners += [code] * count
        self.owners_ = np.array(owners)
        return np.eye(len(owners))[components]

    def _maximise(self, points: Floats, shares: Floats) -> None:
        masses = shares.sum(axis=0)[:, None] + 1e-9
        centres = shares.T @ points / masses
        variances = (shares.T @ points**2 / masses - centres**2).clip(0)
        variances += LEAST_VARIANCE * self.smoothness**2 / points.shape[1]
        log_heights = np.log(masses[:, 0]) - np.log(variances).sum(axis=1) / 2
        votes = np.eye(len(self.classes_))[self.owners_, 1:]
        self.kernels_ = Kernels(self.space_, centres, 1 / variances, log_heights, votes, np.zeros(votes.shape[1]), True)

    def _probabilities(self, points: Floats) -> Floats:
        return softmax(self.kernels_.log_values(points)) @ np.eye(len(self.classes_))[self.owners_]

    def export(self) -> Scorer:
        return Scorer(self.kernels_, "shares")
