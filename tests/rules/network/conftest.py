"""Judges a capture with the network rules alone, through the real parser and ranking."""

import pytest

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from forensic.bundled import RULES
from forensic.inputs import read_case
from forensic.misuse.documents import rule_files
from forensic.misuse.engine import judge
from forensic.misuse.linking import load_files
from forensic.scanning.options import DEFAULT_THRESHOLD
from forensic.tables.case import Case
from forensic.triage.ranking import rank
from samples.traffic import Capture

FAMILIES = ("recon", "guessing", "flood", "spoofing", "modbus")
# What Zeek's conn.log has by default.
ZEEK_COLUMNS = r"^(ts|uid|id\..*|proto|service|duration|conn_state|history|(orig|resp)_(bytes|pkts|ip_bytes))$"


class Verdict:
    def __init__(self, nodes):
        self.flagged = [node for node in nodes if node.flagged]

    def is_quiet(self):
        assert not [evidence.finding.summary for node in self.flagged for evidence in node.evidence]

    def blames(self, address, behaviour):
        """Only this node is flagged, as an actor. Gives its score."""
        return self._only(address, behaviour, "actor")

    def shows_victim(self, address, behaviour):
        self._only(address, behaviour, "target")
        assert all(evidence.role == "target" for evidence in self.flagged[0].evidence)

    def _only(self, address, behaviour, role):
        assert [address in node.addresses for node in self.flagged] == [True], self.flagged
        assert (behaviour, role) in {(each.finding.behaviour, each.role) for each in self.flagged[0].evidence}
        return self.flagged[0].score


@pytest.fixture(scope="session")
def network_rules():
    return load_files(rule_files([RULES / family for family in FAMILIES]))


@pytest.fixture
def capture():
    return Capture(seed=7)


@pytest.fixture
def verdict(network_rules, tmp_path):
    def judged(capture, *, as_conn_log=False):
        case = read_case([capture.write(tmp_path / "traffic.pcap")])
        if as_conn_log:
            case = Case({"conn": case.tables["conn"].select(ZEEK_COLUMNS)}, case.health)
        facts = Facts(case)
        return Verdict(rank(judge(network_rules, facts).findings, facts, find_machines(facts), DEFAULT_THRESHOLD))

    return judged
