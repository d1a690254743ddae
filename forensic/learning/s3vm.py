"""A semi-supervised SVM, trained by gradient descent in a Nystroem approximation of the Gaussian kernel.

The loss on unlabelled rows is that of Chapelle and Zien, "Semi-supervised classification by low density separation".
"""

import numpy as np
from scipy.optimize import minimize
from sklearn.kernel_approximation import Nystroem

from forensic.anomaly.kernels import Kernels
from forensic.anomaly.plain import Floats
from forensic.anomaly.scorer import Scorer, probabilities_from_log_odds
from forensic.learning.examples import UNLABELLED, Codes
from forensic.learning.kernel_learner import KernelLearner
from forensic.learning.sampling import at_most, even_sample

LANDMARKS = 200
MAX_ROWS = 20_000
"""Of each kind, labelled and unlabelled."""
GAMMA = 0.25
PENALTY = 0.01
"""On the squared weights: an SVM's 1 / 2C."""
ANNEALING = (0.0, 0.1, 1.0)
"""The unlabelled loss is not convex, so it is brought in by steps from the supervised solution."""
STEPS = 60
LOG_ODDS_AT_MARGIN = 3.0


class S3VM(KernelLearner):
    """A boundary for each class against the rest, which keeps clear of labelled and unlabelled rows alike."""

    def _learn(self, points: Floats, codes: Codes, weights: Floats, random: np.random.Generator) -> None:
        labelled = even_sample(codes, MAX_ROWS, random)
        unlabelled = at_most(np.flatnonzero(codes == UNLABELLED), MAX_ROWS, random)
        landmarks = at_most(unlabelled, LANDMARKS // 3, random)
        landmarks = np.append(landmarks, even_sample(codes, LANDMARKS - len(landmarks), random))
        self.kernel_ = Nystroem(gamma=GAMMA / self.smoothness**2, n_components=len(landmarks), random_state=0)
        features = self.kernel_.fit(points[landmarks]).transform(points[np.append(labelled, unlabelled)])

        # Sampling keeps the rare classes whole, so the sampled rows of a common class stand for the others.
        classes = codes[labelled]
        stands_for = np.bincount(codes[codes != UNLABELLED]) / np.bincount(classes)
        signs = np.where(classes[:, None] == np.arange(len(self.classes_)), 1.0, -1.0)
        signs = signs[:, 1:] if len(self.classes_) == 2 else signs
        loss = _Loss(features, signs, weights[labelled] * stands_for[classes], weights[unlabelled])
        solution, evaluations = np.zeros((features.shape[1] + 1) * signs.shape[1]), 0
        for strength in ANNEALING if len(unlabelled) else ANNEALING[:1]:
            result = minimize(loss, solution, (strength,), "L-BFGS-B", jac=True, options={"maxiter": STEPS})
            solution, evaluations = result.x, evaluations + result.nfev
        coefficients = loss.coefficients(solution) * LOG_ODDS_AT_MARGIN
        self.coef_, self.intercept_ = coefficients[:-1], coefficients[-1]
        self.work_ = 2.0 * evaluations * coefficients.size

    def _probabilities(self, points: Floats) -> Floats:
        return probabilities_from_log_odds(self.kernel_.transform(points) @ self.coef_ + self.intercept_)

    def export(self) -> Scorer:
        centres = self.kernel_.components_
        precisions = np.full((1, centres.shape[1]), 2 * self.kernel_.gamma)
        weights = self.kernel_.normalization_.T @ self.coef_
        heights = np.zeros(len(centres))
        return Scorer(Kernels(self.space_, centres, precisions, heights, weights, self.intercept_, False), "log-odds")


class _Loss:
    """Squared hinge on labelled rows, exp(-3 f²) on unlabelled ones, and the penalty. Labelled rows come first."""

    def __init__(self, features: Floats, signs: Floats, labelled: Floats, unlabelled: Floats) -> None:
        features = np.column_stack([features, np.ones(len(features))])
        # Kernel features are strongly correlated; searching in whitened coordinates takes a tenth of the steps.
        variances, axes = np.linalg.eigh(features.T @ features)
        self.whitening = axes / np.sqrt(variances.clip(0) + 1)
        self.features = (features @ self.whitening).astype(np.float32)
        self.signs, self.labelled = signs, labelled[:, None]
        # However many they are, the unlabelled rows together weigh no more than the labelled times their own weight.
        self.unlabelled = unlabelled[:, None] * min(1.0, float(labelled.sum()) / max(len(unlabelled), 1))

    def coefficients(self, solution: Floats) -> Floats:
        return self.whitening @ solution.reshape(len(self.whitening), -1)

    def __call__(self, solution: Floats, strength: float) -> tuple[float, Floats]:
        count = len(self.signs)
        features = self.features if strength else self.features[:count]
        outputs = features @ solution.reshape(features.shape[1], -1).astype(np.float32)
        shortfall = np.maximum(0, 1 - self.signs * outputs[:count])
        loss = (self.labelled * shortfall**2).sum()
        slopes = np.empty_like(outputs)
        slopes[:count] = -2 * self.labelled * self.signs * shortfall
        if strength:
            crowding = strength * self.unlabelled * np.exp(-3 * np.minimum(outputs[count:] ** 2, 16))
            loss += crowding.sum()
            slopes[count:] = -6 * outputs[count:] * crowding
        penalised = self.coefficients(solution)
        penalised[-1] = 0
        gradient = features.T @ slopes + 2 * PENALTY * self.whitening.T @ penalised
        return float(loss + PENALTY * (penalised**2).sum()), gradient.ravel()
