"""Add to a report the parts that were asked for. A plain scan imports none of them."""

from dataclasses import replace

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.scanning.options import Extras
from forensic.triage.report import Report


def with_extras(report: Report, extras: Extras, facts: Facts, machines: Machines) -> Report:
    if extras.nodes:
        from forensic.triage.lookup import nodes_called

        report = replace(report, asked=nodes_called(extras.nodes, report.nodes, facts, machines))
    if extras.topology:
        from forensic.triage.topology import topology_of

        report = replace(report, topology=topology_of(facts, machines))
    if extras.own_links:
        from forensic.triage.routers import own_links

        report = replace(report, own_links=own_links(report.flagged, facts))
    return report
