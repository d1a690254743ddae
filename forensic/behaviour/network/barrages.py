"""How much one-way traffic each host was sent in each ten seconds, and by whom."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.groups import Groups, amounts, flags, taken
from forensic.behaviour.network.attempts import NEEDS
from forensic.behaviour.tabulation import (
    ORIG,
    ORIG_PORT,
    PORT,
    RESP,
    SPAN,
    is_filled,
    is_one_of,
    label_of,
    matching,
    packed,
    padded,
    seconds_between,
    tabulated,
)
from forensic.tables.addresses import GROUP_ADDRESS
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.grouping import Indices, number_pairs

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_PERIOD = 10  # seconds
_FEWEST_PACKETS = 100
_LEAST_SHARE_TO_NAME = 0.1
_AMPLIFICATION = 10
_ASKED_AMPLIFIERS = [19, 53, 123, 389, 1900, 11211]  # not SNMP or TFTP, whose ordinary replies are as lopsided
_MOST_SOURCES_TO_NAME = 20
_SHORTEST_SPAN = 0.2  # seconds; anything may come in a burst

_FRAMES = ("first_frame", "last_frame")
_ATTEMPT, _BACKWARDS = pl.col("attempt"), pl.col("backwards")
_RATE = pl.col("packets") * _PERIOD / pl.col("duration").fill_null(0).clip(_PERIOD)


def _one_way_flows(facts: Facts) -> pl.DataFrame:
    """Turned to run towards the host that gets them."""
    counted = ("orig_pkts", "resp_pkts", "orig_ip_bytes", "resp_ip_bytes", "duration")
    conn = padded(facts, "conn", "ts", ORIG, RESP, PORT, "proto", "attempt", *counted)
    # Where the forged requests were captured too, they seem to come from the victim.
    amplified = (
        (pl.col("proto") == "udp")
        & pl.col(PORT).is_in(_ASKED_AMPLIFIERS)
        & (pl.col("resp_ip_bytes") >= _AMPLIFICATION * pl.col("orig_ip_bytes").clip(1))
    )
    # A handshake counts as one packet, like a SYN.
    packets = pl.when(_ATTEMPT == "connect").then(1).otherwise(_either("orig_pkts", "resp_pkts")).fill_null(1)
    return (
        conn.lazy()
        .with_row_index("row")
        .with_columns(backwards=((_ATTEMPT == "unasked") | amplified).fill_null(False))
        .filter(_BACKWARDS | _ATTEMPT.is_not_null())
        .with_columns(packets=packets)
        .filter(pl.col("packets") > 0)
        .select("row", "ts", "attempt", "backwards", "packets", "duration", victim=_either(RESP, ORIG), rate=_RATE)
        .collect(engine="in-memory")
    )


def _either(forwards: str, otherwise: str) -> pl.Expr:
    return pl.when(_BACKWARDS).then(otherwise).otherwise(forwards)


def _heavy_flows(facts: Facts) -> pl.DataFrame:
    """Those on a host and in a period that hold enough packets."""
    flows = _one_way_flows(facts)
    target, _ = number_pairs(_slots(flows), codes_of(flows["victim"]))
    flows = flows.filter((np.bincount(target, flows["rate"].to_numpy()) >= _FEWEST_PACKETS).take(target))
    return flows.filter(~matching(flows["victim"], GROUP_ADDRESS))


def _slots(flows: pl.DataFrame) -> Indices:
    return codes_of(flows["ts"]) // (_PERIOD * 10**6)


def _barrages(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "conn") or (flows := _heavy_flows(facts)).is_empty():
        return None
    details = padded(facts, "conn", ORIG, RESP, ORIG_PORT, PORT, "orig_ip_bytes", "resp_ip_bytes", *_FRAMES)
    flows = flows.hstack(details if flows.height == details.height else details[flows["row"]])
    kinds = {
        "reflection": _BACKWARDS | (_ATTEMPT == "reply"),
        "syn": is_one_of("attempt", ["syn", "connect"]),
        "tcp": _ATTEMPT == "stray",
        "udp": _ATTEMPT == "udp",
        "icmp": _ATTEMPT == "ping",
        "ip": _ATTEMPT == "ip",
    }
    flows = flows.with_columns(kind=label_of(kinds), source=_either(ORIG, RESP))
    barrages, senders, sources = _by_sender(flows)
    rate, seconds = pl.col("rate"), seconds_between(pl.col("ts"), pl.col("end")).clip(_SHORTEST_SPAN)
    rows = (
        _totals(flows, barrages)
        .with_columns(sender=senders, sources=pl.Series(sources))
        .filter(rate >= _FEWEST_PACKETS)
        .with_columns(size=pl.col("bytes") / pl.col("packets"), per_port=pl.col("packets") / pl.col("ports"))
        .with_columns(rate.round(), per_second=pl.max_horizontal(rate / _PERIOD, pl.col("packets") / seconds))
    )
    return rows.with_columns(refused=_was_refused(rows, facts))


def _by_sender(flows: pl.DataFrame) -> tuple[Groups, pl.Series, Indices]:
    """The flows of one kind, host and period, with those of a source that stands out apart. Also who, and how many."""
    group, _ = number_pairs(_slots(flows), codes_of(flows.select(packed("victim", "kind")).to_series()))
    rate = flows["rate"].to_numpy()
    stream, firsts = number_pairs(group, codes_of(flows["source"]))
    own = np.bincount(stream, rate)
    busy = np.flatnonzero(own >= _FEWEST_PACKETS)
    own, their_group, leading = own[busy], group[firsts[busy]], flows["kind", "source", "victim"][firsts[busy]]
    # In a crowd, only a source that outweighs all the others is named.
    is_crowd = np.bincount(group.take(firsts))[their_group] > _MOST_SOURCES_TO_NAME
    stands_out = own >= np.where(is_crowd, 0.5, _LEAST_SHARE_TO_NAME) * np.bincount(group, rate)[their_group]
    is_named = np.zeros(len(firsts), np.bool_)
    is_named[busy] = stands_out & flags((leading["kind"] != "reflection") & (leading["source"] != leading["victim"]))
    named = is_named.take(stream)
    group[named] = -1 - stream[named]
    del stream
    barrages = Groups.by(None, None, group)
    leaders = barrages.firsts()
    senders = taken(flows["source"], np.where(named[leaders], leaders, -1))
    return barrages, senders, np.bincount(barrages.number.take(firsts))


def _totals(flows: pl.DataFrame, barrages: Groups) -> pl.DataFrame:
    def column(expression: pl.Expr) -> pl.Series:
        return flows.select(expression).to_series()

    ports = column(pl.when(_ATTEMPT == "reply").then(ORIG_PORT).otherwise(PORT))
    use, uses = number_pairs(barrages.number, codes_of(ports))
    by_use = uses[np.lexsort((ports.gather(uses).fill_null(2**16).to_numpy(), -np.bincount(use)))]
    del use
    lengths = column((pl.col("duration").fill_null(0).clip(0, 1e9) * 1e6).cast(pl.Int64)).to_numpy()
    times, firsts = codes_of(flows["ts"]), barrages.firsts()
    totals = {
        "ts": barrages.least(times),
        "end": barrages.greatest(times + lengths),
        "first_frame": barrages.least(flows["first_frame"].to_numpy()),
        "last_frame": barrages.greatest(flows["last_frame"].to_numpy()),
        "packets": barrages.sum(amounts(flows["packets"])),
        "bytes": barrages.sum(amounts(column(_either("orig_ip_bytes", "resp_ip_bytes")))),
        "rate": barrages.sum(flows["rate"].to_numpy()),
        "receiver": flows["victim"].gather(firsts),
        "kind": flows["kind"].gather(firsts),
        "port": ports.gather(Groups(by_use, barrages.number[by_use], barrages.count).firsts()),
        "ports": np.bincount(barrages.number[uses]),
        "flows": barrages.sizes(),
    }
    rows = pl.DataFrame(totals, nan_to_null=True)
    return rows.with_columns(pl.col("ts", "end").cast(pl.Int64).cast(flows["ts"].dtype))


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


_BARRAGE = Table(
    "barrage",
    f"The attempts of one kind on one host that began in {_PERIOD} seconds, if {_FEWEST_PACKETS} packets fell in them",
    (
        *SPAN,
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
TABLES = (tabulated(_BARRAGE, {"conn": ("ts", ORIG, RESP, *NEEDS)}, _barrages),)
