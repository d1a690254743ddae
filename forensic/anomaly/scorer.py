"""From prepared rows to class probabilities. Class 0 is always the normal one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from forensic.anomaly.kernels import Kernels, softmax
from forensic.anomaly.plain import Fields, Floats, Plain, require
from forensic.anomaly.trees import Trees

Link = Literal["log-odds", "shares"]
SMALLEST_SHARE = 1e-4
"""Added to each side of the odds, so that a unanimous vote is strong evidence and not infinite."""


def probabilities_from_log_odds(log_odds: Floats) -> Floats:
    """One column holds the odds of attack; several hold each class's odds against the rest."""
    return softmax(_log_scores(log_odds))


def _log_scores(log_odds: Floats) -> Floats:
    return (
        np.column_stack([np.zeros(len(log_odds)), log_odds]) if log_odds.shape[1] == 1 else -np.logaddexp(0, -log_odds)
    )


@dataclass(frozen=True)
class Scorer:
    machine: Trees | Kernels
    link: Link
    """What the machine's outputs are: log-odds, or the share of each class but the normal one."""

    def probabilities(self, matrix: Floats) -> Floats:
        outputs = self.machine.apply(matrix)
        if self.link == "log-odds":
            return probabilities_from_log_odds(outputs)
        return np.column_stack([1 - outputs.sum(axis=1), outputs]).clip(0, 1)

    def evidence(self, matrix: Floats) -> Floats:
        """The log-odds of any attack against normal."""
        outputs = self.machine.apply(matrix)
        if self.link == "shares":
            attack = outputs.sum(axis=1).clip(0, 1)
            return np.log((attack + SMALLEST_SHARE) / (1 - attack + SMALLEST_SHARE))
        if outputs.shape[1] == 1:
            return outputs[:, 0]
        logs = _log_scores(outputs)
        return np.logaddexp.reduce(logs[:, 1:], axis=1) - logs[:, 0]

    def plain(self) -> Plain:
        return {"link": self.link, "trees" if isinstance(self.machine, Trees) else "kernels": self.machine.plain()}

    @classmethod
    def read(cls, fields: Fields, width: int, classes: int) -> "Scorer":
        require(fields.get("link", str) in ("log-odds", "shares"), "'link' is neither log-odds nor shares")
        link: Link = fields.plain["link"]
        outputs = classes if link == "log-odds" and classes > 2 else classes - 1
        if fields.has("kernels"):
            return cls(Kernels.read(fields.part("kernels"), width, outputs), link)
        return cls(Trees.read(fields.part("trees"), width, outputs), link)
