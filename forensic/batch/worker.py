"""A worker's process: it reads a job and then tasks from standard input, and answers each on standard output.

Any fault that is not the input's ends the process, and its supervisor records that against the capture.
"""

import gc
import os
import pickle
import shutil
import signal
import sys
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, BinaryIO

from forensic.errors import InputError

_IDLE_SECONDS = 60  # a cluster's workers outlive a batch that is killed


def main(scratch: str) -> None:
    # The pipes are moved aside, so that nothing else reads or prints into them.
    pipe, answers = os.fdopen(os.dup(sys.stdin.fileno()), "rb"), os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    requests: SimpleQueue[Any] = SimpleQueue()
    Thread(target=_listen, args=(pipe, requests, scratch), daemon=True).start()
    with suppress(Empty, BrokenPipeError):
        _serve(requests, answers)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


def _listen(pipe: BinaryIO, requests: SimpleQueue[Any], scratch: str) -> None:
    """The pipe closes however the supervisor ends. Then this process goes too, and any Zeek that it started."""
    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            requests.put(pickle.load(pipe))
    shutil.rmtree(scratch, ignore_errors=True)
    os.killpg(os.getpid(), signal.SIGKILL)


def _serve(requests: SimpleQueue[Any], answers: BinaryIO) -> None:
    def answer(message: object) -> None:
        pickle.dump(message, answers)
        answers.flush()

    gc.disable()
    from forensic.batch.scoring import Scorer

    try:
        scorer = Scorer(requests.get())
    except InputError as failure:
        answer(failure)
        return
    # What is loaded by now stays, and need not be searched for garbage after each capture.
    gc.freeze()
    gc.enable()
    answer(None)
    while not scorer.is_worn:
        answer(scorer.score(requests.get(timeout=_IDLE_SECONDS)))


if __name__ == "__main__":
    main(sys.argv[1])
