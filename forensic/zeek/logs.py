"""Zeek and Argus logs as a case."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

import polars as pl

from forensic.errors import InputError
from forensic.tables.case import Case, Health, InputFile
from forensic.zeek import argus
from forensic.zeek.completion import completed
from forensic.zeek.names import ARGUS, Log
from forensic.zeek.parts import named, usable_parts

_LONGEST_CONNECTION = 10 * 365 * 86400  # seconds; a longer duration is damage
_SAME_ROW = ("uid", "id.orig_h", "id.orig_p", "trans_depth")


def read_logs(paths: Sequence[Path]) -> Case:
    """The files as one case. Each is told by its content, and may be compressed."""
    tables, notes = read_tables(paths)
    if not tables or (notes and all(rows.is_empty() for rows in tables.values())):
        why = " ".join(notes) or "No row was found."
        raise InputError(f"{named(map(str, paths))}: no log that sshids uses could be read. {why}")
    start, end = time_span(tables)
    conn = tables.get("conn", pl.DataFrame())
    packets = sum(int(conn[side].sum()) for side in ("orig_pkts", "resp_pkts") if side in conn)
    return Case(tables, Health(tuple(InputFile(str(path)) for path in paths), packets, start, end, tuple(notes)))


def read_tables(paths: Sequence[Path], *, note_unused: bool = True) -> tuple[dict[str, pl.DataFrame], list[str]]:
    """The tables, and a note on each thing that is not in them."""
    parts, notes = usable_parts(paths, note_unused=note_unused)
    if Log(ARGUS) in parts:
        flows, remarks = argus.connections(_stacked(parts.pop(Log(ARGUS))))
        notes += remarks
        if flows is not None:
            parts[Log("conn")].append(flows)
    for log in [log for log in parts if log.interim]:
        final = parts[Log(log.name)]
        final.append(_still_open(_stacked(parts.pop(log)), final))
    return completed({log.name: _in_order(parts.pop(log)) for log in list(parts)}), notes


def time_span(tables: dict[str, pl.DataFrame]) -> tuple[datetime | None, datetime | None]:
    times = [rows["ts"][at] for rows in tables.values() if rows.height for at in (0, -1)]
    if "duration" in (conn := tables.get("conn", pl.DataFrame())):
        lasted = pl.when(pl.col("duration").is_between(0, _LONGEST_CONNECTION)).then(pl.col("duration") * 1e6)
        end = (pl.col("ts").dt.epoch("us") + lasted.round().cast(pl.Int64)).max()
        times += conn.select(end.cast(conn["ts"].dtype)).to_series().drop_nulls().to_list()
    return min(times, default=None), max(times, default=None)


def _still_open(interim: pl.DataFrame, final: list[pl.DataFrame]) -> pl.DataFrame:
    """The latest report of each connection that no final log holds."""
    key = [name for name in _SAME_ROW if all(name in rows for rows in (interim, *final))]
    if "duration" in interim:
        interim = interim.sort("duration", maintain_order=True)
    latest = interim.unique(key, keep="last", maintain_order=True)
    if not final:
        return latest
    return latest.join(pl.concat(rows.select(key) for rows in final), on=key, how="anti", maintain_order="left")


def _in_order(parts: list[pl.DataFrame]) -> pl.DataFrame:
    """Takes the parts out of their list, so that each column's memory is freed as soon as it has been copied."""
    columns = {column.name: column for column in _stacked(parts)}
    parts.clear()
    times = columns["ts"]
    order = None if times.is_sorted() else times.to_frame().select(pl.arg_sort_by("ts", maintain_order=True))[:, 0]
    for name in columns:
        # Picking rows from many chunks takes three times as long as joining the chunks first.
        columns[name] = columns[name].rechunk() if order is None else columns[name].rechunk().gather(order)
    return pl.DataFrame(columns)


def _stacked(parts: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parts, how="diagonal")
