"""From findings to every frame behind them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
import polars as pl

from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.behaviour.tabulation import ORIG, ORIG_PORT, PORT, RESP, among, is_one_of, padded
from forensic.findings import Finding
from forensic.inputs.frames import FrameIndex
from forensic.tables.grouping import Indices

_FRAMES = ("frame", "frames", "first_frame", "last_frame", "missing_frame")
_STATIONS = ("node", "station", "relay")
_PARTIES = (*_STATIONS, "sender", "receiver")


@dataclass(frozen=True)
class _Stretch:
    """The frames, in a period, that bear an address from each of these groups."""

    parties: tuple[tuple[str, ...], ...]
    start: datetime
    end: datetime


class EvidenceFrames:
    """A row of evidence brings the whole of its connection. One that sums up a period brings what it sums up."""

    def __init__(self, findings: Sequence[Finding], addresses: tuple[str, ...], facts: Facts) -> None:
        rows = defaultdict(list)
        for finding in findings:
            for table, some in finding.rows.items():
                rows[table].append(some)
        self._tables = {table: _evidence(facts, table, np.unique(np.concatenate(rows[table]))) for table in rows}
        self._sampled = [frame for finding in findings for frame in finding.frames]
        self._facts = facts
        # Where a finding names neither frames nor connections, all that its actor did meanwhile is the evidence.
        self._stretches = {
            _Stretch((addresses if each.actor in (None, *addresses) else (str(each.actor),),), each.start, each.end)
            for each in findings
            if not (each.rows and (each.frames or all(ORIG in self._tables[table] for table in each.rows)))
        }
        self._stretches.update(stretch for rows in self._tables.values() for stretch in _stretches(rows))

    @property
    def watched(self) -> set[str]:
        """The addresses whose sightings are needed."""
        return {address for stretch in self._stretches for party in stretch.parties for address in party}

    def among(self, index: FrameIndex, sightings: pl.DataFrame) -> pl.Series:
        parts = [pl.Series(self._sampled, dtype=pl.Int64)]
        parts += _frames_of(self._stretches, sightings)
        for table, rows in self._tables.items():
            named = _named_frames(rows)
            parts.append(named["frame"])
            if table == "routing" or any(name in rows for name in _STATIONS):
                continue  # what a station did with a packet is not about that packet's connection
            if {"first_frame", "last_frame"} <= {*rows.columns} and not {ORIG, *_PARTIES} & {*rows.columns}:
                # It is about the whole segment.
                parts.append(rows.select(pl.int_ranges("first_frame", pl.col("last_frame") + 1)).to_series().explode())
                continue
            if "domain" in rows and "end" in rows:
                named = pl.concat([named, _named_frames(self._queries_under(rows))])
            connections = [_connections_of(named, index), *_between_endpoints(rows, index.case.tables["conn"])]
            parts.append(index.flows.filter(among("row", pl.concat(connections)))["frame"])
        return pl.concat(parts).drop_nulls()

    def _queries_under(self, domains: pl.DataFrame) -> pl.DataFrame:
        """A row whose domain is no name stands for the names that have no dot."""
        queries = padded(self._facts, "dns", ORIG, "query", "frame").join(
            domains.select(ORIG, "domain").unique(), on=ORIG
        )
        name, domain = pl.col("query").cast(pl.String).str.to_lowercase(), pl.col("domain")
        is_bare = ~name.str.contains(".", literal=True) & ~domain.str.contains(".", literal=True)
        return queries.filter(("." + name).str.ends_with("." + domain) | is_bare)


def with_fragments(frames: pl.Series, index: FrameIndex) -> pl.Series:
    """In order, and with the other fragments of their datagrams, at every depth of tunnel."""
    frames = frames.unique()
    while True:
        datagrams = index.fragments.filter(among("frame", frames))["datagram"]
        mates = index.fragments.filter(among("datagram", datagrams))["frame"]
        more = pl.concat([frames, mates, datagrams]).unique()
        if len(more) == len(frames):
            return frames.sort()
        frames = more


def _evidence(facts: Facts, table: str, rows: Indices) -> pl.DataFrame:
    wanted = (*_FRAMES, *_PARTIES, "ts", "end", ORIG, ORIG_PORT, RESP, PORT, "proto", "domain")
    return facts.frame(table, [n for n in wanted if n in SCHEMAS[table].by_name and facts.has(table, n)])[rows]


def _stretches(rows: pl.DataFrame) -> Iterator[_Stretch]:
    parties = [name for name in _PARTIES if name in rows]
    if parties and "end" in rows:
        for start, end, *addresses in rows.select("ts", "end", *parties).drop_nulls(["ts", "end"]).unique().rows():
            if any(addresses):
                yield _Stretch(tuple((address,) for address in addresses if address), start, end)


def _frames_of(stretches: Iterable[_Stretch], sightings: pl.DataFrame) -> Iterator[pl.Series]:
    periods = defaultdict(list)
    for stretch in stretches:
        periods[stretch.parties].append((stretch.start, stretch.end))
    for (first, *others), times in periods.items():
        seen = sightings.filter(is_one_of("address", first))
        for party in others:
            seen = seen.filter(among("frame", sightings.filter(is_one_of("address", party))["frame"]))
        spans = pl.DataFrame(times, ["ts", "end"], orient="row").select(pl.all().dt.epoch("us"))
        yield _during(seen.rename({"time": "ts"}), spans, [])["frame"]


def _during(events: pl.DataFrame, periods: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    """The events that fall in a period with their keys. Pairing each with every such period would be quadratic."""
    reach = pl.col("end").cum_max()
    periods = (
        periods.select(*keys, "ts", "end").drop_nulls().sort("ts").with_columns(reach.over(keys) if keys else reach)
    )
    latest = events.sort("ts").join_asof(periods, on="ts", by=keys or None, check_sortedness=False)
    return latest.filter(pl.col("ts") <= pl.col("end"))


def _named_frames(rows: pl.DataFrame) -> pl.DataFrame:
    """Each with its row's originator, if that is known."""
    origin = pl.col(ORIG) if ORIG in rows else pl.lit(None, pl.Categorical)
    parts = [rows.select(frame=name, origin=origin) for name in _FRAMES if name in rows]
    parts = [part.explode("frame") if part.schema["frame"].is_nested() else part for part in parts]
    empty = pl.DataFrame(schema={"frame": pl.Int64, "origin": pl.Categorical})
    return pl.concat([empty, *parts]).drop_nulls("frame").unique()


