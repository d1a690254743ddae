"""The report's nodes and findings as Polars frames."""

from collections.abc import Iterable, Mapping

import polars as pl

from forensic.findings import Finding
from forensic.render.phrases import reason
from forensic.tables.columns import Kind
from forensic.tables.frames import DTYPES
from forensic.triage.report import Node, Report, counts_against, findings_of

_NODE = {
    "rank": Kind.COUNT,
    "id": Kind.TEXT,
    "name": Kind.TEXT,
    "score": Kind.REAL,
    "flagged": Kind.FLAG,
    "reason": Kind.TEXT,
    "behaviours": Kind.TEXTS,
    "addresses": Kind.TEXTS,
}
_FINDING = {
    "start": Kind.TIME,
    "end": Kind.TIME,
    "behaviour": Kind.TEXT,
    "actor": Kind.TEXT,
    "targets": Kind.TEXTS,
    "target_count": Kind.COUNT,
    "strength": Kind.REAL,
    "summary": Kind.TEXT,
    "events": Kind.COUNT,
    "engine": Kind.TEXT,
    "rule": Kind.TEXT,
    "rule_author": Kind.TEXT,
    "attack": Kind.TEXTS,
    "frames": Kind.COUNTS,
    "filter": Kind.TEXT,
}


def nodes_frame(report: Report) -> pl.DataFrame:
    return frame_of(map(_node, report.nodes), _NODE)


def findings_frame(report: Report) -> pl.DataFrame:
    ids = report.ids
    rows = (finding_row(finding, ids) for finding in findings_of(report.nodes))
    return frame_of(rows, _FINDING).sort("start", maintain_order=True)


def frame_of(rows: Iterable[Mapping[str, object]], kinds: Mapping[str, Kind]) -> pl.DataFrame:
    """Only the columns named; one that a row lacks is null there."""
    return pl.DataFrame(
        [[row.get(name) for name in kinds] for row in rows],
        {name: DTYPES[kind] for name, kind in kinds.items()},
        orient="row",
    )


def finding_row(finding: Finding, ids: Mapping[str, str]) -> dict[str, object]:
    return vars(finding) | {
        "actor": finding.actor and ids.get(finding.actor, finding.actor),
        "targets": list(dict.fromkeys(ids.get(target, target) for target in finding.targets)),
        "strength": round(finding.strength, 4),
        "rule": finding.rule and finding.rule.name,
        "rule_author": finding.rule and finding.rule.author,
    }


def _node(node: Node) -> dict[str, object]:
    behaviours = dict.fromkeys(each.finding.behaviour for each in node.leading if counts_against(each))
    return vars(node) | {"id": node.id, "reason": reason(node), "behaviours": list(behaviours)}
