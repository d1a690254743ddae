"""Small tables whose right answers are known."""

from dataclasses import replace

import numpy as np
import polars as pl

from forensic.learning.recipe import Recipe

QUICK = Recipe(trees=10, folds=0)


def quick(**settings):
    return replace(QUICK, **settings)


def traffic(rows=300, seed=0):
    """Scans try many ports and floods send many packets. The other features say nothing."""
    random = np.random.default_rng(seed)
    labels = random.choice(["normal", "scan", "flood"], rows, p=[0.6, 0.2, 0.2])
    table = pl.DataFrame(
        {
            "jitter": np.where(random.random(rows) < 0.2, np.nan, random.normal(size=rows)),
            "ports": np.where(labels == "scan", random.integers(200, 900, rows), random.integers(1, 9, rows)),
            "service": random.choice(["http", "dns", "ssh"], rows),
            "packets": random.lognormal(np.where(labels == "flood", 9, 3), 0.5),
            "absent": pl.Series([None] * rows, dtype=pl.Float64),
            "local": random.random(rows) < 0.5,
            "constant": np.ones(rows),
        }
    )
    return table, pl.Series("label", labels)


def mostly_hidden(labels, every=3):
    return pl.Series("label", [label if row % every == 0 else None for row, label in enumerate(labels)])


def overlapping(rows, seed, gap=2.0):
    random = np.random.default_rng(seed)
    attack = random.random(rows) < 0.3
    table = pl.DataFrame({"signal": random.normal(gap * attack), "noise": random.normal(size=rows)})
    return table, attack
