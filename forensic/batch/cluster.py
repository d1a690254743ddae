"""The same job on a Dask cluster. Its workers read the archive, and only the command that was typed writes."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from functools import partial
from uuid import uuid4

from forensic.batch.crew import Crew
from forensic.batch.executors import as_finished
from forensic.batch.job import Failed, Job, Result, Task
from forensic.errors import InputError

try:
    from distributed import Client, KilledWorker
    from distributed.comm import parse_address
except ModuleNotFoundError as missing:
    raise InputError("--scheduler needs Dask; install it with `pip install 'sshids[cluster]'`") from missing

_AHEAD = 1000  # enough for a large cluster, or one that grows

# On each of Dask's workers, by run. Scoring in processes of our own keeps a bad capture from bringing one down.
_crews: dict[str, Crew] = {}


@contextmanager
def on_cluster(
    job: Job, tasks: list[Task], address: str, say: Callable[[str], None]
) -> Iterator[Iterator[list[Result]]]:
    run = uuid4().hex
    with _connect(address) as client:
        try:
            if not client.nthreads():
                say(f"Waiting for a worker to join {address}.")
            groups = as_finished(client.get_executor(pure=False), partial(_score, run, job), tasks, _AHEAD)
            yield ([_result(task, future) for task, future in group] for group in groups)
        except (CancelledError, ConnectionError) as failure:
            raise InputError(f"lost the scheduler at {address}; the same command resumes") from failure
        except ModuleNotFoundError as failure:
            raise InputError(f"{failure.name} is missing on the cluster; install sshids on all of it") from failure
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_dismiss, run, job, on_error="ignore")


def _connect(address: str) -> Client:
    for name in ("distributed", "distributed.client"):  # they log, with tracebacks, what is then raised
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        # Given no host, Dask would start a cluster of its own, or connect to one that nobody named.
        scheme, place = parse_address(address)
        if scheme not in ("tcp", "tls") or not place.rpartition(":")[0]:
            raise ValueError("write it as tcp://HOST:PORT or tls://HOST:PORT")
        return Client(address, set_as_default=False)
    except (ValueError, TypeError) as failure:
        raise InputError(f"--scheduler {address}: {failure}") from failure
    except (OSError, RuntimeError) as failure:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {failure}") from failure


def _result(task: Task, future: Future[Result]) -> Result:
    try:
        return future.result()
    except KilledWorker:
        return Result(task, Failed("each of the cluster's workers that took it died"))


def _score(run: str, job: Job, task: Task) -> Result:
    return _crews.setdefault(run, Crew(job)).score(task)


def _dismiss(run: str, job: Job) -> None:
    """The crew stays listed, to turn away the tasks that are still on their way."""
    _crews.setdefault(run, Crew(job)).dismiss()
