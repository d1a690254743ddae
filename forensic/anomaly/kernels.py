"""A saved sum of Gaussian kernels: the form of an S3VM, a Gaussian mixture and a label graph alike."""

from dataclasses import dataclass

import numpy as np

from forensic.anomaly.plain import Fields, Floats, Plain, pack, require

BLOCK_CELLS = 1 << 16


@dataclass(frozen=True)
class Space:
    """Coordinates in which distance means something: long tails are compressed, and a missing value is typical."""

    medians: Floats
    spreads: Floats
    stretches: Floats

    def place(self, matrix: Floats) -> Floats:
        points = np.arcsinh((matrix - self.medians) / self.spreads) * self.stretches
        points[np.isnan(points)] = 0
        return points


@dataclass(frozen=True)
class Kernels:
    """Outputs are `bias` + kernel values times `weights`. If `normalised`, a row's kernel values sum to one."""

    space: Space
    centres: Floats
    precisions: Floats
    """For each centre and feature, or one row for all centres."""
    log_heights: Floats
    weights: Floats
    bias: Floats
    normalised: bool

    def log_values(self, points: Floats) -> Floats:
        pulls = self.centres * self.precisions
        constants = self.log_heights - (pulls * self.centres).sum(axis=1) / 2
        return points @ pulls.T + constants - points**2 @ self.precisions.T / 2

    def apply(self, matrix: Floats) -> Floats:
        blocks = np.array_split(matrix, 1 + len(matrix) * len(self.centres) // BLOCK_CELLS)
        return np.concatenate([self._values(block) @ self.weights for block in blocks]) + self.bias

    def _values(self, matrix: Floats) -> Floats:
        logs = self.log_values(self.space.place(matrix))
        return softmax(logs) if self.normalised else np.exp(np.minimum(logs, 0))

    def plain(self) -> Plain:
        arrays = vars(self.space) | {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return {name: pack(array) for name, array in arrays.items()} | {"normalised": self.normalised}

    @classmethod
    def read(cls, fields: Fields, width: int, outputs: int) -> "Kernels":
        space = Space(*(fields.array(name, width) for name in ("medians", "spreads", "stretches")))
        centres, precisions = fields.array("centres", -1, width), fields.array("precisions", -1, width)
        require(len(centres) and len(precisions) in (1, len(centres)), "'precisions' does not match 'centres'")
        require((space.spreads > 1e-60).all() and (precisions > 0).all(), "a kernel's width is not positive")
        log_heights, weights = fields.array("log_heights", len(centres)), fields.array("weights", len(centres), outputs)
        bias, normalised = fields.array("bias", outputs), fields.get("normalised", bool)
        return cls(space, centres, precisions, log_heights, weights, bias, normalised)


def softmax(logs: Floats) -> Floats:
    values = np.exp(logs - logs.max(axis=1, keepdims=True))
    return values / values.sum(axis=1, keepdims=True)
