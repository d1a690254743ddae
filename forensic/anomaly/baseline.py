"""A site's normal, learnt from clean traffic and kept as JSON."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from forensic.anomaly.documents import Format
from forensic.anomaly.habits import LINK, REQUEST, links_in, requests_in, service_counts
from forensic.anomaly.plain import Fields, Floats, Plain, require
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.behaviour.windows.connections import SERVICES
from forensic.behaviour.windows.families import FAMILIES, HOST
from forensic.behaviour.windows.gathering import Windows
from forensic.behaviour.windows.rows import Mask
from forensic.findings import Finding

FORMAT = Format("sshids-baseline", 1, "baseline", "sshids baseline")

_STILL_USUAL = 2  # times a node's own peak
_LARGEST = 2**53

Amounts = dict[str, dict[str, float]]
"""By address and name. What is absent is 0."""


@dataclass(frozen=True)
class UsualFinding:
    rule: str
    actor: str
    targets: list[str]
    target_count: int

    def covers(self, finding: Finding) -> bool:
        """Its own targets; or where those were too many to list, not many more."""
        if self.target_count > len(self.targets):
            return finding.target_count <= _STILL_USUAL * self.target_count
        return finding.target_count == len(finding.targets) and set(finding.targets) <= set(self.targets)


@dataclass(frozen=True)
class Baseline:
    peaks: dict[str, Amounts]  # of each feature, by family
    services: Amounts  # connections to each kind of service
    links: pl.DataFrame | None  # none where the input could not tell
    modbus: pl.DataFrame | None
    findings: tuple[UsualFinding, ...]

    @property
    def addresses(self) -> set[str]:
        tables = (table for table in (self.links, self.modbus) if table is not None)
        return set().union(*self.peaks.values(), *(table[end] for table in tables for end in ("client", "server")))

    def is_usual(self, windows: Windows) -> Mask:
        """For each window and feature, whether its node went about that far in the baseline."""
        peaks = matrix_of(self.peaks.get(windows.family.name, {}), windows.addresses, windows.family.names)
        return windows.values <= _STILL_USUAL * peaks[windows.node]

    def unusual(self, findings: Iterable[Finding], machines: Machines) -> list[Finding]:
        """Without those of a rule that the same machine set off against the same targets in the baseline."""
        usual: dict[tuple[str, str], list[UsualFinding]] = {}
        for each in self.findings:
            usual.setdefault((each.rule, each.actor), []).append(each)
        return [
            finding
            for finding in findings
            if not (finding.rule and finding.actor)
            or not any(
                each.covers(finding)
                for address in machines.of(finding.actor)
                for each in usual.get((finding.rule.name, address), ())
            )
        ]

    def to_json(self) -> str:
        tables = {"links": self.links, "modbus": self.modbus}
        body: Plain = {name: None if table is None else table.to_dicts() for name, table in tables.items()}
        body |= {"findings": list(map(asdict, self.findings)), "peaks": self.peaks, "services": self.services}
        return FORMAT.dumps(body, indent=1)


def matrix_of(amounts: Amounts, addresses: pl.Series, names: Sequence[str]) -> Floats:
    matrix = np.zeros((len(addresses), len(names)))
    for row in addresses.is_in(list(amounts)).arg_true():
        own = amounts[addresses[row]]
        matrix[row] = [own.get(name, 0) for name in names]
    return matrix


def learn_baseline(facts: Facts, families: Iterable[Windows], signatures: Iterable[Finding]) -> Baseline:
    peaks, services = {}, {}
    for windows in families:
        peaks[windows.family.name] = _amounts(windows.addresses, windows.family.names, windows.peaks(windows.values))
        if windows.family is HOST:
            counts = np.zeros((len(windows.addresses), len(SERVICES)))
            np.add.at(counts, windows.node, service_counts(windows))
            services = _amounts(windows.addresses, SERVICES, counts)
    links, requests = links_in(facts), requests_in(facts)
    return Baseline(
        peaks,
        services,
        None if links is None else links.select(LINK.names()).unique().sort(pl.all()),
        None if requests is None else _merged(requests.select(REQUEST.names()).unique()),
        _usual_findings(signatures),
    )


def _amounts(addresses: pl.Series, names: Sequence[str], matrix: Floats) -> Amounts:
    return {
        address: {name: round(value, 2) for name, value in zip(names, row, strict=True) if value > 0}
        for address, row in sorted(zip(addresses, matrix.tolist(), strict=True))
    }


def _merged(requests: pl.DataFrame) -> pl.DataFrame:
    """Ranges that touch become one."""
    key = ("client", "server", "unit", "function")
    reach = pl.col("last").cum_max().shift().over(key)
    begins = (pl.col("first") > reach + 1).fill_null(True)
    ranges = requests.sort(pl.all()).group_by(*key, begins.cum_sum().alias("range"), maintain_order=True)
    return ranges.agg(pl.min("first"), pl.max("last")).drop("range")


def _usual_findings(signatures: Iterable[Finding]) -> tuple[UsualFinding, ...]:
    by_actor: dict[tuple[str, str], list[Finding]] = {}
    for finding in signatures:
        if finding.rule and finding.actor:
            by_actor.setdefault((finding.rule.name, finding.actor), []).append(finding)
    usual = []
    for (rule, actor), findings in sorted(by_actor.items()):
        targets = sorted({target for finding in findings for target in finding.targets})
        usual.append(UsualFinding(rule, actor, targets, max(len(targets), *(each.target_count for each in findings))))
    return tuple(usual)


def load_baseline(path: Path) -> Baseline:
    return FORMAT.load(path, _read)


def _read(fields: Fields) -> Baseline:
    peaks = fields.part("peaks")
    require(peaks.plain.keys() <= FAMILIES.keys(), "'peaks' names an unknown kind of node")
    findings = tuple(
        UsualFinding(
            each.get("rule", str), each.get("actor", str), list(each.names("targets")), each.get("target_count", int)
        )
        for each in _objects(fields, "findings")
    )
    return Baseline(
        {name: _read_amounts(peaks.part(name)) for name in peaks.plain},
        _read_amounts(fields.part("services")),
        _read_table(fields, "links", LINK),
        _read_table(fields, "modbus", REQUEST),
        findings,
    )


def _objects(fields: Fields, key: str) -> list[Fields]:
    listed = fields.get(key, list)
    require(all(type(each) is dict for each in listed), f"'{key}' is not a list of objects")
    return list(map(Fields, listed))


def _read_amounts(nodes: Fields) -> Amounts:
    parts = {address: nodes.part(address) for address in Fields({"addresses": list(nodes.plain)}).names("addresses")}
    amounts = {address: {name: part.number(name) for name in part.plain} for address, part in parts.items()}
    require(all(0 <= value < 1e30 for own in amounts.values() for value in own.values()), "an amount is out of range")
    return amounts


def _read_table(fields: Fields, key: str, schema: pl.Schema) -> pl.DataFrame | None:
    def is_valid(cell: Any, kind: pl.DataType) -> bool:  # noqa: ANN401
        if kind == pl.String:
            return type(cell) is str and cell.isprintable()
        return cell is None or (type(cell) is int and abs(cell) < _LARGEST)

    if not fields.has(key):
        return None
    rows = [each.plain for each in _objects(fields, key)]
    for name, kind in schema.items():
        require(all(name in row and is_valid(row[name], kind) for row in rows), f"a '{name}' in '{key}' is not valid")
    return pl.DataFrame({name: [row[name] for row in rows] for name in schema}, schema)
