"""Each node against the other nodes of its capture."""

from dataclasses import dataclass

import numpy as np

from forensic.behaviour.windows.features import LEAST_PEERS
from forensic.behaviour.windows.gathering import Windows
from forensic.behaviour.windows.rows import Array

_ONE_IN = 10  # peers may be above the level, so that a second attacker does not hide the first


@dataclass(frozen=True)
class Peers:
    count: int
    levels: Array
    """For each window and feature, what nearly all the other nodes stay within at their busiest."""


def peers_of(windows: Windows) -> Peers:
    count = len(windows.addresses) - 1
    if count < LEAST_PEERS:
        return Peers(0, np.zeros_like(windows.values))
    peaks = np.nan_to_num(windows.peaks(windows.values), copy=False)
    place = count - max(1, count // _ONE_IN)
    lower, level = np.sort(peaks, axis=0)[place - 1 : place + 1]
    # A node above the level is not its own peer.
    return Peers(count, np.where(peaks >= level, lower, level)[windows.node])
