import shutil
import subprocess

import pytest

from forensic.anomaly.window_model import load_window_model
from forensic.errors import InputError
from forensic.learning.windows.fitting import RECIPE
from forensic.learning.windows.manifest import Listing
from forensic.learning.windows.teaching import teach
from samples.traffic import Host
from tests.anomaly.sites import GATEWAY, ODD, SERVER, case_of, detectors, flagged, model_findings, office
from tests.anomaly.test_baseline import against

DESK = Host("10.0.0.10")


def crowd(sources, port=80, each=1, size=0):
    capture = office()
    for number in range(sources * each):
        source = GATEWAY.remote(f"198.18.{number % sources // 200}.{number % sources % 200 + 1}")
        capture.udp(source, SERVER, port, bytes(size), source_port=40_000)
    return capture


def poisoned():
    capture = office()
    for _ in range(10):
        capture.wait(2).arp_reply(Host(GATEWAY.ip, ODD.mac), DESK)
        capture.arp_reply(Host(DESK.ip, ODD.mac), GATEWAY)
    return capture


def all_findings(report):
    return [each.finding for node in report.nodes for each in node.evidence]


def test_a_flood_from_a_crowd_flags_its_victim_and_blames_nobody(tmp_path):
    report = detectors("anomaly").report_on(case_of(crowd(900), tmp_path))
    (finding,) = all_findings(report)
    assert flagged(report) == [SERVER.ip]
    assert (finding.actor, finding.targets, finding.events) == (None, (SERVER.ip,), 900)
    assert "from 900 sources in ten seconds" in finding.summary


def test_a_forger_is_named_by_its_link_address(tmp_path):
    (finding,) = model_findings(detectors("anomaly").report_on(case_of(poisoned(), tmp_path)))
    assert (finding.actor, set(finding.targets), finding.strength >= 0.8) == (ODD.mac, {GATEWAY.ip, DESK.ip}, True)


@pytest.mark.parametrize("capture", [crowd(900), poisoned()])
def test_what_a_rule_says_of_them_is_not_said_again(tmp_path, capture):
    assert {finding.engine for finding in all_findings(detectors().report_on(case_of(capture, tmp_path)))} == {"misuse"}


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_the_filter_selects_the_whole_flood(tmp_path):
    case = case_of(crowd(900), tmp_path)
    (finding,) = all_findings(detectors("anomaly").report_on(case))
    shown = subprocess.check_output(["tshark", "-n", "-r", case.health.files[0].path, "-Y", finding.filter], text=True)
    assert len(shown.splitlines()) == 900


def test_a_log_collector_is_no_victim(tmp_path):
    assert detectors("anomaly").report_on(case_of(crowd(900, port=514), tmp_path)).nodes == ()


def test_a_small_crowd_is_not_flagged_beside_rules(tmp_path):
    case = case_of(crowd(45, port=6881, each=20, size=900), tmp_path)
    assert [flagged(detectors(engine).report_on(case)) for engine in ("anomaly", "hybrid")] == [[SERVER.ip], []]


def test_late_answers_for_a_stations_own_addresses_are_ordinary(tmp_path):
    capture, alias = office(), Host("10.0.0.3", SERVER.mac)
    for _ in range(20):
        for own in (SERVER, alias):
            capture.arp(own, GATEWAY)
            capture.wait(1).arp_reply(own, DESK)
    assert detectors("anomaly").report_on(case_of(capture, tmp_path)).nodes == ()


def test_a_baseline_quiets_a_usual_crowd(tmp_path):
    assert flagged(against(crowd(900), crowd(1000), tmp_path)) == []


def test_a_forger_that_does_nothing_else_cannot_be_taught(tmp_path):
    listing = Listing(poisoned().write(tmp_path / "site.pcap"), "attack", ((ODD.mac, None, None),))
    with pytest.raises(InputError, match="no listed attacker"):
        teach([listing], RECIPE, base=load_window_model())
