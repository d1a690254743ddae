"""Find an archive's captures, by their content."""

import os
import re
import stat
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from forensic.batch.job import Task
from forensic.errors import InputError, cause_of
from forensic.inputs.sources import Content, examine
from forensic.phrasing import path_text

# Rotation adds a number or a time after the suffix, and compression another suffix.
_CAPTURE_NAME = re.compile(
    r"[^.].*\.(pcap|pcapng|ntar|cap|snoop|erf)([._-]?\d[\d._-]*)?(\.(gz|bz2|xz|zst|lz4|zip|7z|tar|tgz))*",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Listing:
    """Every file of the archive is in one of these. Paths are within the archive, and map to the cause."""

    captures: list[Task] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)  # may hold traffic, and cannot be read
    skipped: dict[Path, str] = field(default_factory=dict)  # no captures, or ones listed under another name


def walk(archive: Path, is_output: Callable[[Path], bool], progress: Callable[[int], None]) -> Listing:
    """Links are followed, last, so that what has several names is listed once and under its own."""
    listing = Listing()
    first_names: dict[Path, Path] = {}  # by real path
    waiting = deque([(Path(), archive)])
    while waiting:
        name, real = waiting.popleft()
        if is_output(real):
            continue
        if (first := first_names.setdefault(real, name)) != name:
            listing.skipped[name] = f"a link to {path_text(first)}"
        elif real != archive and archive.is_relative_to(real):
            listing.skipped[name] = "a link to a folder above the archive"
        else:
            try:
                for entry in _visit(name, real, listing):
                    if entry.is_symlink():
                        waiting.append((name / entry.name, Path(os.path.realpath(entry))))
                    else:
                        waiting.appendleft((name / entry.name, Path(entry)))
            except OSError as failure:
                if real == archive:
                    raise InputError(f"{archive}: {cause_of(failure)}") from failure
                listing.failed[name] = cause_of(failure)
        progress(len(listing.captures))
    listing.captures.sort(key=lambda task: task.path)
    return listing


def _visit(name: Path, real: Path, listing: Listing) -> Iterator[os.DirEntry[str]]:
    """Lists a file, or gives what is in a folder."""
    # Content decides what is scored. A name only decides whether a file that is no capture was meant to be one.
    unusable = listing.failed if _CAPTURE_NAME.fullmatch(name.name) else listing.skipped
    if real.is_symlink() or not real.exists():
        unusable[name] = "a link that leads nowhere"
        return
    status = real.stat()
    if stat.S_ISDIR(status.st_mode):
        yield from sorted(os.scandir(real), key=lambda entry: entry.name)
    elif not stat.S_ISREG(status.st_mode):
        unusable[name] = "not a regular file"
    else:
        real.open("rb").close()  # what cannot be opened may be a capture, whatever its name
        source = examine(real)
        if source.content is Content.CAPTURE:
            listing.captures.append(Task(name, f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"))
        else:
            unusable[name] = source.refusal or "a log, not a capture; give its folder to sshids-scan"
