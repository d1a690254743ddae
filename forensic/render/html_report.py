"""The report as one page that loads nothing. Text from the capture goes in escaped or as data, and never as markup."""

import json
from base64 import b64encode
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from hashlib import sha256
from html import escape
from pathlib import Path, PurePath
from string import Template

from forensic.findings import Finding
from forensic.phrasing import lasting, some
from forensic.render.frames import finding_row
from forensic.render.phrases import extent, frame_places, how_judged, left_out, period, reason, verdict
from forensic.triage.report import Node, Report, findings_of

_PAGE = Path(__file__).with_name("page")
_AS_THEY_ARE = ("behaviour", "engine", "summary", "strength", "actor", "targets", "filter", "attack")
_SCRIPTS = ("elements.js", "timeline.js", "ranking.js", "layout.js", "graph.js")


def render_html(report: Report, top: int | None = None, zone: tzinfo = UTC) -> str:
    capture, listed = report.capture, report.listed(top)
    style = (_PAGE / "page.css").read_text(encoding="utf-8")
    script = "".join((_PAGE / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    names = [PurePath(file.path).name for file in capture.files]
    figures = {
        "Flagged": f"{len(report.flagged):,}",
        "With findings": f"{len(report.nodes):,}",
        "Packets": f"{capture.packets:,}",
        "Flows": f"{capture.flows:,}",
        "Duration": lasting((capture.end - capture.start).total_seconds()) if capture.start and capture.end else "",
    }
    data = json.dumps(_data(report, listed, zone), separators=(",", ":"))
    return Template((_PAGE / "page.html").read_text(encoding="utf-8")).substitute(
        style=style,
        style_source=_source(style),
        script=script,
        script_source=_source(script),
        data=data.replace("<", "\\u003c"),  # so that nothing in it can end the element
        title=escape(some(names, 2)),
        mood="alarm" if report.flagged else "unsure" if capture.notes else "calm",
        verdict=escape(verdict(report)),
        period=escape(period(capture, zone)),
        judged=escape(how_judged(report.analysis)),
        figures=_terms(figures.items()),
        notes="".join(f"<li>{escape(note)}</li>" for note in capture.notes),
        left_out=escape(left_out(report, listed)),
        provenance=_terms(_provenance(report)),
    )


def _source(text: str) -> str:
    """How a content security policy allows this text, and no other."""
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _terms(pairs: Iterable[tuple[str, object]]) -> str:
    return "".join(f"<div><dt>{escape(term)}</dt><dd>{escape(str(text))}</dd></div>" for term, text in pairs if text)


def _provenance(report: Report) -> Iterable[tuple[str, object]]:
    for file in report.capture.files:
        yield "Input", file.path
        yield "Its SHA-256", file.sha256
    if made := report.provenance:
        yield "Made by", f"sshids {made.version}"
        yield "Rules", made.rules_sha256
        yield "Indicators", made.indicators_sha256
        yield "Model", made.model_sha256
        yield "Baseline", made.baseline_sha256
        given = [(name, each) for name, v in made.options.items() for each in (v if isinstance(v, list) else [v])]
        yield "Options", " ".join(f"--{name} {value}" for name, value in given if value is not None)


def _data(report: Report, listed: tuple[Node, ...], zone: tzinfo) -> dict[str, object]:
    capture, findings = report.capture, findings_of(listed)
    places = {id(finding): place for place, finding in enumerate(findings)}
    ids = report.ids
    start = capture.start or min((finding.start for finding in findings), default=datetime.fromtimestamp(0, UTC))
    end = capture.end or max((finding.end for finding in findings), default=start)
    asked = {node.id for node in report.asked}
    return {
        "start": _milliseconds(start),
        "end": _milliseconds(end),
        "zone": getattr(zone, "key", None),
        "offset": (start.astimezone(zone).utcoffset() or timedelta()).total_seconds() * 1000,
        "threshold": report.analysis.threshold,
        "nodes": [
            {
                "rank": node.rank,
                "addresses": node.addresses,
                "name": node.name,
                "score": node.score,
                "flagged": node.flagged,
                "asked": node.id in asked,
                "reason": reason(node),
                "activity": node.activity,
                "findings": [places[id(each.finding)] for each in node.evidence],
            }
            for node in listed
        ],
        "findings": [_finding(finding, report, ids) for finding in findings],
        "flagged": [node.id for node in report.flagged],
        "topology": report.topology
        and {
            "stations": [vars(station) for station in report.topology.stations],
            "links": [vars(link) for link in report.topology.links],
        },
    }


def _finding(finding: Finding, report: Report, ids: dict[str, str]) -> dict[str, object]:
    row = finding_row(finding, ids)
    return {name: row[name] for name in _AS_THEY_ARE} | {
        "unnamed": finding.target_count - len(finding.targets),
        "start": _milliseconds(finding.start),
        "end": _milliseconds(finding.end),
        "extent": extent(finding),
        "frames": frame_places(finding.frames, report.capture),
        "rule": finding.rule and vars(finding.rule),
    }


def _milliseconds(time: datetime) -> float:
    return round(time.timestamp() * 1000, 3)
