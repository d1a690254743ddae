"""Where the captures are scored, and the results as they come."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from queue import Empty, SimpleQueue

from forensic.batch.crew import Crew
from forensic.batch.job import Job, Result, Task

Finished = Iterator[list[tuple[Task, Future[Result]]]]


@contextmanager
def on_this_machine(job: Job, tasks: list[Task], workers: int | None) -> Iterator[Iterator[list[Result]]]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(workers or cores, len(tasks))
    crew = Crew(replace(job, threads=max(1, cores // len(tasks))))
    with ThreadPoolExecutor(workers) as executor:
        try:
            groups = as_finished(executor, crew.score, tasks, ahead=4 * workers)
            yield ([future.result() for _, future in group] for group in groups)
        finally:
            crew.dismiss()


def as_finished(executor: Executor, score: Callable[[Task], Result], tasks: Iterable[Task], ahead: int) -> Finished:
    """All that have finished since the last look, to be saved together. `ahead` bounds how many can pile up."""
    finished: SimpleQueue[Future[Result]] = SimpleQueue()
    running: dict[Future[Result], Task] = {}
    waiting = iter(tasks)
    while True:
        for task in islice(waiting, ahead - len(running)):
            future = executor.submit(score, task)
            running[future] = task
            future.add_done_callback(finished.put)
        if not running:
            return
        futures = []
        with suppress(Empty):
            # Once Polars is loaded, Ctrl-C does not end a wait that has no time limit.
            futures.append(finished.get(timeout=1))
        futures += [finished.get() for _ in range(finished.qsize())]
        yield [(running.pop(future), future) for future in futures]
