"""A full disk, a closed pipe, a signal and a lack of permission each end a command cleanly."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time

import pytest

import forensic
from tests.cli.running import ROOT, SAMPLES, command, environment
from tests.learning.made_up import traffic

SMALL = SAMPLES / "arp-spoofing.pcap"
# Root heeds permissions only once it has given up its capabilities.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
needs_permissions = pytest.mark.skipif(UNPRIVILEGED and not shutil.which("setpriv"), reason="root, with no setpriv")


def ending(*arguments, before=(), variables=None, **streams):
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE} | streams
    line = [*before, *command("sshids", *arguments)]
    done = subprocess.run(line, env=environment(**variables or {}), text=True, timeout=100, **streams)
    return done.returncode, done.stderr


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))


@pytest.mark.parametrize(
    "arguments",
    [
        ("scan", SMALL, "--format", "html", "--out", "earlier"),
        ("baseline", SAMPLES / "office-clean.pcap", "--out", "earlier"),
        ("export", SMALL, "--format", "csv", "--out", "new/case"),
    ],
)
def test_a_full_disk_keeps_the_earlier_result_and_leaves_nothing_else(tmp_path, arguments):
    (tmp_path / "earlier").write_text("kept")
    status, said = ending(*arguments, cwd=tmp_path, preexec_fn=small_disk)
    assert (status, said.count("\n")) == (2, 1)
    assert said.endswith(f"{arguments[-1]}: file too large\n")
    assert contents(tmp_path) == {tmp_path / "earlier": b"kept"}


@pytest.mark.parametrize("arguments", [("scan", SMALL, "--fail-on-findings"), ("--help",), ("--version",)])
def test_standard_output_may_be_closed_or_full(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, open("/dev/full", "wb") as full:  # noqa: PTH123
        assert ending(*arguments, stdout=pipe) == (141, "")
        assert ending(*arguments, stdout=full) == (2, "sshids: standard output: no space left on device\n")


def test_no_standard_streams_cost_no_result(tmp_path):
    assert ending("export", SMALL, "--out", tmp_path, preexec_fn=lambda: os.closerange(0, 3)) == (0, "")
    assert (tmp_path / "case.json").exists()


@needs_permissions
@pytest.mark.parametrize(
    ("name", "out"), [("scan", "locked/new"), ("scan", "earlier"), ("export", "locked/a/b"), ("batch", "locked/a")]
)
def test_a_read_only_place_is_refused_before_the_work(tmp_path, name, out):
    (tmp_path / "locked").mkdir(0o555)
    (tmp_path / "earlier").touch(0o444)
    done = ending(name, "locked", "--out", out, before=UNPRIVILEGED, cwd=tmp_path)
    assert done == (2, f"sshids: {out}: permission denied\n")


@needs_permissions
def test_files_that_cannot_be_kept_leave_the_earlier_table(tmp_path):
    (tmp_path / "files").mkdir(0o555)
    done = ending("extract", SAMPLES / "office-intrusion.pcap", "--keep", "--out", tmp_path, before=UNPRIVILEGED)
    assert done == (2, f"sshids: {tmp_path}/files: permission denied\n")
    assert list(contents(tmp_path)) == [tmp_path / "files"]


@pytest.mark.parametrize("path", ["~nobody-at-all/rules", "loop", "a\\u0000b"])
def test_a_path_that_leads_nowhere_is_named(tmp_path, path):
    (tmp_path / "loop").symlink_to("loop")
    (tmp_path / "sshids.toml").write_text(f'rules = "{path}"')
    status, said = ending("scan", SMALL, cwd=tmp_path)
    assert (status, said.count("\n"), said.startswith(f"sshids: {path[:2]}")) == (2, 1, True)


@needs_permissions
def test_a_pipe_may_be_named_as_the_output():
    status, said = ending("scan", SMALL, "--out", "/dev/fd/2", before=UNPRIVILEGED)
    assert (status, "node flagged" in said) == (0, True)


@needs_permissions
def test_a_read_only_home_goes_unnoticed(tmp_path):
    (home := tmp_path / "home").mkdir(0o555)
    (scratch := tmp_path / "tmp").mkdir()
    table, labels = traffic()
    table.with_columns(labels).write_csv(tmp_path / "table.csv")
    variables = {"HOME": str(home), "XDG_CACHE_HOME": "", "XDG_CONFIG_HOME": "", "TMPDIR": str(scratch)}
    for arguments in (("scan", SMALL), ("evaluate", "table.csv", "--trees", 2, "--plots", "curves.png")):
        assert ending(*arguments, before=UNPRIVILEGED, variables=variables, cwd=tmp_path) == (0, "")
    assert not contents(scratch)


BUSY = """
import subprocess, sys, tempfile, threading, time
from pathlib import Path
from forensic.cli.stopping import stop_on_signals
from forensic.drafts import whole_file
stop_on_signals("sshids")
import hashlib

def litter(folder):
    for number in range(10**9):
        try:
            Path(folder, str(number)).touch()
        except OSError:
            return

with whole_file(Path("earlier")) as file, tempfile.TemporaryDirectory(dir=".") as folder:
    threading.Thread(target=litter, args=[folder]).start()
    subprocess.Popen(["sleep", "60"])
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 10**9)  # compiled, and minutes long
"""


@pytest.mark.parametrize(
    ("number", "cause"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated"), (signal.SIGHUP, "hung up")]
)
def test_a_signal_ends_compiled_code_children_and_drafts(tmp_path, number, cause):
    (tmp_path / "earlier").write_text("kept")
    busy = subprocess.Popen(
        [sys.executable, "-c", BUSY],
        cwd=tmp_path,
        env=environment(),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    busy.stdout.readline()
    time.sleep(0.05)
    busy.send_signal(number)
    # The pipes close only once the child has ended too.
    assert busy.communicate(timeout=40)[1].decode() == f"sshids: {cause}\n"
    assert busy.returncode == -number
    assert contents(tmp_path) == {tmp_path / "earlier": b"kept"}


def test_a_command_that_is_terminated_removes_its_draft(tmp_path):
    line = command("sshids", "carve", "-", "10.0.0.1", "--out", tmp_path / "proof")
    with subprocess.Popen(line, env=environment(), stdin=subprocess.PIPE, stderr=subprocess.PIPE) as carve:
        while not contents(tmp_path) and carve.poll() is None:
            time.sleep(0.02)
        carve.terminate()
        assert (carve.wait(40), carve.stderr.read()) == (-signal.SIGTERM, b"sshids: terminated\n")
    assert not contents(tmp_path)


def test_the_api_raises_input_errors_and_leaves_the_interpreter_as_it_was():
    interval = sys.getswitchinterval()
    with pytest.raises(forensic.InputError, match="name too long"):
        forensic.scan(ROOT / ("x" * 300))
    with pytest.raises(forensic.InputError, match="/dev/full: no space left"):
        forensic.scan(SMALL).save("/dev/full")
    assert sys.getswitchinterval() == interval
