"""A manifest's captures, read once, and scanned with models that did not train on them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np

from forensic.anomaly.calibration import THRESHOLD
from forensic.anomaly.engine import score_windows, spells_of
from forensic.anomaly.window_model import WindowModel
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines, find_machines
from forensic.behaviour.windows.families import Family
from forensic.behaviour.windows.gathering import Windows, windows_of
from forensic.findings import Finding
from forensic.inputs import read_case
from forensic.learning.windows.labelling import Labelled, joined, label_capture
from forensic.learning.windows.manifest import Listing, manifest_rows, read_manifest
from forensic.learning.windows.validation import deal_sources
from forensic.misuse.engine import judge
from forensic.misuse.loading import load_rules
from forensic.scanning.options import Engine
from forensic.triage.ranking import rank
from forensic.triage.report import Node

SIMULATED = "ns3"
"""In this group, every node that is not listed is innocent."""


@dataclass(frozen=True, eq=False)
class Capture:
    listing: Listing
    row: dict[str, str]  # of the manifest, which may also give `group`, `victims` and `hosts`
    facts: Facts
    machines: Machines
    windows: list[Windows]
    signatures: list[Finding]
    labelled: dict[Family, Labelled]

    @property
    def group(self) -> str:
        return self.row.get("group", "all")

    @property
    def attackers(self) -> set[str]:
        return {address for address, _, _ in self.listing.attackers}

    def scan(self, model: WindowModel, engine: Engine) -> Sequence[Node]:
        findings = [] if engine is Engine.ANOMALY else self.signatures
        if engine is not Engine.MISUSE:
            explained = spells_of(findings, self.machines, THRESHOLD)
            findings = findings + score_windows(model, self.windows, explained, alone=engine is Engine.ANOMALY).findings
        return rank(findings, self.facts, self.machines, THRESHOLD)

    def verdict(self, model: WindowModel, engine: Engine) -> Counter[str]:
        flagged = [node for node in self.scan(model, engine) if node.flagged]
        hosts = int(self.row.get("hosts") or 0)
        if self.listing.kind == "normal":
            return Counter(ordinary=1, quiet=int(not flagged), false=len(flagged), innocent=hosts)
        if self.listing.kind != "attack":
            return Counter()
        actors = [set(node.addresses) for node in flagged if any(each.role == "actor" for each in node.evidence)]
        caught = sum(bool(addresses & self.attackers) for addresses in actors)
        # Where sources are forged, it is the victim that is to be flagged.
        victims = set() if self.attackers else set(self.row.get("victims", "").split(","))
        tally = Counter(attacks=1, found=int(caught > 0 or any(victims & set(node.addresses) for node in flagged)))
        if self.group == SIMULATED:
            attackers = len(self.attackers)
            tally.update(attackers=attackers, caught=caught, false=len(actors) - caught, innocent=hosts - attackers)
        return tally


def read_captures(manifest: Path, group: str | None = None) -> list[Capture]:
    rows, rules, captures = (
        {manifest.parent / row["path"]: row for _, row in manifest_rows(manifest)},
        load_rules(()),
        [],
    )
    for listing in read_manifest(manifest):
        if group in (None, rows[listing.path].get("group")):
            facts = Facts(read_case([listing.path]))
            machines, windows, signatures = find_machines(facts), windows_of(facts), judge(rules, facts).findings
            labelled = label_capture(listing, windows, machines, signatures)
            captures.append(Capture(listing, rows[listing.path], facts, machines, windows, signatures, labelled))
    return captures


def pooled(parts: Iterable[dict[Family, Labelled]]) -> dict[Family, Labelled]:
    by_family: dict[Family, list[Labelled]] = {}
    for part in parts:
        for family, labelled in part.items():
            by_family.setdefault(family, []).append(labelled)
    return {family: joined(each) for family, each in by_family.items()}


def splits(captures: Sequence[Capture], folds: int) -> Iterable[tuple[list[Capture], list[Capture]]]:
    """The captures to train on and those to test, with no source on both sides."""
    dealt = deal_sources(np.array([each.listing.source for each in captures]), np.ones(len(captures)), folds)
    for fold in np.unique(dealt):
        yield list(compress(captures, dealt != fold)), list(compress(captures, dealt == fold))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = (headings, ["---"] * len(headings), *rows)
    print("", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n", flush=True)


def share(tally: Counter[str], part: str, whole: str) -> str:
    return f"{tally[part]:,} of {tally[whole]:,}" if tally[whole] else ""
