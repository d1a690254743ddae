"""The rhythm of each channel: how evenly, and with what sizes, its client calls."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.applications.channels import CHANNEL, ENDS, KEY, tcp_bursts
from forensic.behaviour.derivation import DerivedTable
from forensic.behaviour.network.tabulation import is_filled, padded
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import schema_of

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_FEWEST_BEATS = 6
_SHORTEST_GAP = 0.5  # seconds; what comes sooner belongs to the same beat
_SIZE_TOLERANCE = 0.1
_KINDS = pl.Enum(["requests", "connections", "bursts"])  # the first wins a tie

BEACON = Table(
    "beacon",
    f"One row for each `channel` whose client called {_FEWEST_BEATS} times or more, with the channel's columns",
    (
        *CHANNEL.columns,
        Column("kind", Kind.LABEL, "What beats most steadily: connections, or requests or bursts inside them"),
        Column("beats", Kind.COUNT, "Calls; those less than half a second apart count as one"),
        Column("interval", Kind.REAL, "Median seconds between them"),
        Column("jitter", Kind.REAL, "Interquartile range over median: 0.2 for gaps that vary by 20% either way"),
        Column("steadiness", Kind.REAL, "Share of the gaps within 50% of the median; about 0.35 by chance"),
        Column("size", Kind.COUNT, "Median bytes: a connection's from the client, a reply's, a burst's first packet's"),
        Column("same_size", Kind.REAL, "Share of the calls within 10% of that"),
    ),
)


def _beacons(facts: Facts) -> pl.DataFrame:
    channels = facts.frame("channel", CHANNEL.by_name)
    sources = [] if channels.is_empty() else list(_calls(facts))
    if not sources:
        return schema_of(BEACON).to_frame()
    gap, size, series = pl.col("gap"), pl.col("size"), pl.col("series")
    rhythms = (
        pl.concat(sources)
        .with_columns(series=pl.col("key") ^ (pl.col("kind").to_physical().cast(pl.UInt64) * 2**16))
        .filter(pl.len().over("series") >= _FEWEST_BEATS)
        .sort("series", "ts", maintain_order=True)
        .with_columns(gap=pl.col("ts").diff().dt.total_microseconds() / 1e6)
        .filter(series == series.shift(), gap >= _SHORTEST_GAP)
        .with_columns(interval=gap.median().over("series"), usual=size.median().over("series"))
        .with_columns(
            steadiness=(gap - pl.col("interval")).abs() <= pl.col("interval") / 2,
            same_size=(size - pl.col("usual")).abs() <= pl.col("usual") * _SIZE_TOLERANCE,
        )
        .group_by("series")
        .agg(
            pl.first("key", "kind", "interval"),
            pl.mean("steadiness", "same_size"),
            size=pl.first("usual"),
            beats=pl.len() + 1,
            low=gap.quantile(0.25, "linear"),
            high=gap.quantile(0.75, "linear"),
        )
        .filter(pl.col("beats") >= _FEWEST_BEATS)
        .with_columns(jitter=(pl.col("high") - pl.col("low")) / pl.col("interval"))
        .sort(pl.col("beats") * pl.col("steadiness") ** 2, "kind", descending=[True, False])
        .unique("key", keep="first")
    )
    beacons = channels.lazy().with_columns(KEY).join(rhythms, on="key", maintain_order="left")
    return beacons.select(*BEACON.by_name).cast(schema_of(BEACON)).collect()


def _calls(facts: Facts) -> Iterator[pl.LazyFrame]:
    def calls(kind: str, rows: pl.LazyFrame, size: str) -> pl.LazyFrame:
        return rows.select(KEY, "ts", kind=pl.lit(kind, _KINDS), size=pl.col(size).cast(pl.Int64))

    def has_enough(table: str) -> bool:
        return is_filled(facts, table, "ts", *ENDS) and len(facts.column(table, "ts")) >= _FEWEST_BEATS

    if has_enough("conn"):
        flows = facts.frame("conn", ["ts", *ENDS, "proto", "orig_bytes"]).lazy()
        yield calls("connections", flows.filter(pl.col("proto") == "tcp", pl.col("orig_bytes") > 0), "orig_bytes")
    if has_enough("http"):
        yield calls("requests", padded(facts, "http", "ts", *ENDS, "response_body_len").lazy(), "response_body_len")
    if has_enough("burst"):
        yield calls("bursts", tcp_bursts(facts).filter("is_orig"), "size")


TABLES = (DerivedTable(BEACON, {"channel": ()}, _beacons),)
