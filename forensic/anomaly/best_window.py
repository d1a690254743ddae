"""What the model makes of one node, however low the score."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np

from forensic.anomaly.engine import observe
from forensic.anomaly.window_model import WindowModel
from forensic.behaviour.windows.gathering import Windows
from forensic.behaviour.windows.rows import PERIOD
from forensic.tables.times import time_of


@dataclass(frozen=True)
class Influence:
    feature: str
    phrase: str  # with `{}` for the value
    value: float
    peers: float | None  # their level, if it has enough peers
    share: float  # of all that raised the score


@dataclass(frozen=True)
class BestWindow:
    score: float
    windows: int  # that the node has
    start: datetime
    end: datetime
    features: list[Influence]  # the weightiest first


def best_window(
    addresses: Collection[str], model: WindowModel, families: Iterable[Windows], alone: bool
) -> BestWindow | None:
    """Among all its windows, those too that a scan sets aside as explained by a signature or usual in a baseline."""
    found = [best for windows in families if (best := _best_among(addresses, model, windows, alone))]
    return max(found, key=lambda best: best.score, default=None)


def _best_among(addresses: Collection[str], model: WindowModel, windows: Windows, alone: bool) -> BestWindow | None:
    own, experts = np.concatenate([windows.of(address) for address in addresses]), model.experts_on(windows.family)
    if not len(own) or not experts:
        return None
    observed, node_windows = observe(windows).take(own), np.bincount(windows.node)[windows.node[own]]
    scores = np.array([expert.scores(observed, node_windows, alone) for expert in experts])
    expert, place = divmod(int(scores.argmax()), len(own))
    values, levels = observed.values[place], observed.peer_levels[place]
    shares = experts[expert].judge.contributions(observed.take(np.array([place])))[0]
    shares = np.where(values > 0, shares, 0).clip(0)
    features = [
        Influence(
            windows.family.features[column].name,
            windows.family.features[column].phrase,
            round(float(values[column]), 4),
            round(float(levels[column]), 4) if observed.peers[place] and np.isfinite(levels[column]) else None,
            round(float(shares[column] / shares.sum()), 4),
        )
        for column in np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
    ]
    start = time_of(windows.start[own[place]])
    return BestWindow(round(float(scores.max()), 4), len(own), start, start + PERIOD, features)
