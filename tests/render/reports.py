"""Reports made from findings, with no capture behind them."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import cache

import forensic
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.findings import Finding, RuleCredit
from forensic.tables.case import Case, Health, InputFile
from forensic.triage.printable import printable
from forensic.triage.ranking import rank
from forensic.triage.report import Analysis, CaptureSummary, Report
from tests.cli.running import INTRUSION, SAMPLES

START = datetime(2024, 5, 1, 9, tzinfo=UTC)
GRAY_HOLE, DROPPER = SAMPLES / "mesh" / "gray-hole.pcap.gz", "10.1.0.15"
HOSTILE = (
    '=1+1,"\n</script><img src=x onerror=alert(1)><!--<script>$style[red]\x1b[2J\u202e\u2028\ud800\ractions=normal'
)


@cache
def scanned(path=INTRUSION):
    return forensic.scan(path, engine="misuse")


def finding(actor="10.0.0.1", targets=("10.0.0.2",), strength=0.9, behaviour="port-scan", minute=1, **more):
    start = START + timedelta(minutes=minute)
    made = Finding(behaviour, "misuse", "Did it", strength, actor, targets, len(targets), start, start, 1)
    return replace(made, **more)


def report_of(*findings, pairs=(), notes=(), path="in.pcap", **more):
    nodes = rank(findings, Facts(Case({}, Health((), 0, None, None))), Machines(pairs), 0.8)
    capture = CaptureSummary((InputFile(path, 99),), 99, 9, START, START + timedelta(hours=1), notes)
    return Report(capture, Analysis("misuse", 0.8), nodes, **more)


def hostile_report():
    """The text stands wherever a capture, a log or a rule can put it."""
    rule = RuleCredit(HOSTILE, HOSTILE, HOSTILE, HOSTILE, "high")
    found = finding(HOSTILE, (f"@{HOSTILE}",), behaviour=HOSTILE, summary=HOSTILE, rule=rule, frames=(1,))
    shown = printable(HOSTILE)
    report = report_of(found, finding(summary=HOSTILE, strength=0.95), notes=(shown,), path=shown)
    return replace(report, nodes=tuple(replace(node, name=shown) for node in report.nodes))


def crowd(size):
    """So many actors, each with a target of its own, and all with one in common."""
    ends = [f"{number >> 8}.{number & 255}" for number in range(size)]
    return report_of(
        *(finding(f"10.1.{end}", (f"10.2.{end}", "10.3.0.1"), minute=at % 60) for at, end in enumerate(ends))
    )
