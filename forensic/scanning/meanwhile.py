"""Work that a second core can do while the rules run."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

from forensic.tables.case import Case

Result = TypeVar("Result")

# Rows. Below this there is nothing to gain; above it Polars keeps the cores busy itself, and memory is the limit.
_WORTH_A_THREAD = range(50_000, 2_000_000)


class Meanwhile:
    def __init__(self, case: Case) -> None:
        rows = sum(table.height for table in case.tables.values())
        self._background = ThreadPoolExecutor(1) if rows in _WORTH_A_THREAD else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._background:
            self._background.shutdown(cancel_futures=True)

    def start(self, job: Callable[[], Result]) -> Callable[[], Result]:
        """Gives a function to call for the result. It does the job itself if the other thread has not begun it."""
        if not self._background:
            return job
        future = self._background.submit(job)
        return lambda: job() if future.cancel() else future.result()
