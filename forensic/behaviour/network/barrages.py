"""How much one-way traffic each host was sent in each ten seconds, and by whom."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.network.attempts import NEEDS
from forensic.behaviour.network.sifting import heavy
from forensic.behaviour.tabulation import (
    END,
    EVERY_STATION,
    GROUP_ADDRESS,
    ORIG,
    ORIG_PORT,
    PORT,
    RESP,
    borrowed,
    is_filled,
    is_one_of,
    label_of,
    matching,
    packed,
    padded,
    seconds_between,
    tabulated,
)
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_PERIOD = 10  # seconds
_FEWEST_PACKETS = 100
_LEAST_SHARE_TO_NAME = 0.1
_AMPLIFICATION = 10
_ASKED_AMPLIFIERS = [19, 53, 123, 389, 1900, 11211]  # not SNMP or TFTP, whose ordinary replies are as lopsided
_MOST_SOURCES_TO_NAME = 20
_SHORTEST_SPAN = 0.2  # seconds; anything may come in a burst
_FEWEST_STATIONS = 100

_SLOT = (pl.col("ts").to_physical() // (_PERIOD * 10**6)).alias("slot")
_RATE = pl.col("packets") * _PERIOD / pl.col("duration").fill_null(0).clip(_PERIOD)


def _one_way_flows(facts: Facts) -> pl.DataFrame:
    """Those on a host and in a period that may hold enough packets, turned to run towards that host."""
    amounts = ("orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes", "duration", "first_frame", "last_frame")
    conn = padded(facts, "conn", "ts", ORIG, RESP, ORIG_PORT, PORT, "proto", "attempt", *amounts)
    # Where the forged requests were captured too, they seem to come from the victim.
    amplified = (
        (pl.col("proto") == "udp")
        & pl.col(PORT).is_in(_ASKED_AMPLIFIERS)
        & (pl.col("resp_ip_bytes") >= _AMPLIFICATION * pl.col("orig_ip_bytes").clip(1))
    )
    backwards, attempt = pl.col("backwards"), pl.col("attempt")

    def either(forwards: str, otherwise: str) -> pl.Expr:
        return pl.when(backwards).then(otherwise).otherwise(forwards)

    # A handshake counts as one packet, like a SYN.
    packets = pl.when(attempt == "connect").then(1).otherwise(either("orig_pkts", "resp_pkts")).fill_null(1)
    flows = (
        conn.lazy()
        .with_columns(backwards=((attempt == "unasked") | amplified).fill_null(False))
        .filter(backwards | attempt.is_not_null())
        .with_columns(victim=either(RESP, ORIG), packets=packets)
        .with_columns(rate=_RATE, key=packed("victim", _SLOT))
        .collect(engine="in-memory")
    )
    flows = flows.filter(heavy(flows["key"], _FEWEST_PACKETS, flows["rate"]) & (flows["packets"] > 0))
    flows = flows.filter(~matching(flows["victim"], GROUP_ADDRESS))
    if flows.is_empty():
        return flows
    kinds = {
        "reflection": backwards | (attempt == "reply"),
        "syn": is_one_of("attempt", ["syn", "connect"]),
        "tcp": attempt == "stray",
        "udp": attempt == "udp",
        "icmp": attempt == "ping",
        "ip": attempt == "ip",
    }
    return flows.with_columns(
        kind=label_of(kinds),
        source=either(ORIG, RESP),
        port=pl.when(attempt == "reply").then(ORIG_PORT).otherwise(PORT),
        bytes=either("orig_ip_bytes", "resp_ip_bytes"),
    )


def _barrages(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "conn"):
        return None
    flows = _one_way_flows(facts)
    if flows.is_empty():
        return None
    rate, group = pl.col("rate"), ("key", "kind")
    own = rate.sum().over(*group, "source")
    # In a crowd, only a source that outweighs all the others is named.
    is_crowd = pl.col("source").n_unique().over(group) > _MOST_SOURCES_TO_NAME
    least_share = pl.when(is_crowd).then(0.5).otherwise(_LEAST_SHARE_TO_NAME)
    stands_out = (own >= _FEWEST_PACKETS) & (own >= least_share * rate.sum().over(group))
    is_named = stands_out & (pl.col("kind") != "reflection") & (pl.col("source") != pl.col("victim"))
    ends = pl.col("ts") + pl.duration(microseconds=pl.col("duration").fill_null(0).clip(0, 1e9) * 1e6)
    seconds = seconds_between(pl.col("ts"), pl.col("end")).clip(_SHORTEST_SPAN)
    rows = (
        flows.lazy()
        .with_columns(sender=pl.when(is_named).then("source"), end=ends)
        .group_by(*group, "sender", maintain_order=True)
        .agg(
            pl.col("ts", "first_frame").min(),
            pl.col("end", "last_frame").max(),
            pl.col("packets", "bytes", "rate").sum(),
            receiver=pl.first("victim"),
            port=pl.col("port").mode().min(),
            ports=pl.col("port").n_unique(),
            sources=pl.col("source").n_unique(),
            flows=pl.len(),
        )
        .filter(rate >= _FEWEST_PACKETS)
        .with_columns(size=pl.col("bytes") / pl.col("packets"), per_port=pl.col("packets") / pl.col("ports"))
        .with_columns(rate.round(), per_second=pl.max_horizontal(rate / _PERIOD, pl.col("packets") / seconds))
        .collect(engine="in-memory")
    )
    return rows.with_columns(refused=_was_refused(rows, facts))


def _was_refused(rows: pl.DataFrame, facts: Facts) -> pl.Series:
    conn = facts.frame("conn", [ORIG, RESP, ORIG_PORT, PORT, "proto"])
    closed = ((pl.col(ORIG_PORT) == 3) & (pl.col(PORT) == 3)) | ((pl.col(ORIG_PORT) == 1) & (pl.col(PORT) == 4))
    refusals = (
        conn.lazy()
        .filter(pl.col("proto") == "icmp", closed)
        .select(packed(ORIG, RESP))
        .collect(engine="in-memory")
        .to_series()
    )
    return rows.select(packed("receiver", "sender").is_in(refusals.implode()).fill_null(False)).to_series()


def _station_bursts(facts: Facts) -> pl.DataFrame | None:
    sightings = [
        padded(facts, table, "ts", "vlan", frame, mac).rename({frame: "frame", mac: "mac"})
        for table, frame, mac in (("conn", "first_frame", "orig_l2_addr"), ("arp", "frame", "src_mac"))
        if is_filled(facts, table, mac)
    ]
    if sum(each.height for each in sightings) < _FEWEST_STATIONS:
        return None
    seen = pl.concat(sightings)
    once = seen.filter(seen["mac"].is_unique())
    once = once.filter(heavy(once.select(packed(pl.col("vlan").fill_null(0), _SLOT)).to_series(), _FEWEST_STATIONS))
    if once.is_empty():
        return None
    return (
        once.group_by("vlan", _SLOT, maintain_order=True)
        .agg(
            pl.min("ts"),
            end=pl.max("ts"),
            first_frame=pl.min("frame"),
            last_frame=pl.max("frame"),
            stations=pl.len(),
            makers=pl.col("mac").cast(pl.String).str.head(8).n_unique(),
        )
        .filter(pl.col("stations") >= _FEWEST_STATIONS)
        .with_columns(segment=pl.lit(EVERY_STATION))
    )


_SPAN = (*borrowed("conn", "ts"), END, *borrowed("conn", "first_frame", "last_frame"))
_BARRAGE = Table(
    "barrage",
    f"The attempts of one kind on one host that began in {_PERIOD} seconds, if {_FEWEST_PACKETS} packets fell in them",
    (
        *_SPAN,
        Column("sender", Kind.ADDRESS, "A source that stands out. Null for the rest, and for reflection"),
        Column("receiver", Kind.ADDRESS, "The host"),
        Column("kind", Kind.LABEL, "syn, tcp (stray segments), udp, icmp, ip or reflection (replies to nothing)"),
        Column("rate", Kind.COUNT, f"Packets in {_PERIOD} seconds; a longer flow counts in proportion"),
        Column("per_second", Kind.REAL, "Packets a second while they lasted"),
        Column("packets", Kind.COUNT, "Packets in all"),
        Column("size", Kind.REAL, "Their mean size"),
        Column("flows", Kind.COUNT, "Rows of `conn`"),
        Column("sources", Kind.COUNT, "Distinct source addresses"),
        Column("port", Kind.SMALL, "The commonest port; for reflection, the reflectors'"),
        Column("per_port", Kind.REAL, "Packets for each port"),
        Column("refused", Kind.FLAG, "The host told the sender that a UDP port is closed"),
    ),
)
_STATION_BURST = Table(
    "station_burst",
    f"The link addresses that sent only once, in {_PERIOD} seconds of one VLAN, if they are {_FEWEST_STATIONS}",
    (
        *_SPAN,
        *borrowed("conn", "vlan"),
        Column("segment", Kind.ADDRESS, "The broadcast address, which stands for the whole segment"),
        Column("stations", Kind.COUNT, "How many"),
        Column("makers", Kind.COUNT, "Distinct first three bytes among them"),
    ),
)
TABLES = (
    tabulated(_BARRAGE, {"conn": ("ts", ORIG, RESP, *NEEDS)}, _barrages),
    tabulated(_STATION_BURST, {"conn": ("ts", "orig_l2_addr")}, _station_bursts),
)
