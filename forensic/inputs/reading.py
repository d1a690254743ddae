"""Choose the way in that fits the input."""

import errno
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from forensic.capture.reading import read_captures
from forensic.capture.trace import Trace
from forensic.errors import InputError, cause_of
from forensic.inputs.sources import Content, Source, captures_among, find_sources
from forensic.protocols.registry import PARSERS
from forensic.tables.case import Case

Progress = Callable[[int, int | None], None]  # bytes read, and how many there are if that is known

_MOST_NAMED = 5
_OF_WRITING = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)
_FEW_LOGS = 16 << 10  # bytes; about what Zeek writes for a handful of packets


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
    # Logs beside a capture were usually made from it. Logs that outweigh it were not.
    if captures and sum(log.size or 0 for log in logs) > max(_FEW_LOGS, sum(each.size or 0 for each in captures)):
        raise InputError(
            f"there are both logs and captures, such as {logs[0].name} and {captures[0].name}; name one kind"
        )
    if zeek_scripts and not captures:
        raise InputError(f"{logs[0].name} is a log, and a Zeek script needs a capture to run on")
    with _digests(captures or logs, hashing) as digests:
        if not captures:
            case = _read_logs(logs)
        elif use_zeek:
            case = _run_zeek(captures, zeek_scripts)
        else:
            case = parse_captures(captures, progress, [parser() for parser in PARSERS])
        files = tuple(
            replace(file, path=source.name, sha256=digest())
            for file, source, digest in zip(case.health.files, captures or logs, digests, strict=True)
        )
    unread = [s for s in sources if s.content is Content.OTHER or (captures and s.content is Content.LOG)]
    return replace(case, health=replace(case.health, files=files, notes=(*case.health.notes, *_unread_notes(unread))))


@contextmanager
def _digests(sources: list[Source], hashing: bool) -> Iterator[list[Callable[[], str | None]]]:
    """A function that gives each one's. Files are hashed on another core while they are read."""
    if not hashing:
        yield [lambda: None] * len(sources)
        return
    from concurrent.futures import ThreadPoolExecutor

    hasher = ThreadPoolExecutor(1)
    try:
        yield [source.sha256 if source.size is None else hasher.submit(source.sha256).result for source in sources]
    finally:
        hasher.shutdown(wait=False, cancel_futures=True)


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
        if failure.errno in _OF_WRITING:  # a parser that saves files
            raise
        raise InputError(f"{current.name}: {cause_of(failure)}") from failure


def _read_logs(logs: list[Source]) -> Case:
    from forensic.zeek.logs import read_logs

    return _read_as_files(logs, read_logs)


def _run_zeek(captures: list[Source], scripts: Sequence[Path]) -> Case:
    from forensic.zeek.runner import run_zeek

    return _read_as_files(captures, lambda files: run_zeek(files, scripts))


def _read_as_files(sources: list[Source], read: Callable[[list[Path]], Case]) -> Case:
    """Zeek and the log reader need files, so a pipe is first written to one, whose name must not show."""
    from forensic.inputs.rereading import rereadable

    pipes = [source for source in sources if source.size is None]

    def renamed(text: str) -> str:
        for pipe in pipes:
            text = text.replace(str(pipe.path), pipe.name).replace(pipe.path.name, pipe.name)
        return text

    with rereadable(sources):
        try:
            case = read([source.path for source in sources])
        except InputError as failure:
            raise InputError(renamed(str(failure))) from failure
    return replace(case, health=replace(case.health, notes=tuple(map(renamed, case.health.notes))))


def _unread_notes(unread: list[Source]) -> list[str]:
    notes = [f"Not read: {source.name}: {source.refusal or 'a log among captures'}." for source in unread[:_MOST_NAMED]]
    return [*notes, f"Not read: {len(unread) - _MOST_NAMED:,} more files."] if len(unread) > _MOST_NAMED else notes
