"""Share a scan's analysis between two cores."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from forensic.tables.case import Case

_FEWEST_ROWS = 50_000  # below which there is nothing to gain
# Above this, two jobs at once would raise the peak of memory; but reading logs has raised it further already.
_MOST_ROWS_FROM_PACKETS = 2_000_000


def do_ahead(jobs: Iterable[Callable[[], object]], case: Case) -> None:
    """Jobs that remember their results, the longest first. Where two cores would not pay, they are left undone."""
    rows = sum(table.height for table in case.tables.values())
    if rows < _FEWEST_ROWS or (rows > _MOST_ROWS_FROM_PACKETS and any(file.frames for file in case.health.files)):
        return
    with ThreadPoolExecutor(2) as workers:
        for _ in workers.map(lambda job: job(), jobs):
            pass
