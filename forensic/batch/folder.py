"""The output folder. Files appear whole, and only those that are as a batch wrote them are replaced or removed."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from forensic.batch.layout import REPORTS, STATE, is_output
from forensic.batch.ledger import Ledger, open_ledger
from forensic.drafts import drafts_for, publish
from forensic.errors import blaming
from forensic.tables.manifest import digest


class Folder:
    def __init__(self, path: Path, ledger: Ledger, drafts: Path) -> None:
        self.path = path
        self.ledger = ledger
        self._drafts = drafts
        self._drafted: list[str] = []
        (drafts / REPORTS).mkdir()

    def holds(self, name: str, sha256: str) -> bool:
        return self._digest(name) == sha256

    def is_foreign(self, name: str) -> bool:
        file = self.path / name
        if not os.path.lexists(file):
            return False
        sha256 = self._digest(name)
        # A power cut can leave a new file empty.
        return sha256 is None or not (self.ledger.has_claimed(name, sha256) or file.stat().st_size == 0)

    def draft(self, name: str) -> Path:
        """Where to write what `publish` will put in place."""
        self._drafted.append(name)
        return self._drafts / name

    def publish(self) -> list[str]:
        """Commits the ledger too. Gives the names under which something else was found, and left."""
        names, self._drafted = self._drafted, []
        blocked = [name for name in names if self.is_foreign(name)]
        for name in names:
            self.ledger.claim(name, digest(self._drafts / name))
        self.ledger.commit()
        publish(self._drafts, [name for name in names if name not in blocked], self.path)
        return blocked

    def keep_only(self, names: Collection[str]) -> None:
        for name in self.ledger.claimed_names().difference(names):
            if is_output(self.path, self.path / name) and not self.is_foreign(name):
                (self.path / name).unlink(missing_ok=True)
            self.ledger.disclaim(name)
        self.ledger.commit()

    def _digest(self, name: str) -> str | None:
        file = self.path / name
        return digest(file) if file.is_file() and not file.is_symlink() else None


@contextmanager
def open_folder(path: Path) -> Iterator[Folder]:
    with blaming(path), open_ledger(path) as ledger:
        for left in filter(Path.is_dir, (path / STATE).iterdir()):  # the drafts of a run that was killed
            shutil.rmtree(left, ignore_errors=True)
        with drafts_for(path / STATE) as drafts:
            yield Folder(path, ledger, drafts)
