"""Score one capture after another, in a worker's process."""

import os
import tempfile
from dataclasses import replace
from pathlib import Path

import polars as pl

from forensic.batch.job import Failed, Job, Outcome, Scored, Task, Unchanged
from forensic.batch.recipe import recipe_of
from forensic.batch.rows import rows_of
from forensic.errors import InputError, cause_of
from forensic.inputs import read_case
from forensic.inputs.sources import STANDARD_INPUT
from forensic.phrasing import path_text
from forensic.render.formats import extras_for, render
from forensic.scanning.detectors import Detectors
from forensic.scanning.reading import read_for_scan
from forensic.tables.manifest import digest

_MOST_CAPTURES = 1000
_MOST_LABELS = 200_000


class Scorer:
    def __init__(self, job: Job) -> None:
        """Whatever would fail on every capture fails here."""
        self._job = job
        self._captures = 0
        try:
            os.chdir(job.archive)  # so that reports name captures by their place in the archive
            recipe = recipe_of(job.options, job.form)
            self._detectors = Detectors(job.options)
        except OSError as failure:
            raise InputError(f"a worker cannot read {failure.filename}: {cause_of(failure)}") from failure
        if recipe != job.recipe:
            raise InputError("a worker has another sshids, rules, indicators or model than this run began with")
        if job.options.use_zeek:
            _try_zeek(job)

    @property
    def is_worn(self) -> bool:
        """Polars keeps every address and label that it has seen, so memory stays flat only if a new process follows."""
        labels = len(pl.Categories().to_series()) if self._captures else 0
        return self._captures >= _MOST_CAPTURES or labels > _MOST_LABELS

    def score(self, task: Task) -> Outcome:
        self._captures += 1
        options, form = self._job.options, self._job.form
        path = task.path.absolute() if task.path == STANDARD_INPUT else task.path
        try:
            # Taken first: if the file changes from here on, the next run sees that.
            sha256 = digest(path)
            if sha256 == task.scored_sha256:
                return Unchanged()
            case = read_for_scan([path], options, lambda: self._detectors.wants_files)
            if not case.health.packets:
                return Failed(" ".join(["no packet could be read.", *case.health.notes]).rstrip("."))
            health = replace(case.health, files=(replace(case.health.files[0], sha256=sha256),))
            report = self._detectors.report_on(replace(case, health=health), extras_for(form))
        except InputError as failure:
            return Failed(str(failure).removeprefix(f"{path_text(path)}: "))
        except OSError as failure:
            return Failed(cause_of(failure))
        return Scored(sha256, render(report, form, zone=options.zone), rows_of(report))


def _try_zeek(job: Job) -> None:
    import dpkt

    with tempfile.TemporaryDirectory() as folder:
        empty = Path(folder, "empty.pcap")
        with empty.open("wb") as file:
            dpkt.pcap.Writer(file)
        read_case([empty], use_zeek=True, zeek_scripts=job.options.zeek_scripts)
