"""pyswarms behind the one adapter that keeps it quiet and repeatable: https://pyswarms.readthedocs.io"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from forensic.anomaly.plain import Floats

CONSTRICTION = {"w": 0.73, "c1": 1.5, "c2": 1.5}


def minimise(cost: Callable[[Floats], float], start: Floats, particles: int, rounds: int, seed: int) -> Floats:
    """The best point found in the unit cube. One particle begins at `start`, so the result is never worse."""
    with _contained(seed):
        from pyswarms.single import GlobalBestPSO

        positions = np.vstack([start, np.random.default_rng(seed).random((particles - 1, len(start)))])
        bounds = (np.zeros(len(start)), np.ones(len(start)))
        swarm = GlobalBestPSO(particles, len(start), CONSTRICTION, bounds, bh_strategy="nearest", init_pos=positions)
        return swarm.optimize(lambda points: np.array([cost(point) for point in points]), rounds, verbose=False)[1]


@contextmanager
def _contained(seed: int) -> Iterator[None]:
    """Left alone, pyswarms writes report.log, replaces the root logger's handlers and draws on NumPy's global state."""
    state, configured = np.random.get_state(), os.environ.get("LOG_CFG")
    os.environ["LOG_CFG"] = str(Path(__file__).with_name("swarm_logging.yml"))
    np.random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(state)
        del os.environ["LOG_CFG"]
        if configured is not None:
            os.environ["LOG_CFG"] = configured
