from pathlib import Path

import pytest

from samples.make import make

SAMPLES = Path(__file__).parents[2] / "samples"
COMMITTED = sorted(SAMPLES.glob("*.pcap"))


def test_the_committed_captures_are_what_the_script_makes(tmp_path):
    made = sorted(make(tmp_path))
    assert [path.name for path in made] == [path.name for path in COMMITTED]
    stale = [path.name for path in made if path.read_bytes() != (SAMPLES / path.name).read_bytes()]
    assert not stale, "run `python -m samples.make`"


def test_the_captures_stay_small():
    assert sum(path.stat().st_size for path in COMMITTED) < 1_500_000


@pytest.mark.parametrize(
    "path", [path for path in COMMITTED if path.stem != "arp-spoofing"], ids=lambda path: path.stem
)
def test_tshark_finds_no_fault(path, tshark):
    assert tshark(path) == []


def test_tshark_objects_to_the_forged_arp_replies_alone(tshark):
    assert set(tshark(SAMPLES / "arp-spoofing.pcap", fields=["eth.src", "arp.opcode"])) == {"02:00:c0:a8:01:42 2"}
