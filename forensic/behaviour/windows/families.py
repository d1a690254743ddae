"""The kinds of node that have windows, and the tables that each one's features come from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from forensic.behaviour.windows import applications, connections, contests, mesh, plant
from forensic.behaviour.windows.features import Feature, Source
from forensic.behaviour.windows.rows import Array

VERSION = 1
"""Of the features' meanings. A model or a baseline made with another is refused."""


@dataclass(frozen=True, eq=False)
class Family:
    name: str
    sources: tuple[Source, ...]
    least_activity: int  # packets begun and messages, below which a node has no window
    signs: tuple[str, ...] = ()  # if none of these tables has a row, its sources need not be derived
    has_classifier: bool = True  # or else bounds alone judge it

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        return tuple(feature for source in self.sources for feature in source.features)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(feature.name for feature in self.features)

    @cached_property
    def floors(self) -> Array:
        return np.array([feature.floor for feature in self.features], np.float32)

    def source_of(self, feature: Feature) -> Source:
        return next(source for source in self.sources if feature in source.features)


HOST = Family(
    "host",
    (
        connections.CONNECTIONS,
        connections.ADDRESS_SEARCHES,
        applications.LOOKUPS,
        applications.REQUESTS,
        applications.HANDSHAKES,
        applications.CALLS,
        applications.TICKETS,
        plant.TRANSACTIONS,
    ),
    least_activity=5,
)
MESH = Family("mesh", mesh.SOURCES, least_activity=1, signs=("routing", "radio"))
# A victim is no attacker to learn from, and few forgers are published.
CONTESTED = Family("contested", (contests.BARRAGES, contests.CLAIMS), least_activity=1, has_classifier=False)
FAMILIES = {family.name: family for family in (HOST, MESH, CONTESTED)}
