from pathlib import Path

from forensic.scanning import sharing
from forensic.scanning.options import ScanOptions
from forensic.scanning.scan import scan

SAMPLE = Path(__file__).parents[2] / "samples" / "office-intrusion.pcap"


def test_two_cores_give_the_report_that_one_gives(monkeypatch):
    alone = scan([SAMPLE], ScanOptions())
    monkeypatch.setattr(sharing, "_FEWEST_ROWS", 0)
    assert alone.nodes
    assert all(scan([SAMPLE], ScanOptions()) == alone for _ in range(5))
