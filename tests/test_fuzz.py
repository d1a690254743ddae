import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_every_target_takes_some_damaged_cases_and_yields_from_them(tmp_path):
    command = [
        sys.executable,
        "-m",
        "benchmarks.fuzz",
        "--share",
        "0.003",
        "--out",
        tmp_path,
        "samples/modbus-rogue-writer.pcap",
    ]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    rows = [line.split() for line in run.stdout.splitlines()[1:]]
    assert len(rows) > 40
    assert [target for target, _, yielded, *_ in rows if yielded == "0"] == []
