"""The parts of a window model. Each judges one family's windows on its own, and has its own calibration."""

import json
import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from forensic.anomaly.calibration import Calibration
from forensic.anomaly.model import Model, read_model
from forensic.anomaly.plain import Fields, Floats, Plain, pack, require
from forensic.behaviour.windows.families import FAMILIES, Family
from forensic.behaviour.windows.rows import Array, Mask
from forensic.tables.grouping import Indices

KNOWN, UNLIKE = "anomaly", "outlier"
"""The behaviours of findings: like the attacks that the model learnt, or unlike any ordinary node."""

_WEIGHTS = np.array([1, 0.5, 0.25], np.float32)  # of the three features that stand out most
_MOST_SAY_OF_PEERS = 0.25
_PEERS_FOR_HALF_A_SAY = 10
_NO_EVIDENCE = -1e6


@dataclass(frozen=True)
class Observed:
    """Windows as the experts see them."""

    values: Floats
    peer_levels: Floats
    peers: Array  # how many each has

    def take(self, rows: Array) -> "Observed":
        return Observed(self.values[rows], self.peer_levels[rows], self.peers[rows])


@dataclass(frozen=True)
class Classifier:
    """Evidence that a window is like the attacks that it learnt."""

    family: Family
    model: Model

    def evidence(self, windows: Observed) -> Floats:
        return self.model.evidence(as_table(self.family, windows.values))

    def contributions(self, windows: Observed) -> Floats:
        shares = np.zeros(windows.values.shape)
        columns = [self.family.names.index(name) for name in self.model.features]
        idle = as_table(self.family, shares[:1])
        shares[:, columns] = self.model.contributions(as_table(self.family, windows.values), idle).to_numpy()
        return shares


def as_table(family: Family, values: Floats) -> pl.DataFrame:
    """What the input cannot supply is read as nothing seen, so that the kind of input cannot sway a classifier."""
    return pl.DataFrame(np.asfortranarray(np.fmax(values, 0)), schema=list(family.names), orient="row")


@dataclass(frozen=True)
class Bounds:
    """Evidence that a window goes beyond its peers and beyond every ordinary node. It needs no attack to learn from."""

    family: Family
    ceilings: Floats  # the most that an ordinary node reached

    def evidence(self, windows: Observed) -> Floats:
        excess = self.contributions(windows)
        evidence = np.zeros(len(excess))
        beyond = np.flatnonzero(excess.any(axis=1))
        evidence[beyond] = (np.sort(excess[beyond], axis=1)[:, : -len(_WEIGHTS) - 1 : -1] * _WEIGHTS).sum(axis=1)
        return evidence

    def contributions(self, windows: Observed) -> Floats:
        """The logarithm of each feature's ratio to its bound. Many quiet peers draw the bound towards themselves."""
        floors = self.family.floors
        say = (_MOST_SAY_OF_PEERS * windows.peers / (windows.peers + _PEERS_FOR_HALF_A_SAY)).astype(np.float32)
        peers = np.log(windows.peer_levels + floors)
        bound = peers + (1 - say[:, None]) * (np.log(self.ceilings + floors) - peers).clip(0)
        return np.fmax(np.log(np.fmax(windows.values, 0) + floors) - bound, 0)


@dataclass(frozen=True)
class Expert:
    behaviour: str
    judge: Classifier | Bounds
    drift: float
    """How far the highest evidence of ordinary windows rises as their number grows by a factor of e."""
    beside_rules: Calibration
    alone: Calibration
    """For a scan without signatures, whose share of the false alarms the model then has too."""

    @property
    def family(self) -> Family:
        return self.judge.family

    def scores(self, windows: Observed, nodes: Indices, alone: bool, set_aside: Mask | None = None) -> Floats:
        """`nodes` numbers each window's node."""
        evidence = self.judge.evidence(windows)
        if set_aside is not None:
            evidence = np.where(set_aside, _NO_EVIDENCE, evidence)
        return (self.alone if alone else self.beside_rules).score(discounted(evidence, nodes, self.drift))

    def plain(self) -> Plain:
        judge = self.judge
        return {
            "family": self.family.name,
            "behaviour": self.behaviour,
            "drift": self.drift,
            "beside_rules": self.beside_rules.plain(),
            "alone": self.alone.plain(),
        } | (
            {"ceilings": pack(judge.ceilings, "<f4")}
            if isinstance(judge, Bounds)
            else {"classifier": json.loads(judge.model.to_json())}
        )

    @classmethod
    def read(cls, fields: Fields) -> "Expert":
        require(fields.get("family", str) in FAMILIES, "'family' is unknown")
        family, behaviour = FAMILIES[fields.plain["family"]], fields.get("behaviour", str)
        require(is_behaviour(behaviour), "'behaviour' is not a name")
        judge: Classifier | Bounds
        if fields.has("ceilings"):
            judge = Bounds(family, amounts(fields, "ceilings", family))
        else:
            judge = Classifier(family, read_model(fields.part("classifier")))
            require(set(judge.model.features) <= set(family.names), "a classifier reads an unknown feature")
        require(0 <= fields.number("drift") < 1e6, "'drift' is out of range")
        calibrations = (Calibration.read(fields.part(name)) for name in ("beside_rules", "alone"))
        return cls(behaviour, judge, fields.number("drift"), *calibrations)


def discounted(evidence: Floats, nodes: Indices, drift: float) -> Floats:
    """Simes's correction, so that more windows give an ordinary node no more chances to be flagged.

    A node's k-th highest of n windows loses drift * log(n / k): a lone peak the most, and lasting behaviour nothing.
    No window then counts for more than its node's best, and they keep their order.
    """
    order, counts = np.lexsort((-evidence, nodes)), np.bincount(nodes)
    owners = nodes[order]
    ranks = np.arange(1, len(order) + 1) - (counts.cumsum() - counts)[owners]
    best = np.full(len(counts), -np.inf)
    np.maximum.at(best, owners, evidence[order] - drift * np.log(counts[owners] / ranks))
    capped = np.minimum(evidence, best[nodes])
    return capped + 1e-9 * (evidence - capped)


def is_behaviour(name: str) -> bool:
    """Whether an allow-list could name it."""
    return re.fullmatch(r"[\w-]{1,60}", name) is not None


def amounts(fields: Fields, key: str, family: Family) -> Floats:
    """A stored value for each feature."""
    values = fields.array(key, len(family.names), dtype="<f4")
    require((values >= 0).all(), f"'{key}' holds a negative number")
    return values
