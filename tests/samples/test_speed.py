import os
import shutil
import subprocess
import sys

import dpkt
import pytest

from benchmarks import speed


def benchmark(folder, scripts, *arguments):
    """Run the benchmark with shell scripts standing in for the programs."""
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\necho {name} >> '{folder}/order'\n{script}\n")
        (folder / name).chmod(0o755)
    environment = {**os.environ, "PATH": str(folder)}
    return subprocess.run([sys.executable, speed.__file__, *arguments], env=environment, capture_output=True, text=True)


def test_programs_take_turns_on_a_capture_said_to_be_synthetic(tmp_path):
    scripts = {"sshids-scan": 'test -s "$1"', "ndpiReader": 'test -s "$3"', "zeek": ""}
    result = benchmark(tmp_path, scripts, "--runs", "2", "--packets", "100")
    assert result.returncode == 0
    assert (tmp_path / "order").read_text().split() == ["sshids-scan", "ndpiReader"] * 2
    assert "Synthetic traffic: 100 packets" in result.stdout
    assert "tcpdump is not installed" in result.stdout


def test_one_failure_voids_a_programs_times(tmp_path):
    second_run_fails = f"if test -e '{tmp_path}/ran'; then echo broken >&2; exit 2; fi; : > '{tmp_path}/ran'"
    result = benchmark(tmp_path, {"sshids-scan": second_run_fails, "ndpiReader": ""}, speed.SAMPLE)
    assert result.returncode == 1
    assert "sshids-scan failed and is not timed: status 2: broken" in result.stdout
    assert "| sshids-scan" not in result.stdout
    assert "| ndpiReader" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.pcap"], "not a readable file"), (["--with", "zeek"], "zeek is not"), (["--runs", "0"], "at least 1")],
)
def test_bad_usage_is_named(tmp_path, arguments, cause):
    result = benchmark(tmp_path, {"sshids-scan": ""}, *arguments)
    assert result.returncode == 2
    assert cause in result.stderr


def test_the_table_gives_medians_and_the_ratio():
    scans = [speed.Run(1, 2, 90_000), speed.Run(9, 3, 95_000), speed.Run(2, 7, 91_000)]
    *_, row, _ = speed.table({"sshids-scan": scans, "ndpiReader": [speed.Run(8, 8, 1)]})
    assert row.replace("|", "").split() == ["sshids-scan", "2.000", "1.000-9.000", "3.000", "95000", "0.25"]


def test_the_synthetic_capture_has_the_size_asked_for_in_order_and_in_many_subnets(tmp_path):
    with speed.write_synthetic(tmp_path / "load.pcap", 12_345).open("rb") as file:
        times, frames = zip(*dpkt.pcap.Reader(file), strict=True)
    assert len(times) == 12_345
    assert list(times) == sorted(times)
    assert {frame[28:31] for frame in frames if frame[12:14] == b"\x08\x06"} >= {b"\x0a\x00\x00", b"\x0a\x00\x01"}


@pytest.mark.skipif(not shutil.which("tcpdump"), reason="tcpdump is not installed")
def test_the_floors_filter_matches_nothing_but_reads_each_packet():
    def tcpdump(*options):
        command = ["tcpdump", *options, *speed.arguments("tcpdump", speed.SAMPLE)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert tcpdump() == ""
    assert "ldb" in tcpdump("-d")
