"""The simulated samples, against what the simulator says that it did."""

import shutil
from pathlib import Path

import pytest

from forensic.inputs import read_case
from tests.mesh.networks import detectors

SAMPLES = Path(__file__).parents[2] / "samples" / "mesh"


def flagged(case):
    return [node for node in detectors().report_on(case).nodes if node.flagged]


@pytest.mark.parametrize(
    ("behaviour", "attacker", "start", "stop"),
    [("gray-hole", "10.1.0.15", 45, 120), ("hello-flood", "10.1.0.13", 40, 80)],
)
def test_the_attacker_alone_is_flagged_for_the_right_time(behaviour, attacker, start, stop):
    (node,) = flagged(read_case([SAMPLES / f"{behaviour}.pcap.gz"]))
    finding = node.leading[0].finding
    assert (node.id, finding.behaviour) == (attacker, behaviour)
    assert (finding.start.timestamp(), finding.end.timestamp()) == pytest.approx((start, stop), abs=2)


@pytest.mark.skipif(not shutil.which("zeek"), reason="Zeek is not installed")
def test_zeeks_routing_log_shows_the_flood_too():
    assert [node.id for node in flagged(read_case([SAMPLES / "hello-flood.pcap.gz"], use_zeek=True))] == ["10.1.0.13"]
