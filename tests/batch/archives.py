"""Small archives, and a way to make a worker die or stall on a chosen capture."""

import shutil
import subprocess
import time

import polars as pl
import psutil

from tests.cli.running import ROOT, SAMPLES, command, environment

GUESSING, SPOOFING = SAMPLES / "ftp-guessing.pcap", SAMPLES / "arp-spoofing.pcap"
GUESSER = "203.0.113.45"

# Python runs this at the start of each worker. It acts when the worker opens a capture with one of these names.
_SABOTAGE = """
import os, signal, sys, time

def on_open(event, arguments):
    name, note = str(arguments[0]) if event == "open" else "", os.path.join(os.path.dirname(__file__), "stalled")
    if name == "killed.pcap":
        os.kill(os.getpid(), signal.SIGKILL)
    if name == "crashed.pcap":
        raise MemoryError("no room")
    if name == "stalls-once.pcap" and not os.path.lexists(note):
        os.symlink(str(os.getpid()), note)
        time.sleep(100)

if "forensic.batch.worker" in sys.orig_argv:
    sys.addaudithook(on_open)
"""


def fill(archive, files):
    for name, content in files.items():
        file = archive / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content) if isinstance(content, bytes) else shutil.copy(content, file)
    return archive


def sabotaged(folder):
    """The environment for processes whose workers are to be sabotaged."""
    fill(folder, {"sitecustomize.py": _SABOTAGE.encode()})
    return environment(PYTHONPATH=f"{folder}:{ROOT}")


def stalled_worker(folder):
    until(lambda: (folder / "stalled").is_symlink())
    return psutil.Process(int((folder / "stalled").readlink().name))


def start_batch(*arguments, env):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command("sshids", "batch", *arguments), env=env, **pipes)


def until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def table(out, name):
    return pl.read_parquet(out / f"{name}.parquet")


def results(out):
    return {file.relative_to(out): file.read_bytes() for file in (*out.glob("*.parquet"), *out.glob("reports/*"))}
