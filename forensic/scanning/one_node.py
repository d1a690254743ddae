"""A scan for the sake of a single node."""

from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.phrasing import first_few
from forensic.scanning.detectors import Detectors
from forensic.scanning.options import Extras
from forensic.triage.report import Node, Report

_MOST_NAMED = 5


def report_on_one(typed: str, detectors: Detectors, facts: Facts) -> tuple[Report, Node]:
    report = detectors.report_on_facts(facts, Extras(nodes=(typed,)))
    if len(nodes := report.asked) > 1:
        listed = first_few([node.id for node in nodes], _MOST_NAMED)
        raise InputError(f"{len(nodes):,} nodes are called {typed!r} ({listed}); give the address of one")
    return report, nodes[0]
