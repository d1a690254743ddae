"""The report as JSON."""

import json
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

from forensic.triage.report import CaptureSummary, Evidence, Node, Report

SCHEMA_VERSION = 1
SCHEMA_FILE = Path(__file__).with_name("report.schema.json")


def render_json(report: Report, top: int | None = None) -> str:
    capture = report.capture
    document = {
        "schema": SCHEMA_VERSION,
        "capture": {
            "files": [vars(file) for file in capture.files],
            "packets": capture.packets,
            "flows": capture.flows,
            "start": capture.start and timestamp(capture.start),
            "end": capture.end and timestamp(capture.end),
            "notes": capture.notes,
        },
        "analysis": asdict(report.analysis),
        "provenance": report.provenance and vars(report.provenance),
        "totals": {"nodes": len(report.nodes), "flagged": len(report.flagged)},
    }
    # A node to a line: json's fast encoder cannot indent.
    nodes = ",".join(f"\n    {json.dumps(_node(node, capture))}" for node in report.listed(top))
    return f'{json.dumps(document, indent=2).removesuffix("}").rstrip()},\n  "nodes": [{nodes}\n  ]\n}}\n'


def timestamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat("T", "microseconds").replace("+00:00", "Z")


def _node(node: Node, capture: CaptureSummary) -> dict[str, object]:
    return {
        "rank": node.rank,
        "id": node.id,
        "addresses": node.addresses,
        "name": node.name,
        "score": node.score,
        "flagged": node.flagged,
        "findings": [_finding(evidence, capture) for evidence in node.evidence],
    }


def _finding(evidence: Evidence, capture: CaptureSummary) -> dict[str, object]:
    finding = evidence.finding
    places = [capture.place_of(frame) for frame in finding.frames] if len(capture.files) > 1 else None
    return {
        "behaviour": finding.behaviour,
        "role": evidence.role,
        "engine": finding.engine,
        "summary": finding.summary,
        "strength": round(finding.strength, 4),
        "start": timestamp(finding.start),
        "end": timestamp(finding.end),
        "actor": finding.actor,
        "targets": finding.targets,
        "target_count": finding.target_count,
        "events": finding.events,
        "frames": [frame for _, frame in places] if places else finding.frames,
        "frame_files": places and [file for file, _ in places],
        "filter": finding.filter,
        "attack": finding.attack,
        "rule": finding.rule and vars(finding.rule),
    }
