import gzip
import hashlib
import json
import os
import shlex
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from forensic.cli.options import parse_zone
from forensic.cli.output import writing
from tests.cli.running import INTRUSION, SAMPLES, assert_refused, command, environment, report, run

SMALL = SAMPLES / "ftp-guessing.pcap"


def test_standard_input_is_hashed_as_it_passes():
    packed = gzip.compress(SMALL.read_bytes())
    (file,) = report("-", "--hash", stdin=packed)["capture"]["files"]
    assert (file["path"], file["sha256"]) == ("standard input", hashlib.sha256(packed).hexdigest())


def test_the_extension_sets_the_format_and_each_run_gives_the_same_bytes(tmp_path):
    for seed in "12":
        run("sshids-scan", INTRUSION, "--output", tmp_path / f"{seed}.html", PYTHONHASHSEED=seed)
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()
    assert (tmp_path / "1.html").read_text().startswith("<!doctype html>")


def test_a_victims_timeline_is_shown_on_request_and_the_status_is_still_the_captures():
    done = run("sshids-scan", SMALL, "--node", "192.168.1.20", "--fail-on-findings")
    assert (done.returncode, "from 203.0.113.45" in done.stdout) == (1, True)
    assert_refused(run("sshids-scan", SMALL, "--node", "192.168.1.21"), "192.168.1.21")


def test_the_schema_is_printed_on_request():
    assert json.loads(run("sshids-scan", "--json-schema").stdout)["title"] == "sshids report"


@pytest.mark.parametrize("words", [["sshids-scan"], ["sshids", "scan"]])
def test_help_fits_80_columns_and_shows_no_python_type(words):
    text = run(*words, "--help", COLUMNS="80").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert "[OPTIONS] INPUT...  " in text
    assert "<bool>" not in text
    assert "Path" not in text


@pytest.mark.parametrize(("line", "offered"), [("sshids-scan x --format h", "html"), ("sshids scan --nod", "--node")])
def test_bash_completes(tmp_path, line, offered):
    program = line.split()[0]
    (tmp_path / program).write_text(f'#!/bin/sh\nexec {shlex.join(command(program))} "$@"\n')
    (tmp_path / program).chmod(0o755)
    script = f"""
        eval "$({program} --show-completion)"
        COMP_WORDS=({line}) COMP_CWORD={len(line.split()) - 1}
        read -r _ _ _ _ function _ < <(complete -p {program})
        $function {program}
        echo "${{COMPREPLY[*]}}"
    """
    variables = environment(PATH=f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert (
        subprocess.run(["bash", "-c", script], capture_output=True, text=True, env=variables).stdout == f"{offered}\n"
    )


def test_standard_output_by_name_is_added_to_and_not_replaced(capfd):
    print("earlier", flush=True)
    with writing(Path("/dev/stdout")) as file:
        file.write(b"report")
        file.flush()
    assert capfd.readouterr().out == "earlier\nreport"


def test_local_time_follows_the_season_of_the_capture(monkeypatch):
    monkeypatch.setenv("TZ", ":Europe/Paris")
    noons = [datetime(2024, month, 1, 12, tzinfo=UTC) for month in (1, 7)]
    assert [noon.astimezone(parse_zone("local")).hour for noon in noons] == [13, 14]


@pytest.mark.parametrize(("typed", "minutes"), [("UTC+02:00", 120), ("utc-5", -300), ("+5:30", 330), ("+0200", 120)])
def test_an_offset_is_read_as_a_report_shows_it_or_as_people_say_it(typed, minutes):
    assert parse_zone(typed).utcoffset(None).total_seconds() == 60 * minutes


def test_half_right_commands_are_told_what_is_wrong(tmp_path):
    assert_refused(run("sshids-scan", SMALL, "--out", tmp_path / "report.PDF"), ".html")
    assert_refused(run("sshids", "explain", SMALL), "and then the node")
    assert_refused(run("sshids", "export", SMALL), "see sshids export --help")
