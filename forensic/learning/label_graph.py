"""LLGC: Zhou and others, "Learning with local and global consistency", which is scikit-learn's LabelSpreading."""

import numpy as np
from scipy import sparse
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.neighbors import kneighbors_graph
from sklearn.semi_supervised import LabelSpreading

from forensic.anomaly.kernels import Kernels, softmax
from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.kernel_learner import KernelLearner
from forensic.learning.sampling import at_most, even_sample

GRAPH_ROWS = 5000
"""Of each kind, labelled and unlabelled."""
NEIGHBOURS = 7
SPREADING = 0.8
"""The paper's alpha: how much of a row's label comes from its neighbours."""
ANCHORS = 1000
BLOCK_ROWS = 1000


class LLGC(KernelLearner):
    """Labels spread over a graph of nearest neighbours. A row outside the graph takes the labels of nearby anchors."""

    def _learn(self, points: Floats, codes: Codes, weights: Floats, random: np.random.Generator) -> None:
        labelled = even_sample(codes, GRAPH_ROWS, random)
        rows = np.append(labelled, at_most(np.flatnonzero(codes == UNLABELLED), GRAPH_ROWS, random))
        neighbours = int(np.clip(round(NEIGHBOURS * self.smoothness), 1, len(rows) - 1))
        distances = kneighbors_graph(points[rows], neighbours, mode="distance")
        width = max(float(np.median(distances.data)), 0.01)
        # A heavy tail keeps outlying rows, which attacks often are, joined to the graph.
        distances.data = 1 / (1 + (distances.data / width) ** 2)
        strengths = sparse.diags(np.sqrt(weights[rows]))
        graph = strengths @ distances.maximum(distances.T) @ strengths
        spreading = LabelSpreading(lambda *_: graph, alpha=SPREADING, max_iter=1000, tol=1e-3)
        shares = spreading.fit(points[rows], codes[rows]).label_distributions_

        guesses = np.where(shares.sum(axis=1) > 0.5, shares.argmax(axis=1), UNLABELLED)
        anchors = even_sample(guesses, ANCHORS, random)
        self.anchors_, self.shares_, self.precision_ = points[rows[anchors]], shares[anchors], 1 / width**2
        # The anchors are drawn evenly from the classes, so each stands for its class's share of the labels.
        priors = np.bincount(codes[codes != UNLABELLED], weights[codes != UNLABELLED])
        self.log_heights_ = np.log(priors[guesses[anchors]] / np.bincount(guesses[anchors])[guesses[anchors]])
        self.work_ = float((len(rows) + len(anchors)) * points.shape[1] + spreading.n_iter_ * neighbours * len(priors))

    def _probabilities(self, points: Floats) -> Floats:
        blocks = np.array_split(points, 1 + len(points) // BLOCK_ROWS)
        distances = (euclidean_distances(block, self.anchors_, squared=True) for block in blocks)
        return np.concatenate([softmax(self.log_heights_ - self.precision_ / 2 * d) @ self.shares_ for d in distances])

    def export(self) -> Scorer:
        precisions, votes = np.full((1, self.anchors_.shape[1]), self.precision_), self.shares_[:, 1:]
        bias = np.zeros(votes.shape[1])
        return Scorer(Kernels(self.space_, self.anchors_, precisions, self.log_heights_, votes, bias, True), "shares")
