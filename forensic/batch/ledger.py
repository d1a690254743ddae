"""What a batch has done so far. SQLite keeps it whole through a kill, and its lock keeps a second run out."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from forensic.batch.layout import STATE, VERSION
from forensic.errors import InputError

_SCHEMA = (
    "CREATE TABLE archive (path BLOB NOT NULL)",
    "CREATE TABLE results (path BLOB PRIMARY KEY, stamp TEXT, sha256 TEXT, recipe TEXT, report_sha256 TEXT, rows TEXT)",
    "CREATE TABLE written (name TEXT, sha256 TEXT, PRIMARY KEY (name, sha256))",
    f"PRAGMA user_version = {VERSION}",
)
_PATIENCE_SECONDS = 1  # for the lock


class Entry(NamedTuple):
    """A capture that was scored."""

    stamp: str
    sha256: str
    recipe: str
    report_sha256: str


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._run = database.execute
        self.commit = database.commit

    @property
    def archive(self) -> Path | None:
        return next((_path(row[0]) for row in self._run("SELECT path FROM archive")), None)

    @archive.setter
    def archive(self, path: Path) -> None:
        self._run("REPLACE INTO archive (rowid, path) VALUES (1, ?)", [os.fsencode(path)])

    def paths(self) -> set[Path]:
        return {_path(row[0]) for row in self._run("SELECT path FROM results")}

    def entry(self, path: Path) -> Entry | None:
        found = self._run(
            "SELECT stamp, sha256, recipe, report_sha256 FROM results WHERE path = ?", [os.fsencode(path)]
        )
        return next(map(Entry._make, found), None)

    def rows(self, path: Path) -> str:
        return self._run("SELECT rows FROM results WHERE path = ?", [os.fsencode(path)]).fetchone()[0]

    def record(self, path: Path, entry: Entry, rows: str) -> None:
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", [os.fsencode(path), *entry, rows])

    def restamp(self, path: Path, stamp: str) -> None:
        self._run("UPDATE results SET stamp = ? WHERE path = ?", [stamp, os.fsencode(path)])

    def forget(self, path: Path) -> None:
        self._run("DELETE FROM results WHERE path = ?", [os.fsencode(path)])

    def claim(self, name: str, sha256: str) -> None:
        """Commit this before the file is put in place, so that no kill leaves a file of ours looking foreign."""
        self._run("REPLACE INTO written VALUES (?, ?)", [name, sha256])

    def has_claimed(self, name: str, sha256: str) -> bool:
        return bool(self._run("SELECT 1 FROM written WHERE name = ? AND sha256 = ?", [name, sha256]).fetchone())

    def claimed_names(self) -> set[str]:
        return {row[0] for row in self._run("SELECT name FROM written")}

    def disclaim(self, name: str) -> None:
        self._run("DELETE FROM written WHERE name = ?", [name])


@contextmanager
def open_ledger(out: Path) -> Iterator[Ledger]:
    file = out / STATE / "ledger.sqlite"
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(file, timeout=_PATIENCE_SECONDS)) as database:
            database.execute("BEGIN EXCLUSIVE")
            database.execute("PRAGMA locking_mode = EXCLUSIVE")  # held until the connection closes
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > VERSION:
                raise InputError(f"{out} was written by a newer sshids (batch format {version}); upgrade to resume it")
            for statement in () if version else _SCHEMA:
                database.execute(statement)
            database.commit()
            yield Ledger(database)
    except sqlite3.DatabaseError as failure:
        if getattr(failure, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise InputError(f"another batch is writing to {out}") from failure
        raise InputError(f"{file}: {failure}") from failure


def _path(stored: bytes) -> Path:
    return Path(os.fsdecode(stored))
