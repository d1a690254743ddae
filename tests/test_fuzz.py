import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_damaged_samples_are_read_and_scanned(tmp_path):
    samples = [ROOT / "samples" / name for name in ("office-intrusion.pcap", "modbus-rogue-writer.pcap")]
    options = ["--mutants", "60", "--scan-every", "30", "--seconds", "300", "--out", tmp_path]
    run = subprocess.run(
        [sys.executable, ROOT / "benchmarks" / "fuzz.py", *options, *samples],
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.stdout, run.stderr) == ("60 mutants, 0 failures\n", "")
