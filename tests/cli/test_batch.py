import signal
from functools import partial

from tests.batch.archives import (
    GUESSING,
    SPOOFING,
    fill,
    has_ended,
    sabotaged,
    stalled_worker,
    start_batch,
    table,
    until,
)
from tests.cli.running import assert_refused, run


def test_a_dead_worker_is_recorded_against_its_own_capture(tmp_path):
    archive = fill(tmp_path / "archive", dict.fromkeys(["a.pcap", "crashed.pcap", "killed.pcap", "z.pcap"], GUESSING))
    batch = start_batch(archive, "--out", tmp_path / "out", "--fail-on-findings", env=sabotaged(tmp_path / "hooks"))
    summary, _ = batch.communicate(timeout=200)
    assert batch.returncode == 3
    assert table(tmp_path / "out", "captures").select("path", "status", "cause").rows() == [
        ("a.pcap", "ok", None),
        ("crashed.pcap", "failed", "its worker crashed: MemoryError: no room"),
        ("killed.pcap", "failed", "its worker was killed, perhaps for want of memory"),
        ("z.pcap", "ok", None),
    ]
    assert "killed.pcap" in summary


def test_a_run_that_is_killed_and_then_interrupted_leaves_no_worker_and_resumes(tmp_path):
    archive = fill(tmp_path / "archive", {"a.pcap": GUESSING, "stalls-once.pcap": SPOOFING, "läs mig.txt": b"?"})
    arguments = (archive, "--out", archive / "out", "--jobs", 1)
    for ending in (signal.SIGKILL, signal.SIGINT):
        hooks = tmp_path / ending.name
        batch = start_batch(*arguments, env=sabotaged(hooks))
        worker = stalled_worker(hooks)
        until(lambda: list(archive.glob("out/reports/*")))
        if ending == signal.SIGKILL:
            assert_refused(run("sshids", "batch", *arguments), "another batch is writing")
        batch.send_signal(ending)
        assert "Traceback" not in batch.communicate(timeout=30)[1]
        assert batch.returncode == -ending
        until(partial(has_ended, worker))

    resumed = run("sshids", "batch", *arguments, PYTHONIOENCODING="ascii")
    assert (resumed.returncode, resumed.stderr) == (0, "")
    assert "1 now, 1 in earlier runs" in resumed.stdout
    assert r"l\xe4s mig.txt" in resumed.stdout
    assert " \n" not in resumed.stdout
    assert table(archive / "out", "captures")["status"].to_list() == ["ok", "ok"]
    assert table(archive / "out", "skipped")["path"].to_list() == ["läs mig.txt"]
    assert run("sshids", "batch", *arguments, "--fail-on-findings").returncode == 1
