"""Run the commands as a user does, in a process of their own."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLES = ROOT / "samples"
INTRUSION, CLEAN = SAMPLES / "office-intrusion.pcap", SAMPLES / "office-clean.pcap"
INTRUDER, SERVER = "10.20.0.23", "10.20.0.10"


def command(program, *arguments):
    entry = program.replace("-", "_")
    return [sys.executable, "-c", f"from forensic.cli.launch import {entry}; {entry}()", *map(str, arguments)]


def environment(**more):
    return os.environ | {"PYTHONPATH": str(ROOT), "COLUMNS": "100", "PYTHONIOENCODING": "utf-8"} | more


def run(program, *arguments, stdin=b"", cwd=None, **variables):
    done = subprocess.run(
        command(program, *arguments),
        input=stdin,
        capture_output=True,
        cwd=cwd,
        env=environment(**variables),
        timeout=100,
    )
    return subprocess.CompletedProcess(done.args, done.returncode, done.stdout.decode(), done.stderr.decode())


def report(*arguments, **more):
    done = run("sshids-scan", *arguments, "--format", "json", **more)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def flagged(document):
    return [node["id"] for node in document["nodes"] if node["flagged"]]


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr
