"""What becomes of a case after it is read: the whole scan, and every format of report."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path

from forensic.inputs import read_case
from forensic.render.formats import Format, extras_for, render
from forensic.scanning.detectors import Detectors
from forensic.scanning.options import ScanOptions
from forensic.tables.case import Case
from forensic.tables.columns import Kind
from forensic.tables.schemas import TABLES
from forensic.triage.report import Report

from .conversations import played
from .frame_seeds import HEADERS
from .packets import pcapng
from .protocol_seeds import PROTOCOLS

_CONTROLS = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e]")


class WrongResultError(Exception):
    """Nothing crashed, but the outcome is not what the product promises."""


def scan_and_render(case: Case) -> None:
    render_all(_detectors().report_on(case, extras_for(*Format)))


def render_all(report: Report) -> None:
    written = {form: render(report, form) for form in Format}
    json.loads(written[Format.JSON], parse_constant=_refuse)
    if control := _CONTROLS.search(written[Format.TERMINAL].decode()):
        raise WrongResultError(f"{control[0]!r} reaches the terminal")


def _refuse(constant: str) -> None:
    raise WrongResultError(f"{constant} is not JSON")


@cache
def _detectors() -> Detectors:
    """Beside the bundled rules, one for each table that quotes its text, so that damage reaches the reports."""
    rules = [
        {
            "title": name,
            "name": f"any-{name}",
            "level": "high",
            "logsource": {"product": "sshids", "service": name},
            "detection": {"any": {"ts|exists": True}, "condition": "any"},
            "sshids": {
                "summary": " ".join(f"{{list:{c.name}}}" for c in table.columns if c.kind in (Kind.TEXT, Kind.TEXTS))
            },
        }
        for name, table in TABLES.items()
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "quoting.yml")
        path.write_text("\n---\n".join(map(json.dumps, rules)))
        detectors = Detectors(ScanOptions(rules=(path,)))
        detectors.provenance  # noqa: B018  (it hashes the file, which is about to go)
        return detectors


@cache
def sound_case() -> Case:
    """Every protocol and radio, undamaged."""
    scenes = [scene for protocol in PROTOCOLS.values() for scene in protocol.scenes()]
    frames = [frame for number, scene in enumerate(scenes) for frame in played(scene, number)]
    frames += [frame for seeds in HEADERS.values() for seed in seeds()[::7] for frame in seed]
    return case_in(pcapng(frames))


def case_in(content: bytes) -> Case:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sound")
        path.write_bytes(content)
        return read_case([path])
