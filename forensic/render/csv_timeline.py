"""The findings as a timeline, in the CSV that Timesketch imports.

https://timesketch.org/guides/user/import-from-json-csv/
"""

import io
from collections.abc import Iterator
from datetime import UTC, datetime

import polars as pl

from forensic.findings import Finding
from forensic.render.phrases import frame_places, left_out, parties, verdict
from forensic.tables.columns import Kind
from forensic.tables.frames import DTYPES
from forensic.tables.table_files import write_csv
from forensic.triage.report import Node, Report, findings_of

_KINDS = {
    "datetime": Kind.TIME,
    "timestamp": Kind.COUNT,
    **dict.fromkeys(("timestamp_desc", "message", "data_type", "tag"), Kind.TEXT),
    "end": Kind.TIME,
    **dict.fromkeys(("behaviour", "actor", "actor_name", "targets"), Kind.TEXT),
    "target_count": Kind.COUNT,
    "flagged": Kind.FLAG,
    "strength": Kind.REAL,
    "events": Kind.COUNT,
    **dict.fromkeys(("engine", "rule", "rule_author", "attack", "frames", "filter"), Kind.TEXT),
}
_NO_TIME = datetime(1970, 1, 1, tzinfo=UTC)  # Timesketch drops a row that has none


def render_csv(report: Report, top: int | None = None) -> bytes:
    listed = report.listed(top)
    owners = {address: node for node in report.nodes for address in node.addresses}
    rows = [*_capture_rows(report, listed), *(_row(finding, report, owners) for finding in findings_of(listed))]
    table = pl.DataFrame(rows, {name: DTYPES[kind] for name, kind in _KINDS.items()})
    stream = io.BytesIO()
    table = table.with_columns(timestamp=pl.col("datetime").dt.epoch("us"))
    write_csv(table.sort("datetime", maintain_order=True), _KINDS, stream)
    return stream.getvalue()


def _capture_rows(report: Report, listed: tuple[Node, ...]) -> Iterator[dict[str, object]]:
    """The verdict and the notes, so that a short timeline is never taken for a clean capture."""
    capture = report.capture
    for message in filter(None, (verdict(report), left_out(report, listed), *capture.notes)):
        yield {
            "datetime": capture.start or _NO_TIME,
            "timestamp_desc": "Capture began",
            "message": message,
            "data_type": "sshids:note",
            "tag": "sshids",
            "end": capture.end,
        }


def _row(finding: Finding, report: Report, owners: dict[str, Node]) -> dict[str, object]:
    answering = [owners[each] for each in ([finding.actor] if finding.actor else finding.targets) if each in owners]
    actor = answering[0] if finding.actor and answering else None
    flagged = any(node.flagged for node in answering)
    return {
        "datetime": finding.start,
        "timestamp_desc": "First evidence",
        "message": f"{finding.behaviour} {parties(finding)}: {finding.summary}",
        "data_type": "sshids:finding",
        "tag": ",".join(("sshids", finding.behaviour, *finding.attack, *["flagged"] * flagged)),
        "end": finding.end,
        "behaviour": finding.behaviour,
        "actor": actor.id if actor else finding.actor,
        "actor_name": actor and actor.name,
        "targets": " ".join(finding.targets) or None,
        "target_count": finding.target_count,
        "flagged": flagged,
        "strength": round(finding.strength, 4),
        "events": finding.events,
        "engine": finding.engine,
        "rule": finding.rule and finding.rule.name,
        "rule_author": finding.rule and finding.rule.author,
        "attack": " ".join(finding.attack) or None,
        "frames": frame_places(finding.frames, report.capture) or None,
        "filter": finding.filter or None,
    }
