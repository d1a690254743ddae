"""A report in any format. Each renderer is imported only when it is used."""

from __future__ import annotations

from datetime import UTC, tzinfo
from enum import StrEnum
from pathlib import PurePath
from typing import TYPE_CHECKING

from forensic.errors import InputError
from forensic.scanning.options import Extras

if TYPE_CHECKING:
    from forensic.triage.report import Report


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"
    HTML = "html"
    CSV = "csv"
    OPENFLOW = "openflow"


SUFFIXES = {
    Format.TERMINAL: ".txt",
    Format.JSON: ".json",
    Format.HTML: ".html",
    Format.CSV: ".csv",
    Format.OPENFLOW: ".flows",
}
_BY_SUFFIX = {suffix: form for form, suffix in SUFFIXES.items()} | {".htm": Format.HTML}
_NOT_WRITTEN = (
    ".pdf",
    ".docx",
    ".xls",
    ".xlsx",
    ".xml",
    ".jsonl",
    ".tsv",
    ".parquet",
    ".pcap",
    ".pcapng",
    ".gz",
    ".zip",
)


def format_of(file: PurePath | None) -> Format:
    """By its extension; plain text for any other, unless the name would promise something else."""
    if file and file.suffix.lower() in _NOT_WRITTEN:
        raise InputError(f"{file}: no report is a {file.suffix} file; name one in {', '.join(SUFFIXES.values())}")
    return _BY_SUFFIX.get(file.suffix.lower(), Format.TERMINAL) if file else Format.TERMINAL


def extras_for(*forms: Format, nodes: tuple[str, ...] = ()) -> Extras:
    """What to ask of the scan, for a report that will be rendered in these formats."""
    return Extras(
        nodes,
        provenance=Format.JSON in forms or Format.HTML in forms,
        topology=Format.HTML in forms,
        own_links=Format.OPENFLOW in forms,
    )


def render(report: Report, form: Format, *, top: int | None = None, zone: tzinfo = UTC) -> bytes:
    """As a file's bytes. `zone` is for the formats that people read; the others are in UTC."""
    match form:
        case Format.TERMINAL:
            from forensic.render.terminal import render_text

            return render_text(report, top, zone).encode()
        case Format.JSON:
            from forensic.render.json_report import render_json

            return render_json(report, top).encode()
        case Format.HTML:
            from forensic.render.html_report import render_html

            return render_html(report, top, zone).encode()
        case Format.CSV:
            from forensic.render.csv_timeline import render_csv

            return render_csv(report, top)
        case Format.OPENFLOW:
            from forensic.render.openflow import render_openflow

            return render_openflow(report, top).encode()
