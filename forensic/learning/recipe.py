"""Which parts make a model, and their settings. Light to import, so that the command line can offer the choices."""

from dataclasses import dataclass
from typing import Literal, get_args

from forensic.errors import InputError

Selector = Literal["none", "pca", "rfe", "genetic", "neurofs"]
Learner = Literal["none", "self-training", "s3vm", "em", "llgc"]
Classifier = Literal["perpetual", "random-forest", "extra-trees", "none"]


@dataclass(frozen=True)
class Recipe:
    scale: bool = False
    """Min-max scaling. PCA always has it; trees gain nothing from it."""
    undersample: float | None = None
    """Keep at most this many labelled rows of the largest class for each labelled row of the others."""

    selector: Selector = "none"
    keep: int = 16
    """The most features, or principal components, that the selector keeps."""

    learner: Learner = "self-training"
    """What labels the unlabelled rows for the classifier. With `none` they are left out."""
    unlabelled_weight: float = 0.3
    """The weight of an unlabelled row; a labelled row has the rest of 1."""
    confidence: float = 0.8
    """The probability from which the learner's guess is taken as a label."""
    smoothness: float = 1.0
    """Multiplies the S3VM's kernel width, EM's least variance or the number of LLGC's neighbours."""
    max_unlabelled: int = 50_000
    """More unlabelled rows than this are sampled."""

    classifier: Classifier = "perpetual"
    """With `none`, the S3VM, the mixture or the graph is itself the model."""
    trees: int = 100
    """A forest's size; the most that PerpetualBooster may grow for each class."""
    budget: float = 0.7
    """PerpetualBooster's one setting: a higher budget takes smaller steps and fits more closely."""

    particles: int = 0
    """The size of the swarm that tunes the weight, confidence, smoothness and budget; 0 for no tuning."""
    rounds: int = 4
    """How often each particle is tried."""

    folds: int = 3
    """Validation folds for calibration; 0 leaves the model uncalibrated."""
    false_positive_rate: float = 0.01
    """The most normal rows, or groups, that may reach a score of 0.8."""

    seed: int = 0
    threads: int = 1
    """Changes the time taken and never the model."""

    def __post_init__(self) -> None:
        choices = {"selector": Selector, "learner": Learner, "classifier": Classifier}
        for name, kind in choices.items():
            if getattr(self, name) not in get_args(kind):
                raise InputError(f"the {name} must be one of {', '.join(get_args(kind))}")
        if self.classifier == "none" and self.learner in ("none", "self-training"):
            raise InputError("without a classifier, the learner must be s3vm, em or llgc")
        limits = {
            "undersample must be above 0": self.undersample is None or 0 < self.undersample < float("inf"),
            "keep, trees, rounds and threads must be at least 1": min(self.keep, self.trees, self.rounds, self.threads)
            > 0,
            "the unlabelled weight must be at least 0 and below 1": 0 <= self.unlabelled_weight < 1,
            "the confidence must be at least 0 and below 1": 0 <= self.confidence < 1,
            "the smoothness must be between 0.01 and 100": 0.01 <= self.smoothness <= 100,
            "the budget must be above 0 and at most 2": 0 < self.budget <= 2,
            "the number of unlabelled rows cannot be negative": self.max_unlabelled >= 0,
            "particles must be 0 or at least 2": self.particles == 0 or self.particles >= 2,
            "folds must be 0 or at least 2": self.folds == 0 or self.folds >= 2,
            "the false-positive rate must be above 0 and below 1": 0 < self.false_positive_rate < 1,
            "the seed must be between 0 and 4294967295": 0 <= self.seed < 2**32,
        }
        for problem, holds in limits.items():
            if not holds:
                raise InputError(problem)
