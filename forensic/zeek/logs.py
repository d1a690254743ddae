"""Zeek and Argus logs as a case."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from forensic.errors import InputError
from forensic.tables.case import Case, Health, InputFile
from forensic.tables.schemas import TABLES
from forensic.zeek import argus
from forensic.zeek.completion import completed
from forensic.zeek.files import LogFile, read_files
from forensic.zeek.names import ARGUS, Log

_MOST_NAMED = 12
_LONGEST_CONNECTION = 10 * 365 * 86400  # seconds; a longer duration is damage
_SAME_ROW = ("uid", "id.orig_h", "id.orig_p", "trans_depth")


def read_logs(paths: Sequence[Path]) -> Case:
    """The files as one case. Each is told by its content, and may be compressed."""
    tables, notes = read_tables(paths)
    if not tables or (notes and all(rows.is_empty() for rows in tables.values())):
        why = " ".join(notes) or "No row was found."
        raise InputError(f"{_named(map(str, paths))}: no log that sshids uses could be read. {why}")
    start, end = time_span(tables)
    conn = tables.get("conn", pl.DataFrame())
    packets = sum(int(conn[side].sum()) for side in ("orig_pkts", "resp_pkts") if side in conn)
    return Case(tables, Health(tuple(InputFile(str(path)) for path in paths), packets, start, end, tuple(notes)))


def read_tables(paths: Sequence[Path], *, note_unused: bool = True) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """The tables, and a note on each thing that is not in them."""
    files = read_files(paths)
    notes = [f"{file.path.name} {file.problem}." for file in files if file.problem]
    notes += _damage_notes(files)
    unused = {piece.log.name for file in files for piece in file.pieces if not (piece.log.is_used or piece.bad_lines)}
    if unused and note_unused:
        notes.append(f"Logs that sshids does not use ({len(unused):,}): {_named(sorted(unused))}.")
    parts = _usable_parts(files, notes)
    if records := parts.pop(Log(ARGUS), None):
        flows, remarks = argus.connections(_stacked(records))
        notes += remarks
        if flows is not None:
            parts[Log("conn")].append(flows)
    logs = {}
    for name in dict.fromkeys(log.name for log in parts):
        final, interim = parts.get(Log(name), []), parts.get(Log(name, interim=True))
        logs[name] = _in_order(_stacked([*final, _still_open(_stacked(interim), final)] if interim else final))
    return completed(logs), notes


def time_span(tables: dict[str, pl.DataFrame]) -> tuple[datetime | None, datetime | None]:
    times = [rows["ts"][at] for rows in tables.values() if rows.height for at in (0, -1)]
    if "duration" in (conn := tables.get("conn", pl.DataFrame())):
        lasted = pl.when(pl.col("duration").is_between(0, _LONGEST_CONNECTION)).then(pl.col("duration") * 1e6)
        end = (pl.col("ts").dt.epoch("us") + lasted.round().cast(pl.Int64)).max()
        latest = pl.lit(datetime.max).dt.epoch("us")  # noqa: DTZ901
        times += conn.select(end.clip(upper_bound=latest).cast(conn["ts"].dtype)).to_series().drop_nulls().to_list()
    return min(times, default=None), max(times, default=None)


def _usable_parts(files: list[LogFile], notes: list[str]) -> dict[Log, list[pl.DataFrame]]:
    parts: dict[Log, list[pl.DataFrame]] = defaultdict(list)
    copies, seen = [], set()
    for file in files:
        by_log = defaultdict(list)
        for piece in file.pieces:
            if piece.log.is_used:
                by_log[piece.log].append(piece.rows)
        for log, pieces in by_log.items():
            rows = _stacked(pieces)
            if missing := [name for name in _required(log) if name not in rows]:
                notes.append(f"The {log.name} rows of {file.path.name} were not used, as they lack {missing[0]}.")
            elif log.interim or rows.is_empty():
                parts[log].append(rows)
            elif (identity := (log, _identity(rows))) in seen:
                copies.append(file.path.name)
            else:
                seen.add(identity)
                parts[log].append(rows)
    if copies:
        notes.append(f"Left out as copies of another file's rows: {_named(dict.fromkeys(copies))}.")
    return parts


def _required(log: Log) -> list[str]:
    if log.name == ARGUS:
        return ["starttime", "srcaddr", "dstaddr", "proto"]
    between_hosts = "id.orig_h" in TABLES[log.name].by_name and log.name not in ("x509", "files")
    return ["ts", "id.orig_h", "id.resp_h"] if between_hosts else ["ts"]


def _identity(rows: pl.DataFrame) -> tuple[object, ...]:
    """Enough to know the same log when it comes twice, say compressed and not."""
    columns = sorted(name for name in rows.columns if not rows[name].is_null().all())
    ends = rows[[0, rows.height // 2, -1]].select(columns).with_columns(pl.col(pl.Float64).round(5))
    return rows.height, repr(ends.rows())


def _still_open(interim: pl.DataFrame, final: list[pl.DataFrame]) -> pl.DataFrame:
    """The latest report of each connection that no final log holds."""
    key = [name for name in _SAME_ROW if all(name in rows for rows in (interim, *final))]
    if "duration" in interim:
        interim = interim.sort("duration", maintain_order=True)
    latest = interim.unique(key, keep="last", maintain_order=True)
    if not final:
        return latest
    return latest.join(pl.concat(rows.select(key) for rows in final), on=key, how="anti", maintain_order="left")


def _in_order(rows: pl.DataFrame) -> pl.DataFrame:
    if rows["ts"].is_sorted():
        return rows
    order = rows.select(pl.arg_sort_by("ts", maintain_order=True)).to_series()
    # Picking rows from hundreds of blocks takes three times as long as joining the blocks first.
    return pl.DataFrame([column.rechunk().gather(order) for column in rows])


def _stacked(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts, how="diagonal")


def _damage_notes(files: list[LogFile]) -> list[str]:
    lines = {file.path: sum(piece.bad_lines for piece in file.pieces) for file in files}
    values = {file.path: sum(piece.bad_values for piece in file.pieces) for file in files}
    return [
        f"{what}: {sum(counts.values()):,}, in {_named(path.name for path, count in counts.items() if count)}."
        for what, counts in (("Unreadable lines left out", lines), ("Unreadable values left empty", values))
        if any(counts.values())
    ]


def _named(names: Iterable[str]) -> str:
    listed = list(names)
    rest = len(listed) - _MOST_NAMED
    return ", ".join(listed[:_MOST_NAMED]) + (f" and {rest:,} more" if rest > 0 else "")
