"""A report as rows of the batch's tables."""

import json
from datetime import UTC, datetime, timedelta

from forensic.render.phrases import reason
from forensic.triage.report import Evidence, Node, Report, counts_against

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def rows_of(report: Report) -> str:
    """JSON, by table. Times are microseconds."""
    capture, worst = report.capture, next(iter(report.nodes), None)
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
        "findings": [_finding(node, evidence) for node in report.nodes for evidence in node.evidence],
    }
    return json.dumps(tables, default=lambda time: (time - _EPOCH) // timedelta(microseconds=1))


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


def _finding(node: Node, evidence: Evidence) -> dict[str, object]:
    finding = evidence.finding
    return {
        "node": node.id,
        "role": evidence.role,
        "behaviour": finding.behaviour,
        "engine": finding.engine,
        "rule": finding.rule and finding.rule.name,
        "summary": finding.summary,
        "strength": round(finding.strength, 4),
        "start": finding.start,
        "end": finding.end,
        "actor": finding.actor,
        "targets": finding.targets,
        "target_count": finding.target_count,
        "events": finding.events,
        "frames": finding.frames,
        "filter": finding.filter,
        "attack": finding.attack,
    }
