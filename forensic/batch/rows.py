"""A report as rows of the batch's tables."""

import json
from collections.abc import Mapping

from forensic.batch.schemas import COLUMNS
from forensic.render.frames import finding_row
from forensic.render.phrases import reason
from forensic.tables.times import microseconds_of
from forensic.triage.report import Evidence, Node, Report, counts_against


def rows_of(report: Report) -> str:
    """JSON, by table. Times are microseconds."""
    capture, ids, worst = report.capture, report.ids, next(iter(report.nodes), None)
    summary = {
        "packets": capture.packets,
        "flows": capture.flows,
        "start": capture.start,
        "end": capture.end,
        "score": worst.score if worst else 0.0,
        "flagged_nodes": len(report.flagged),
        "top_node": worst and worst.id,
        "reason": worst and reason(worst),
        "notes": capture.notes,
    }
    tables = {
        "captures": [summary],
        "nodes": [_node(node) for node in report.nodes],
        "findings": [_finding(node, evidence, ids) for node in report.nodes for evidence in node.evidence],
    }
    return json.dumps(tables, default=microseconds_of)


def _node(node: Node) -> dict[str, object]:
    own = [evidence.finding for evidence in node.leading if counts_against(evidence)]
    telling = own or [evidence.finding for evidence in node.leading]
    return {
        "rank": node.rank,
        "node": node.id,
        "addresses": node.addresses,
        "name": node.name,
        "score": node.score,
        "flagged": node.flagged,
        "suspect": bool(own),
        "behaviours": list(dict.fromkeys(finding.behaviour for finding in telling)),
        "first_seen": min(finding.start for finding in telling),
        "last_seen": max(finding.end for finding in telling),
    }


def _finding(node: Node, evidence: Evidence, ids: Mapping[str, str]) -> dict[str, object]:
    row = finding_row(evidence.finding, ids) | {"node": node.id, "role": evidence.role}
    return {name: value for name, value in row.items() if name in COLUMNS["findings"]}
