"""Each file's rows for each log, and an account of what was left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from forensic.phrasing import some
from forensic.tables.schemas import TABLES
from forensic.zeek.files import read_files
from forensic.zeek.names import ARGUS, NO_LOG, Log

_MOST_NAMED = 12


def usable_parts(paths: Sequence[Path], *, note_unused: bool) -> tuple[dict[Log, list[pl.DataFrame]], list[str]]:
    parts: dict[Log, list[pl.DataFrame]] = defaultdict(list)
    seen: dict[Log, dict[object, list[pl.DataFrame]]] = defaultdict(dict)
    bad_lines: Counter[str] = Counter()
    bad_values: Counter[str] = Counter()
    bad_columns: set[str] = set()
    notes, unused, copies = [], set(), []
    for file in read_files(paths):
        name = file.path.name
        bad_lines[name] += file.long_lines
        if file.problem:
            notes.append(f"{name} {file.problem}.")
        for log in list(file.sheets):
            sheet = file.sheets.pop(log)
            rows = sheet.finished()
            bad_lines[name] += sheet.bad_lines
            bad_values[name] += sheet.bad_values
            bad_columns |= sheet.bad_columns
            if not log.is_used:
                unused.add(log.name)
            elif missing := [column for column in _required(log) if column not in rows]:
                notes.append(f"The {log.name} rows of {name} were not used, as they lack {missing[0]}.")
            elif not log.interim and rows.height and _came_before(rows, seen[log]):
                copies.append(name)
            else:
                parts[log].append(rows)
    if len(notes) > _MOST_NAMED:
        notes[_MOST_NAMED:] = [f"More files that could not be read in full: {len(notes) - _MOST_NAMED:,}."]
    for what, counts in (("Unreadable lines left out", +bad_lines), ("Unreadable values left empty", +bad_values)):
        if counts:
            notes.append(f"{what}: {counts.total():,}, in {named(counts)}.")
    if bad_columns:
        notes[-1] += f" What could not be read stood under {named(sorted(bad_columns))}."
    unused.discard(NO_LOG.name)
    if unused and note_unused:
        notes.append(f"Logs that sshids does not use ({len(unused):,}): {named(sorted(unused))}.")
    if copies:
        notes.append(f"Left out as copies of another file's rows: {named(dict.fromkeys(copies))}.")
    return parts, notes


def named(names: Iterable[str]) -> str:
    return some(list(names), _MOST_NAMED)


def _required(log: Log) -> list[str]:
    if log.name == ARGUS:
        return ["starttime", "srcaddr", "dstaddr", "proto"]
    if log.name == "routing":
        return ["ts", "protocol"]
    between_hosts = "id.orig_h" in TABLES[log.name].by_name and log.name not in ("x509", "files")
    return ["ts", "id.orig_h", "id.resp_h"] if between_hosts else ["ts"]


def _came_before(rows: pl.DataFrame, seen: dict[object, list[pl.DataFrame]]) -> bool:
    """The same log may come twice, say compressed and not. One that is new is added to those seen."""
    times = rows["ts" if "ts" in rows else "starttime"].to_physical()
    alike = seen.setdefault((rows.height, times[0], times[-1]), [])
    if any(_exact_columns(rows).equals(_exact_columns(earlier)) for earlier in alike):
        return True
    alike.append(rows)
    return False


def _exact_columns(rows: pl.DataFrame) -> pl.DataFrame:
    """Those that every layout of a log gives alike: JSON has more decimals, and leaves out what is never set."""
    exact = rows.drop(pl.selectors.by_dtype(pl.Float64, pl.List(pl.Float64)) | pl.selectors.datetime())
    return exact.select(sorted(column.name for column in exact if column.count()))
