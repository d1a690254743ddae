"""What passes between a batch and its workers."""

from dataclasses import dataclass
from pathlib import Path

from forensic.render.formats import Format
from forensic.scanning.options import ScanOptions


@dataclass(frozen=True)
class Job:
    archive: Path  # absolute, like the files that the options name
    options: ScanOptions
    form: Format  # of the reports
    recipe: str  # a digest of everything but the capture that decides a result
    threads: int = 1  # for each worker


@dataclass(frozen=True)
class Task:
    path: Path  # within the archive
    stamp: str  # its size and times; while they stand, so does its content
    scored_sha256: str | None = None  # content for which a result is at hand


@dataclass(frozen=True)
class Scored:
    sha256: str
    report: bytes
    rows: str  # for each table, as JSON


@dataclass(frozen=True)
class Unchanged:
    """The file was touched or moved, but holds what was scored before."""


@dataclass(frozen=True)
class Failed:
    cause: str


Outcome = Scored | Unchanged | Failed


@dataclass(frozen=True)
class Result:
    task: Task
    outcome: Outcome
    mishap: str | None = None  # how a worker died on this capture, if another then got through it
