"""From captures and what is known of them to labelled windows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np

from forensic.anomaly.engine import observe, spells_of
from forensic.anomaly.experts import Observed
from forensic.anomaly.window_model import Ordinary
from forensic.behaviour.identity import Machines
from forensic.behaviour.windows.families import Family
from forensic.behaviour.windows.gathering import Windows
from forensic.behaviour.windows.rows import Array
from forensic.findings import Finding
from forensic.learning.examples import NORMAL, UNLABELLED
from forensic.learning.windows.manifest import Listing
from forensic.tables.grouping import Indices

SUSPECT = 1
"""An attacker's window, in which it may or may not be attacking."""
CONFIDENT = 0.85
"""The strength from which a signature's finding serves as a label."""


@dataclass(frozen=True)
class Labelled:
    """One family's windows, from any number of captures. The numbers tell things apart and are no features."""

    values: Array
    peer_levels: Array
    peers: Array
    labels: Indices
    nodes: Indices
    captures: Indices
    sources: Array  # text

    @property
    def observed(self) -> Observed:
        return Observed(self.values, self.peer_levels, self.peers)

    def take(self, rows: Array) -> "Labelled":
        return Labelled(*(getattr(self, part.name)[rows] for part in fields(self)))

    def peaks(self) -> tuple[Array, Indices]:
        """The highest values of each normal node, and one of its rows."""
        normal = np.flatnonzero(self.labels == NORMAL)
        normal = normal[np.argsort(self.nodes[normal], kind="stable")]
        _, starts = np.unique(self.nodes[normal], return_index=True)
        return np.maximum.reduceat(np.fmax(self.values[normal], 0), starts), normal[starts]


def label_capture(
    listing: Listing, families: Iterable[Windows], machines: Machines, signatures: Iterable[Finding]
) -> dict[Family, Labelled]:
    """A node that is not listed in an attack capture is unlabelled, and not innocent."""
    spells = [(each, start, end) for address, start, end in listing.attackers for each in machines.of(address)]
    if listing.needs_signatures:
        spells = spells_of((finding for finding in signatures if finding.actor), machines, CONFIDENT)
    labelled = {}
    for windows in families:
        labels = np.where(windows.during(spells), SUSPECT, NORMAL if listing.kind == "normal" else UNLABELLED)
        seen, zeros = observe(windows), np.zeros(len(windows), np.int64)
        sources = np.full(len(windows), listing.source or str(listing.path), object)
        labelled[windows.family] = Labelled(
            seen.values, seen.peer_levels, seen.peers, labels, windows.node, zeros, sources
        )
    return labelled


def joined(parts: Sequence[Labelled]) -> Labelled:
    """Nodes and captures keep apart."""
    renumbered, nodes, captures = [], 0, 0
    for part in parts:
        renumbered.append(replace(part, nodes=part.nodes + nodes, captures=part.captures + captures))
        nodes, captures = int(renumbered[-1].nodes.max()) + 1, int(renumbered[-1].captures.max()) + 1
    columns: list[Any] = [[getattr(part, each.name) for part in renumbered] for each in fields(Labelled)]
    return Labelled(*map(np.concatenate, columns))


def remembered(ordinary: Ordinary) -> Labelled:
    """The ordinary nodes that a model was trained on, as a window each."""
    peaks, sources = ordinary.recalled()
    numbers, zeros = sources.astype(np.int64), np.zeros(len(peaks), np.int64)
    names = np.array([f"remembered {number}" for number in numbers], object)
    return Labelled(peaks, np.zeros_like(peaks), zeros, zeros + NORMAL, np.arange(len(peaks)), numbers, names)
