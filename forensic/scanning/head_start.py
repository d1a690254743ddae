"""Begin on a large capture while the command line is still being parsed, which takes a tenth of such a scan."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, Future
from pathlib import Path
from threading import Thread

from forensic.inputs import Progress
from forensic.inputs.reading import read_case
from forensic.inputs.sources import Content, examine
from forensic.tables.case import Case

_begun: dict[Path, "_Reading"] = {}


def begin(path: Path) -> None:
    """Guess that this file is the scan's one input, to be read in the plain way."""
    if examine(path).content is Content.CAPTURE:
        _begun[path] = _Reading(path)


def claim(inputs: Sequence[Path], progress: Progress, *, is_plain: bool) -> Case | None:
    """The case, if the guess was right. A wrong one is abandoned."""
    if not _begun:
        return None
    path, reading = _begun.popitem()
    if is_plain and list(inputs) == [path]:
        reading.progress = progress
        return reading.case.result()
    reading.progress = _abandon
    return None


def _abandon(done: int, total: int | None) -> None:
    raise CancelledError


class _Reading:
    def __init__(self, path: Path) -> None:
        self.progress: Progress = lambda done, total: None
        self.case: Future[Case] = Future()
        Thread(target=self._read, args=(path,), daemon=True).start()

    def _read(self, path: Path) -> None:
        try:
            self.case.set_result(read_case([path], progress=lambda done, total: self.progress(done, total)))
        except BaseException as failure:  # noqa: BLE001  (raised again by `claim`)
            self.case.set_exception(failure)
