import os
import shutil
import subprocess
import sys

import dpkt
import pytest
from typer.testing import CliRunner

from benchmarks import many_logs, shapes, speed
from forensic.cli.app import app
from forensic.inputs import read_case


def benchmark(folder, scripts, *arguments):
    """Run the benchmark with shell scripts standing in for the programs."""
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\necho {name} >> '{folder}/order'\n{script}\n")
        (folder / name).chmod(0o755)
    environment = {**os.environ, "PATH": str(folder)}
    return subprocess.run([sys.executable, speed.__file__, *arguments], env=environment, capture_output=True, text=True)


def test_the_programs_that_are_installed_take_turns(tmp_path):
    scripts = {"sshids-scan": 'test -s "$1"', "ndpiReader": 'test -s "$3"', "zeek": ""}
    result = benchmark(tmp_path, scripts, "--runs", "2", shapes.SAMPLE)
    assert result.returncode == 0
    assert (tmp_path / "order").read_text().split() == ["sshids-scan", "ndpiReader", "zeek"] * 2
    assert "tcpdump is not installed" in result.stdout


def test_one_failure_voids_a_programs_times(tmp_path):
    second_run_fails = f"if test -e '{tmp_path}/ran'; then echo broken >&2; exit 2; fi; : > '{tmp_path}/ran'"
    result = benchmark(tmp_path, {"sshids-scan": second_run_fails, "ndpiReader": ""}, shapes.SAMPLE)
    assert result.returncode == 1
    assert "sshids-scan is not timed: status 2: broken" in result.stdout
    assert "| sshids-scan" not in result.stdout
    assert "| ndpiReader" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.pcap"], "cannot be read"), (["--peer", "zeek"], "zeek is not"), (["--runs", "0"], "at least 1")],
)
def test_bad_usage_is_named(tmp_path, arguments, cause):
    result = benchmark(tmp_path, {"sshids-scan": ""}, shapes.SAMPLE, *arguments)
    assert result.returncode == 2
    assert cause in result.stderr


def test_the_table_gives_medians_and_the_ratio():
    scans = [speed.Run(1, 2, 90_000), speed.Run(9, 3, 95_000), speed.Run(2, 7, 91_000)]
    *_, row, peer = speed.table({"sshids-scan": scans, "ndpiReader": [speed.Run(8, 8, 1)]})
    assert row.replace("|", "").split() == ["sshids-scan", "2.000", "1.000-9.000", "3.000", "95000", "1.00"]
    assert peer.split()[-2] == "0.25"


def test_the_synthetic_capture_has_the_size_asked_for_in_order_and_in_many_subnets(tmp_path):
    with (tmp_path / "load.pcap").open("w+b") as file:
        shapes.offices(file, 12_345)
        file.seek(0)
        times, frames = zip(*dpkt.pcap.Reader(file), strict=True)
    assert len(times) == 12_345
    assert list(times) == sorted(times)
    assert {frame[28:31] for frame in frames if frame[12:14] == b"\x08\x06"} >= {b"\x0a\x00\x00", b"\x0a\x00\x01"}


@pytest.mark.parametrize(
    ("shape", "table", "column", "distinct"),
    [
        ("spoofed", "conn", "id.orig_h", 1000),
        ("colliding", "conn", "uid", 1000),
        ("queries", "dns", "query", 1000),
        ("modbus", "modbus", "tid", 500),
        ("transfer", "conn", "uid", 1),
    ],
)
def test_each_shape_holds_what_it_says(tmp_path, shape, table, column, distinct):
    with (tmp_path / "shape.pcap").open("wb") as file:
        shapes.SHAPES[shape](file, 1000)
    assert read_case([tmp_path / "shape.pcap"]).tables[table][column].n_unique() == distinct


@pytest.mark.parametrize("layout", [[], ["--json"]])
def test_each_copy_of_a_log_has_connections_and_machines_of_its_own(tmp_path, monkeypatch, layout):
    export = ["export", str(shapes.SAMPLE), "--format", "zeek", "--out", str(tmp_path / "small")]
    assert CliRunner().invoke(app, export).exit_code == 0
    small = read_case([tmp_path / "small"]).tables
    rows = 3 * sum(small[kind].height for kind in many_logs.KINDS)
    monkeypatch.setattr(sys, "argv", ["", str(tmp_path / "small"), str(tmp_path / "large"), f"--rows={rows}", *layout])
    many_logs.main()
    large = read_case([tmp_path / "large"]).tables
    assert sum(large[kind].height for kind in many_logs.KINDS) == rows
    assert large["conn"]["uid"].n_unique() == 3 * small["conn"].height
    assert large["dns"]["id.orig_h"].n_unique() == 3 * small["dns"]["id.orig_h"].n_unique()


def test_a_peer_that_takes_too_long_is_stopped(tmp_path):
    result = benchmark(tmp_path, {"sshids-scan": "", "zeek": "exec /bin/sleep 60"}, shapes.SAMPLE, "--patience", "1")
    assert (result.returncode, "zeek is not timed: stopped after 1 s" in result.stdout) == (0, True)


@pytest.mark.skipif(not shutil.which("tcpdump"), reason="tcpdump is not installed")
def test_the_floors_filter_matches_nothing_but_reads_each_packet():
    def tcpdump(*options):
        command = ["tcpdump", *options, *speed.arguments("tcpdump", shapes.SAMPLE)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    assert tcpdump() == ""
    assert "ldb" in tcpdump("-d")
