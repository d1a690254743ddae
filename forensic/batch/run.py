"""A whole batch: find the captures, score those without a result that still stands, and write the tables."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from forensic.batch.executors import on_this_machine
from forensic.batch.folder import Folder, open_folder
from forensic.batch.job import Failed, Job, Result, Scored, Task
from forensic.batch.layout import REPORTS, TABLES, is_output, report_name, table_name
from forensic.batch.ledger import Entry
from forensic.batch.recipe import anchored, recipe_of
from forensic.batch.tables import Rows, write_tables
from forensic.batch.walking import Listing, walk
from forensic.drafts import check_writable
from forensic.errors import InputError
from forensic.paths import real_path
from forensic.phrasing import path_text
from forensic.render.formats import SUFFIXES, Format
from forensic.scanning.options import ScanOptions

Progress = Callable[[int, int | None], None]  # captures found so far and no total; then captures done, and of how many
Scoring = Callable[[Job, list[Task]], AbstractContextManager[Iterator[list[Result]]]]

_IN_THE_WAY = "is not as sshids wrote it and will not be overwritten"


@dataclass(frozen=True)
class Totals:
    scored: int  # in this run
    reused: int
    failed: int
    flagged: int  # captures with a flagged node


def run_batch(
    archive: Path,
    out: Path,
    options: ScanOptions,
    *,
    form: Format = Format.JSON,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = lambda done, total: None,
    say: Callable[[str], None] = lambda warning: None,
) -> Totals:
    """Resumes whatever `out` holds. Given a scheduler's address, the captures are scored on that Dask cluster."""
    scoring: Scoring = partial(on_this_machine, workers=workers)
    if scheduler is not None:
        from forensic.batch.cluster import on_cluster

        scoring = partial(on_cluster, address=scheduler, say=say)
    _check_folders(archive, out)
    options = anchored(options)
    job = Job(real_path(archive), options, form, recipe_of(options, form))
    listing = walk(job.archive, partial(is_output, real_path(out)), lambda found: progress(found, None))
    if not (listing.captures or listing.failed):
        example = next((f" ({path_text(path)}: {cause})" for path, cause in listing.skipped.items()), "")
        raise InputError(f"{archive}: no capture in this folder{example}")
    with open_folder(out) as folder:
        return _Batch(job, listing, folder, say).run(scoring, progress)


def _check_folders(archive: Path, out: Path) -> None:
    if not archive.is_dir():
        cause = "is not a folder; for one capture, use sshids-scan" if archive.exists() else "does not exist"
        raise InputError(f"{archive} {cause}")
    for folder in (out, out / REPORTS):
        if os.path.lexists(folder) and not folder.is_dir():
            raise InputError(f"{folder} is in the way, and is not a folder; choose another --out")
    check_writable(out)


class _Batch:
    def __init__(self, job: Job, listing: Listing, folder: Folder, say: Callable[[str], None]) -> None:
        self._job, self._listing, self._ledger, self._folder, self._say = job, listing, folder.ledger, folder, say
        self._failed = dict(listing.failed)
        self._blocked: set[str] = set()  # names of reports
        self._scored = self._flagged = 0

    def run(self, scoring: Scoring, progress: Progress) -> Totals:
        self._adopt_archive()
        self._refuse_tables([name for name in map(table_name, TABLES) if self._folder.is_foreign(name)])
        if tasks := list(self._due()):
            done = 0
            progress(done, len(tasks))
            with scoring(self._job, tasks) as groups:
                for results in groups:
                    self._save(results)
                    done += len(results)
                    progress(done, len(tasks))
        good = {task.path for task in self._listing.captures}.difference(self._failed)
        write_tables(self._rows(good), lambda table: self._folder.draft(table_name(table)))
        self._refuse_tables(self._folder.publish())
        for path in self._ledger.paths() - good:
            self._ledger.forget(path)
        self._folder.keep_only({*map(table_name, TABLES), *map(self._report_name, good)})
        return Totals(self._scored, len(good) - self._scored, len(self._failed), self._flagged)

    def _adopt_archive(self) -> None:
        """An archive may have moved. But with another one named by mistake, every result would be thrown away."""
        earlier, scored = self._ledger.archive, self._ledger.paths()
        is_unrelated = scored.isdisjoint(task.path for task in self._listing.captures)
        if earlier and scored and earlier != self._job.archive and (earlier.exists() or is_unrelated):
            raise InputError(f"{self._folder.path} holds the results for {earlier}; choose another --out")
        self._ledger.archive = self._job.archive

    def _refuse_tables(self, foreign: list[str]) -> None:
        if foreign:
            raise InputError(f"{self._folder.path / foreign[0]} {_IN_THE_WAY}; move it, or choose another --out")

    def _report_name(self, path: Path) -> str:
        return report_name(path, SUFFIXES[self._job.form])

    def _due(self) -> Iterator[Task]:
        """A failure is never final, since its cause may have passed."""
        for task in self._listing.captures:
            entry = self._ledger.entry(task.path)
            if not (
                entry
                and entry.recipe == self._job.recipe
                and self._folder.holds(self._report_name(task.path), entry.report_sha256)
            ):
                yield task
            elif entry.stamp != task.stamp:
                yield replace(task, scored_sha256=entry.sha256)

    def _save(self, results: list[Result]) -> None:
        for result in results:
            task, outcome = result.task, result.outcome
            if result.mishap:
                self._say(f"{path_text(task.path)}: its worker {result.mishap}; another took it over.")
            if isinstance(outcome, Failed):
                self._failed[task.path] = outcome.cause
            elif isinstance(outcome, Scored):
                self._folder.draft(self._report_name(task.path)).write_bytes(outcome.report)
                entry = Entry(task.stamp, outcome.sha256, self._job.recipe, hashlib.sha256(outcome.report).hexdigest())
                self._ledger.record(task.path, entry, outcome.rows)
                self._scored += 1
            else:
                self._ledger.restamp(task.path, task.stamp)
        for name in self._folder.publish():
            self._blocked.add(name)
            self._say(f"{self._folder.path / name} {_IN_THE_WAY}; move it to get a new report.")

    def _rows(self, good: set[Path]) -> Iterator[tuple[str, Rows]]:
        for path in sorted({*good, *self._failed, *self._listing.skipped}):
            if path in self._listing.skipped:
                yield path_text(path), {"skipped": [{"cause": self._listing.skipped[path]}]}
            elif path in self._failed:
                yield path_text(path), {"captures": [{"status": "failed", "cause": self._failed[path]}]}
            elif entry := self._ledger.entry(path):
                rows, report = json.loads(self._ledger.rows(path)), self._report_name(path)
                capture = rows["captures"][0]
                capture |= {
                    "status": "ok",
                    "sha256": entry.sha256,
                    "report": None if report in self._blocked else report,
                }
                self._flagged += capture["flagged_nodes"] > 0
                yield path_text(path), rows
