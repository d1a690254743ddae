"""The report document, which every format renders. Its text is printable, and is never markup."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import accumulate
from typing import Literal

from forensic.findings import Finding
from forensic.tables.case import InputFile

ACTIVITY_PERIODS = 60

Role = Literal["actor", "target"]


@dataclass(frozen=True)
class Evidence:
    role: Role
    finding: Finding


@dataclass(frozen=True)
class Node:
    rank: int
    addresses: tuple[str, ...]
    name: str | None
    score: float
    flagged: bool
    evidence: tuple[Evidence, ...]  # in order of time
    activity: tuple[int, ...]  # in equal periods of the capture; only for the leading nodes

    @property
    def id(self) -> str:
        return self.addresses[0]

    @property
    def leading(self) -> list[Evidence]:
        """What it did before what was done to it, the strongest first."""
        return sorted(self.evidence, key=lambda each: (not counts_against(each), -each.finding.strength))


@dataclass(frozen=True)
class CaptureSummary:
    files: tuple[InputFile, ...]
    packets: int
    flows: int
    start: datetime | None
    end: datetime | None
    notes: tuple[str, ...]

    def place_of(self, frame: int) -> tuple[str, int]:
        """The file that holds a frame, and its number there."""
        place = max(0, bisect_left(self._frames_before, frame) - 1)
        return self.files[place].path, frame - self._frames_before[place]

    @cached_property
    def _frames_before(self) -> list[int]:
        return list(accumulate((file.frames for file in self.files[:-1]), initial=0))


@dataclass(frozen=True)
class Analysis:
    """How the capture was judged."""

    engine: str
    threshold: float
    rules: int = 0
    matched_events: int = 0  # rows of evidence behind signature findings
    scored_windows: int = 0  # node windows that the model scored
    explained_windows: int = 0  # and those set aside, since a signature had explained them
    allowed_findings: int = 0
    settings: str | None = None


@dataclass(frozen=True)
class Provenance:
    """What it takes, with the input, to get the same report again. Digests are SHA-256, of what was used."""

    version: str
    rules_sha256: str | None
    indicators_sha256: str | None
    model_sha256: str | None
    baseline_sha256: str | None
    options: Mapping[str, object]  # plain data, by the command line's names


@dataclass(frozen=True)
class Station:
    id: str  # as its node's, if it is ranked
    accepted: int  # packets that it took to relay
    dropped: int  # those lost for no reason that the capture shows


@dataclass(frozen=True)
class Link:
    ends: tuple[str, str]
    frames: int  # acknowledged, either way


@dataclass(frozen=True)
class Topology:
    """Who sent to whom in a radio mesh, at any time in the capture."""

    stations: tuple[Station, ...]
    links: tuple[Link, ...]


@dataclass(frozen=True)
class Report:
    capture: CaptureSummary
    analysis: Analysis
    nodes: tuple[Node, ...]
    # The rest is filled only on request.
    asked: tuple[Node, ...] = ()  # those that the user named, even with no finding
    provenance: Provenance | None = None
    topology: Topology | None = None
    own_links: frozenset[str] = frozenset()  # flagged nodes' link addresses that are known to be no router's

    @property
    def flagged(self) -> list[Node]:
        return [node for node in self.nodes if node.flagged]

    @property
    def ids(self) -> dict[str, str]:
        """Each ranked node's id, by any of its addresses."""
        return {address: node.id for node in self.nodes for address in node.addresses}

    def listed(self, top: int | None) -> tuple[Node, ...]:
        """The first so many nodes and those asked for; with neither, all."""
        leading = self.nodes[: top or (0 if self.asked else None)]
        shown = {node.id for node in leading}
        return (*leading, *(node for node in self.asked if node.id not in shown))


def counts_against(evidence: Evidence) -> bool:
    """A target answers for a finding only where there is no actor to name."""
    return evidence.role == "actor" or evidence.finding.actor is None


def findings_of(nodes: Iterable[Node]) -> list[Finding]:
    """Each once, though it stands under its actor and under every target."""
    return list({id(each.finding): each.finding for node in nodes for each in node.evidence}.values())