def _between_endpoints(rows: pl.DataFrame, conn: pl.DataFrame) -> Iterator[pl.Series]:
    """The connections between a row's endpoints: those that began in its period, or else the last before it."""
    if not {"ts", ORIG} <= {*rows.columns} or ("domain" in rows and "end" in rows):
        return
    keys = [name for name in (ORIG, ORIG_PORT, RESP, PORT, "proto") if name in rows]
    conn = conn.select("ts", *keys, row=pl.int_range(pl.len()))
    if "end" in rows:
        yield _during(conn, rows, keys)["row"]
        return
    # Some of Zeek's logs name no frame.
    unplaced = rows.filter(
        pl.all_horizontal(pl.col("ts").is_not_null(), *(pl.col(n).is_null() for n in _FRAMES if n in rows))
    )
    pairs = unplaced.sort("ts").join_asof(conn.sort("ts"), on="ts", by=keys, check_sortedness=False)
    yield pairs["row"].drop_nulls()


def _connections_of(named: pl.DataFrame, index: FrameIndex) -> pl.Series:
    """A tunnelled frame is in several connections: the one with the row's originator counts, or else the innermost."""
    conn = index.case.tables["conn"]
    found = index.flows.join(named, on="frame", maintain_order="left")
    orig, resp = (conn[end].gather(found["row"]) for end in (ORIG, RESP))
    found = found.with_columns(fits=((found["origin"] == orig) | (found["origin"] == resp)).fill_null(False))
    return found.sort("fits", maintain_order=True).unique(["frame", "origin"], keep="last")["row"]
