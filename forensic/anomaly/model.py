"""A trained model as plain data: one JSON file, scored without the libraries that made it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl

from forensic.anomaly.calibration import THRESHOLD, Calibration, logistic
from forensic.anomaly.contributions import contributions
from forensic.anomaly.plain import DamagedModelError, Fields, Floats, Plain, pack, read_document, require
from forensic.anomaly.preparation import Encoding, Projection, Scaling, single_precision
from forensic.anomaly.scorer import Scorer
from forensic.errors import InputError

FORMAT = "sshids-model"
VERSION = 1
MAX_CLASSES = 100


@dataclass(frozen=True)
class Model:
    """Every method takes a frame that has the model's features as columns, in any order and among any others."""

    classes: tuple[str, ...]
    """The normal class, then the attacks."""
    encoding: Encoding
    scaling: Scaling | None
    projection: Projection | None
    scorer: Scorer
    usual: Floats
    """Each feature's middle value in the normal training rows; NaN where it is mostly missing."""
    calibration: Calibration | None = None
    about: Plain = field(default_factory=dict)
    """How the model was made. Scoring never reads it."""

    @property
    def features(self) -> tuple[str, ...]:
        return self.encoding.features

    def score(self, frame: pl.DataFrame) -> Floats:
        """From 0 to 1 for each row. Without a calibration it is the learner's own probability of attack."""
        evidence = self.evidence(frame)
        return self.calibration.score(evidence) if self.calibration else logistic(evidence)

    def evidence(self, frame: pl.DataFrame) -> Floats:
        """Each row's log-odds of attack, before calibration."""
        return self._evidence(self.encoding.encode(frame))

    def probabilities(self, frame: pl.DataFrame) -> Floats:
        """The learner's own probabilities, with a column for each of `classes`."""
        return self.scorer.probabilities(self._prepare(self.encoding.encode(frame)))

    def classify(self, frame: pl.DataFrame, threshold: float = THRESHOLD) -> pl.Series:
        """The likeliest attack for each row that reaches the threshold, and the normal class for the rest."""
        attacks = 1 + self.probabilities(frame)[:, 1:].argmax(axis=1)
        return pl.Series("class", self.classes).gather(np.where(self.score(frame) >= threshold, attacks, 0))

    def contributions(self, frame: pl.DataFrame, usual: pl.DataFrame | None = None) -> pl.DataFrame:
        """For each row and feature, the evidence that it adds to a usual row's. A row's sum is the whole difference.

        `usual` is one row, or one for each of the frame's, such as its peers' medians; by default the model's own.
        Explaining a row costs as much as scoring four rows for each feature.
        """
        reference = self.usual if usual is None else self.encoding.encode(usual)
        shares = contributions(self._evidence, self.encoding.encode(frame), reference)
        return pl.DataFrame(shares, schema=self.features, orient="row")

    def _evidence(self, matrix: Floats) -> Floats:
        return self.scorer.evidence(self._prepare(matrix))

    def _prepare(self, matrix: Floats) -> Floats:
        for step in (self.scaling, self.projection):
            matrix = step.apply(matrix) if step else matrix
        return single_precision(matrix)

    def to_json(self) -> str:
        parts = {"calibration": self.calibration, "scaling": self.scaling, "projection": self.projection}
        document = {
            "format": FORMAT,
            "version": VERSION,
            "about": self.about,
            "classes": self.classes,
            **self.encoding.plain(),
            "usual": pack(self.usual, "<f4"),
            **{name: part.plain() if part else None for name, part in parts.items()},
            "scorer": self.scorer.plain(),
        }
        return json.dumps(document, separators=(",", ":"), allow_nan=False) + "\n"

    def save(self, path: Path) -> None:
        from forensic.drafts import whole_file

        with whole_file(path) as file:
            file.write(self.to_json().encode())


def load_model(path: Path) -> Model:
    document = read_document(path, "model")
    if document.get("format") != FORMAT:
        raise InputError(f"{path} is not a model of a feature table: make one with `sshids train TABLE`")
    try:
        fields = Fields(document)
        if (version := fields.get("version", int)) != VERSION:
            raise InputError(f"{path} has model format {version}, and this sshids reads {VERSION}: train it again")
        return read_model(fields)
    except DamagedModelError as error:
        raise InputError(f"the model {path} is damaged: {error}") from error


def read_model(fields: Fields) -> Model:
    classes, encoding = fields.names("classes"), Encoding.read(fields)
    require(2 <= len(classes) <= MAX_CLASSES, "it has fewer than two classes, or too many")
    width = len(encoding.features)
    projection = Projection.read(fields.part("projection"), width) if fields.has("projection") else None
    return Model(
        classes,
        encoding,
        Scaling.read(fields.part("scaling"), width) if fields.has("scaling") else None,
        projection,
        Scorer.read(fields.part("scorer"), len(projection.components) if projection else width, len(classes)),
        fields.array("usual", width, dtype="<f4", finite=False),
        Calibration.read(fields.part("calibration")) if fields.has("calibration") else None,
        fields.get("about", dict),
    )
