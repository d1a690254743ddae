import json
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from forensic.batch.run import run_batch
from forensic.errors import InputError
from forensic.scanning.options import ScanOptions
from tests.batch.archives import (
    GUESSING,
    SPOOFING,
    fill,
    has_ended,
    results,
    sabotaged,
    stalled_worker,
    start_batch,
    until,
)
from tests.cli.running import environment

pytest.importorskip("distributed")

# Dask serves HTTP even with no dashboard, and on every interface unless it is told one.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler's address, and its two workers."""
    with ExitStack() as stack:

        def start(program, *arguments):
            process = subprocess.Popen(
                [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *map(str, arguments)],
                cwd=tmp_path,
                env=sabotaged(tmp_path / "hooks") | {"DASK_TEMPORARY_DIRECTORY": str(tmp_path)},
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        notice = tmp_path / "scheduler.json"
        start("scheduler", "--port", 0, "--scheduler-file", notice)
        workers = [start("worker", "--scheduler-file", notice, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        until(lambda: notice.exists() and notice.read_text().endswith("}"))
        yield json.loads(notice.read_text())["address"], workers


def test_a_cluster_that_loses_a_worker_gives_the_local_results(cluster, tmp_path):
    address, workers = cluster
    files = {f"{name}.pcap": GUESSING for name in "abcxyz"} | {"stalls-once.pcap": SPOOFING, "empty.pcap": b""}
    archive = fill(tmp_path / "archive", files)
    batch = start_batch(archive, "--out", tmp_path / "cluster", "--scheduler", address, env=environment())
    run_batch(archive, tmp_path / "local", ScanOptions(), workers=1)

    scorer = stalled_worker(tmp_path / "hooks")
    (victim,) = [worker for worker in workers if worker.pid == scorer.ppid()]
    (survivor,) = [psutil.Process(worker.pid) for worker in workers if worker is not victim]
    victim.kill()
    assert "Traceback" not in batch.communicate(timeout=200)[1]
    assert batch.returncode == 3
    assert results(tmp_path / "cluster") == results(tmp_path / "local")
    until(lambda: has_ended(scorer))
    assert survivor.children() == []


@pytest.mark.parametrize("address", ["", "8786", "udp://127.0.0.1:1"])
def test_an_address_must_name_a_host(tmp_path, address):
    with pytest.raises(InputError, match="write it as tcp://HOST:PORT"):
        run_batch(fill(tmp_path, {"a.pcap": GUESSING}), tmp_path / "out", ScanOptions(), scheduler=address)
