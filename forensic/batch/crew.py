"""Supervise the workers' processes. Each has one capture at a time, so a death is laid at the right door."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import IO, Any, cast

from forensic.batch.job import Failed, Job, Outcome, Result, Task
from forensic.errors import InputError

_LONGEST_CAUSE = 300


class _EndedError(Exception):
    """The process is gone. With no cause, it left between captures, idle or worn."""


class _Worker:
    def __init__(self, job: Job) -> None:
        self._job = job
        self.is_ready = False
        self._scratch = tempfile.TemporaryDirectory(prefix="sshids-", ignore_cleanup_errors=True)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        environment = {
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path if entry),
            "TMPDIR": self._scratch.name,
            "POLARS_MAX_THREADS": str(job.threads),
            "OPENBLAS_NUM_THREADS": "1",
        }
        # In a group of its own, Ctrl-C does not reach it, and what it starts can be ended with it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "forensic.batch.worker", self._scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            env=os.environ | environment,
            process_group=0,
        )
        self._requests, self._answers = cast(IO[bytes], self._process.stdin), cast(IO[bytes], self._process.stdout)

    def score(self, task: Task) -> Outcome:
        if not self.is_ready:
            if refusal := self._ask(self._job):
                raise refusal
            self.is_ready = True
        return self._ask(task)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._scratch.cleanup()

    def close(self) -> None:
        self.kill()
        for file in (self._requests, self._answers, self._errors):
            with suppress(BrokenPipeError):
                file.close()

    def _ask(self, request: Job | Task) -> Any:  # noqa: ANN401
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            return pickle.load(self._answers)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise _EndedError(self._cause_of_death()) from None

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status == -signal.SIGKILL:
            return "was killed, perhaps for want of memory"
        if status < 0:
            return f"died: {(signal.strsignal(-status) or f'signal {-status}').lower()}"
        self._errors.seek(0)
        said = self._errors.read().decode(errors="backslashreplace").splitlines()
        # A traceback's frames are indented, and the exception follows the last of them.
        last_frame = max((number for number, line in enumerate(said) if line.startswith('  File "')), default=0)
        fault = next((line for line in said[last_frame:] if line[:1].strip()), f"exit status {status}")
        return f"crashed: {fault[:_LONGEST_CAUSE]}" if status else ""


class Crew:
    """A worker for each thread that calls `score` at once."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._lock = Lock()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._is_dismissed = False

    def score(self, task: Task) -> Result:
        """One death may be no fault of the capture's, so it gets a second, fresh worker."""
        mishap = None
        while True:
            worker = self._take(fresh=mishap is not None)
            is_fit = False
            try:
                outcome = worker.score(task)
                is_fit = True
                return Result(task, outcome, mishap)
            except _EndedError as ending:
                if mishap and not worker.is_ready:
                    raise InputError(f"while it loaded the rules and model, a worker {ending}") from None
                if mishap:
                    return Result(task, Failed(f"its worker {ending}"))
                mishap = str(ending) or None
            finally:
                self._release(worker, is_fit)

    def dismiss(self) -> None:
        with self._lock:
            self._is_dismissed = True
            for worker in self._busy:
                worker.kill()
            while self._idle:
                self._idle.pop().close()

    def _take(self, fresh: bool) -> _Worker:
        with self._lock:
            if self._is_dismissed:
                raise InputError("the batch was stopped")
            if fresh and self._idle:
                self._idle.pop().close()
            worker = self._idle.pop() if self._idle and not fresh else _Worker(self._job)
            self._busy.add(worker)
            return worker

    def _release(self, worker: _Worker, is_fit: bool) -> None:
        with self._lock:
            self._busy.remove(worker)
            if is_fit and not self._is_dismissed:
                self._idle.append(worker)
            else:
                worker.close()
