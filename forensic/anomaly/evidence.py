"""From rows of one table to a finding that points at them."""

from typing import Any

import numpy as np
import polars as pl

from forensic.behaviour.windows.rows import Rows
from forensic.findings import MOST_DOMAINS, MOST_FRAMES, MOST_TARGETS, Finding
from forensic.tables.filter_terms import MOST_VALUES, any_address, either, one_of
from forensic.tables.grouping import Indices, number_pairs
from forensic.tables.times import time_of

_NAMES = {"dns": "query", "http": "host", "ssl": "server_name"}
_LONGEST_SECONDS = 1e9


def finding_on(
    rows: Rows, chosen: Indices, actor: str, peer: str | None, behaviour: str, summary: str, strength: float
) -> Finding:
    """`chosen` is not empty, and `peer` names the column of the targets."""
    places = chosen if rows.places is None else rows.places[chosen]
    chosen = chosen[np.argsort(places)]
    targets = [target for target in _distinct(rows, peer, chosen) if target != actor]
    frames = _frames(rows, chosen)
    return Finding(
        behaviour=behaviour,
        engine="anomaly",
        summary=summary,
        strength=round(strength, 4),
        actor=actor,
        targets=tuple(targets[:MOST_TARGETS]),
        target_count=len(targets),
        start=time_of(rows["ts"][chosen].min()),
        end=time_of(int(_ends(rows, chosen).max())),
        events=len(chosen),
        frames=tuple(frames[:MOST_FRAMES].tolist()),
        filter=_filter(rows, chosen, actor, targets, frames),
        domains=_domains(rows, chosen),
        rows={rows.table: np.sort(places).tolist()},
    )


def _distinct(rows: Rows, column: str | None, chosen: Indices) -> list[Any]:
    if not column or not rows.facts.has(rows.table, column):
        return []
    _, firsts = number_pairs(None, rows[column][chosen].astype(np.int64))
    return [value for value in rows.series(column, chosen[firsts]).to_list() if value is not None]


def _ends(rows: Rows, chosen: Indices) -> Indices:
    starts = rows["ts"][chosen]
    if rows.facts.has(rows.table, "end"):
        return np.maximum(starts, rows["end"][chosen])
    if rows.facts.has(rows.table, "duration"):
        return starts + (np.nan_to_num(rows["duration"][chosen]).clip(0, _LONGEST_SECONDS) * 1e6).astype(np.int64)
    return starts


def _frames(rows: Rows, chosen: Indices) -> Indices:
    if rows.facts.has(rows.table, "frames"):
        return np.unique(rows.series("frames", chosen).explode().drop_nulls().to_numpy())
    for column in ("frame", "first_frame"):
        if rows.facts.has(rows.table, column):
            frames = np.sort(rows[column][chosen])
            return frames[np.diff(frames, prepend=0) > 0]
    return np.empty(0, np.int64)


def _filter(rows: Rows, chosen: Indices, actor: str, targets: list[str], frames: Indices) -> str:
    # Frames are numbered through all the files of a capture, and Wireshark opens one.
    numbered = len(frames) > 0 and len(rows.facts.case.health.files) <= 1
    if rows.table == "arp":
        clauses = [any_address([actor]).replace("ip.addr", "arp.src.proto_ipv4")]
    elif rows.table == "barrage":
        clauses = [any_address([actor])]
    elif rows.facts.has(rows.table, "id.orig_h"):
        few = 0 < len(targets) <= MOST_VALUES
        clauses = [any_address([actor]), any_address(targets) if few else "", _ports(rows, chosen)]
    else:
        return one_of("frame.number", frames[:MOST_FRAMES]) if numbered else any_address([actor])
    if numbered:
        last = rows["last_frame"][chosen].max() if rows.facts.has(rows.table, "last_frame") else frames[-1]
        clauses.append(f"frame.number in {{{frames[0]}..{last}}}")
    return " && ".join(filter(None, clauses))


def _ports(rows: Rows, chosen: Indices) -> str:
    ports = _distinct(rows, "id.resp_p", chosen)
    protocols = sorted(_distinct(rows, "proto", chosen)) or ["tcp", "udp"]
    if not 0 < len(ports) <= MOST_VALUES or not {*protocols} <= {"tcp", "udp"}:
        return ""
    return either([one_of(f"{name}.port", sorted(ports)) for name in protocols])


def _domains(rows: Rows, chosen: Indices) -> tuple[str, ...]:
    """The names, or where they are many, the longest endings that they share."""
    if not (listed := _distinct(rows, _NAMES.get(rows.table), chosen)):
        return ()
    names = pl.Series(listed).str.to_lowercase().str.replace(r"\.?(:\d+)?$", "")
    for labels in (4, 3, 2):
        if len(names) > MOST_DOMAINS:
            names = names.str.split(".").list.tail(labels).list.join(".").unique()
    return tuple(sorted(set(names) - {""})) if len(names) <= MOST_DOMAINS else ()
