"""The findings as a timeline, in the CSV that Timesketch imports.

https://timesketch.org/guides/user/import-from-json-csv/
"""

import io
from collections.abc import Iterator
from datetime import UTC, datetime

import polars as pl

from forensic.render.frames import finding_row, frame_of
from forensic.render.phrases import frame_places, left_out, parties, verdict
from forensic.tables.columns import Kind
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
    table = frame_of([*_capture_rows(report, listed), *_finding_rows(report, listed)], _KINDS)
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


def _finding_rows(report: Report, listed: tuple[Node, ...]) -> Iterator[dict[str, object]]:
    ids, nodes = report.ids, {node.id: node for node in report.nodes}
    for finding in findings_of(listed):
        answering = [nodes[ids[each]] for each in ([finding.actor] if finding.actor else finding.targets)]
        flagged = any(node.flagged for node in answering)
        yield finding_row(finding, ids) | {
            "datetime": finding.start,
            "timestamp_desc": "First evidence",
            "message": f"{finding.behaviour} {parties(finding)}: {finding.summary}",
            "data_type": "sshids:finding",
            "tag": ",".join(("sshids", finding.behaviour, *finding.attack, *["flagged"] * flagged)),
            "actor_name": answering[0].name if finding.actor else None,
            "targets": " ".join(dict.fromkeys(ids[target] for target in finding.targets)),
            "flagged": flagged,
            "attack": " ".join(finding.attack),
            "frames": frame_places(finding.frames, report.capture),
        }
