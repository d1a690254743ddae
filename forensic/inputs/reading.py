"""Choose the way in that fits the input."""

import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from forensic.capture.reading import read_captures
from forensic.capture.trace import Trace
from forensic.errors import InputError
from forensic.inputs.sources import Content, Source, find_sources
from forensic.protocols.registry import PARSERS
from forensic.tables.case import Case

Progress = Callable[[int, int | None], None]  # bytes read, and how many there are if that is known

_MOST_NAMED = 5


def read_case(
    paths: Sequence[Path],
    *,
    use_zeek: bool = False,
    zeek_scripts: Sequence[Path] = (),
    hashing: bool = False,
    progress: Progress = lambda done, total: None,
    sources: list[Source] | None = None,
) -> Case:
    """All the inputs as one case. Rotated captures are read in order of time, whatever their names.

    `sources` are those of these paths, if they have been found already.
    """
    if saved := _read_saved(paths):
        return saved
    sources = sources or find_sources(paths, hashing=hashing)
    captures = captures_among(sources)
    logs = [source for source in sources if source.content is Content.LOG]
    if captures and (named := [log for log in logs if log.path in paths]):
        raise InputError(f"{captures[0].name} is a capture and {named[0].name} is a log; scan one kind at a time")
    if not captures:
        case = _read_logs(logs)
    elif use_zeek:
        case = _run_zeek(captures, zeek_scripts)
    else:
        case = parse_captures(captures, progress, [parser() for parser in PARSERS])
    unread = [s for s in sources if s.content is Content.OTHER or (captures and s.content is Content.LOG)]
    files = tuple(
        replace(file, path=source.name, sha256=source.sha256() if hashing else None)
        for file, source in zip(case.health.files, captures or logs, strict=True)
    )
    return replace(case, health=replace(case.health, files=files, notes=(*case.health.notes, *_unread_notes(unread))))


def captures_among(sources: list[Source]) -> list[Source]:
    return sorted((s for s in sources if s.content is Content.CAPTURE), key=lambda source: source.start or 0)


def _read_saved(paths: Sequence[Path]) -> Case | None:
    folders = [path for path in paths if path.is_dir()]
    if not folders:
        return None
    from forensic.tables.storage import is_case, load_case

    cases = [folder for folder in folders if is_case(folder)]
    if cases and len(paths) > 1:
        raise InputError(f"{cases[0]} is a saved case, which is scanned on its own")
    return load_case(cases[0]) if cases else None


def parse_captures(
    captures: list[Source], progress: Progress, parsers: list[object], trace: Trace | None = None
) -> Case:
    sizes = [source.size for source in captures if source.size is not None]
    total = sum(sizes) if len(sizes) == len(captures) else None
    done, current = 0, captures[0]

    def streams() -> Iterator[tuple[str, BinaryIO]]:
        nonlocal done, current
        for current in captures:
            with current.open() as stream:
                yield current.name, stream
            done += current.size or 0

    try:
        return read_captures(
            streams(), parsers, lambda: progress(done + current.bytes_read, total), live=total is None, trace=trace
        )
    except OSError as failure:
        raise InputError(f"{current.name}: {failure.strerror or failure}") from failure


def _read_logs(logs: list[Source]) -> Case:
    from forensic.zeek.logs import read_logs

    with _as_files(logs) as files:
        return read_logs(files)


def _run_zeek(captures: list[Source], scripts: Sequence[Path]) -> Case:
    from forensic.zeek.runner import run_zeek

    with _as_files(captures) as files:
        return run_zeek(files, scripts)


@contextmanager
def _as_files(sources: list[Source]) -> Iterator[list[Path]]:
    """Zeek and the log reader need files, so a pipe is first written to one."""
    if all(source.size is not None for source in sources):
        yield [source.path for source in sources]
        return
    with tempfile.TemporaryDirectory(prefix="sshids-") as folder:
        files = [Path(folder, f"pipe-{n}") if source.size is None else source.path for n, source in enumerate(sources)]
        for source, file in zip(sources, files, strict=True):
            if source.size is None:
                with source.open() as stream, file.open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        yield files


def _unread_notes(unread: list[Source]) -> list[str]:
    notes = [f"Not read: {source.name}: {source.refusal or 'a log among captures'}." for source in unread[:_MOST_NAMED]]
    return [*notes, f"Not read: {len(unread) - _MOST_NAMED:,} more files."] if len(unread) > _MOST_NAMED else notes
