import shutil
import subprocess
from pathlib import Path

import pytest

from forensic.behaviour.facts import Facts
from forensic.inputs.reading import read_case
from forensic.misuse.engine import judge

CAPTURE = Path(__file__).parents[2] / "samples" / "office-intrusion.pcap"


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize("table", ["conn", "dns", "http", "arp"])
def test_the_filter_selects_the_evidence(rules_of, table):
    detection = {"any": {"ts|exists": True}, "condition": "any"}
    rules = rules_of({"logsource": {"product": "sshids", "service": table}, "detection": detection})
    case = read_case([CAPTURE])
    finding = judge(rules, Facts(case)).findings[0]
    command = ["tshark", "-n", "-r", CAPTURE, "-Y", finding.filter, "-T", "fields", "-e", "frame.number"]
    selected = set(map(int, subprocess.run(command, capture_output=True, check=True).stdout.split()))
    assert finding.frames
    assert set(finding.frames) <= selected
    assert finding.events <= len(selected) < case.health.packets


def test_the_filter_of_a_summary_of_queries_names_dns(rules_of):
    detection = {"any": {"names|gte": 1}, "condition": "any"}
    rules = rules_of({"logsource": {"product": "sshids", "service": "dns_domain"}, "detection": detection})
    assert judge(rules, Facts(read_case([CAPTURE]))).findings[0].filter.startswith("dns && ")
