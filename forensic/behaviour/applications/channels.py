"""All that passed between one client and one TCP port of one server, with what is known of both ends."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.applications.ports import USUAL_PORTS
from forensic.behaviour.applications.requests import is_address
from forensic.behaviour.derivation import DerivedTable
from forensic.behaviour.network.tabulation import is_filled, padded
from forensic.tables.addresses import within
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import schema_of
from forensic.tables.schemas.common import PROTO, TS

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

ENDS = ("id.orig_h", "id.resp_h", "id.resp_p")
_FEWEST_ATTEMPTS = 5
_NEVER_OPENED = ["S0", "REJ", "RSTOS0", "SH"]
_JOINED_MIDWAY = ["OTH", "SHR", "RSTRH"]

CHANNEL = Table(
    "channel",
    f"One row for each client, server and TCP port, if data passed or the client tried {_FEWEST_ATTEMPTS} times",
    (
        TS,
        Column("end", Kind.TIME, "When its last connection began"),
        Column("id.orig_h", Kind.ADDRESS, "The client"),
        Column("id.resp_h", Kind.ADDRESS, "The server"),
        Column("id.resp_p", Kind.SMALL, "The server's port"),
        PROTO,
        Column("first_frame", Kind.COUNT, "Its first frame"),
        Column("last_frame", Kind.COUNT, "Its last frame"),
        Column("service", Kind.LABEL, "The first protocol recognised in it"),
        Column("unrecognised", Kind.FLAG, "Seen from its start, in no known protocol; null if the input names none"),
        Column("usual_port", Kind.FLAG, "The port belongs to a common service"),
        Column("connections", Kind.COUNT, "Connections, with failed attempts"),
        Column("failures", Kind.COUNT, "Attempts that were refused or not answered"),
        Column("failed_share", Kind.REAL, "Their share of the connections"),
        Column("seconds", Kind.COUNT, "From the first connection's start to the last one's"),
        Column("duration", Kind.REAL, "Seconds that the longest connection lasted"),
        Column("orig_bytes", Kind.COUNT, "Payload bytes from the client"),
        Column("resp_bytes", Kind.COUNT, "Payload bytes from the server"),
        Column("upload_share", Kind.REAL, "The client's share of the payload"),
        Column("size_spread", Kind.REAL, "Standard deviation over mean, of the client's bytes in each connection"),
        Column("packets", Kind.COUNT, "Packets, both ways"),
        Column("bytes_per_packet", Kind.REAL, "Payload bytes for each of them"),
        Column("server_first", Kind.FLAG, "In the first connection, the server spoke first"),
        Column("server_turns", Kind.COUNT, "Silences that the server broke"),
        Column("server_turn_share", Kind.REAL, "Their share of all silences"),
        Column("local_orig", Kind.FLAG, "The client is local"),
        Column("outbound", Kind.FLAG, "The server is not local; the client is, or has as many peers as the server"),
        Column("clients", Kind.COUNT, "Clients that this server has, on any port"),
        Column("unusual_peers", Kind.COUNT, "The client's channels and attempts to ports that are not usual"),
        Column("also_usual", Kind.FLAG, "The client also exchanged data with this server on another, usual port"),
        Column("server_name", Kind.TEXT, "The server's name, from TLS or HTTP, or else from a DNS answer"),
        Column("nameless_tls", Kind.FLAG, "The client's TLS hello gave no name, or an address"),
        Column("alpn", Kind.FLAG, "It offered an application protocol, as browsers do"),
        Column("self_signed", Kind.FLAG, "The server's certificate is its own issuer"),
        Column("requests", Kind.COUNT, "HTTP requests"),
        Column("by_address", Kind.REAL, "Share of those with no Host header, or an address in it"),
        Column("referred", Kind.REAL, "Share with a Referer"),
        Column("posing", Kind.REAL, "Share for which `poses_as_browser` holds"),
        Column("user_agent", Kind.TEXT, "The first request's User-Agent"),
    ),
)


def _number(address: str) -> pl.Expr:
    return pl.col(address).to_physical().cast(pl.UInt64)


# One number is far quicker to group and join on than three columns.
_PAIR = _number("id.orig_h") * 2**32 + _number("id.resp_h")
KEY = (_PAIR.hash() ^ pl.col("id.resp_p").cast(pl.UInt64)).alias("key")


def tcp_bursts(facts: Facts) -> pl.LazyFrame:
    """The bursts, less those of UDP flows between the same hosts and ports, such as QUIC beside TLS."""
    flow = KEY ^ (pl.col("id.orig_p").cast(pl.UInt64) * 2**16)
    flows = facts.frame("conn", [*ENDS, "id.orig_p", "proto"]).lazy().filter(pl.col("proto") == "tcp")
    bursts = facts.frame("burst", ["ts", *ENDS, "id.orig_p", "frame", "is_orig", "size"]).lazy()
    return bursts.with_columns(flow=flow).join(flows.select(flow=flow), on="flow", how="semi").with_columns(KEY)


def _channels(facts: Facts) -> pl.DataFrame:
    channels = _totals(facts) if (facts.column("conn", "proto") == "tcp").any() else pl.DataFrame()
    if channels.is_empty():
        return schema_of(CHANNEL).to_frame()
    local_orig, local_resp = (within(channels[side], facts.local_networks) for side in ENDS[:2])
    joined = channels.lazy().with_columns(
        local_orig=local_orig, outbound=~local_resp & (pl.lit(local_orig) | pl.col("busier_client"))
    )
    for part in _other_tables(facts):
        joined = joined.join(part, on="key", how="left", maintain_order="left")
    if facts.has("resolution") and is_filled(facts, "dns"):
        answers = facts.frame("resolution", ["query", "answer"]).lazy().group_by("answer").agg(dns_name=pl.min("query"))
        server = pl.col("id.resp_h").cast(pl.String)
        joined = joined.join(answers, left_on=server, right_on="answer", how="left", maintain_order="left")
    channels = joined.with_columns(
        server_name=pl.coalesce(pl.col("^(tls|http|dns)_name$"), pl.lit(None, pl.String))
    ).collect()
    return channels.select(
        pl.col(name).cast(dtype) if name in channels else pl.lit(None, dtype).alias(name)
        for name, dtype in schema_of(CHANNEL).items()
    )


def _totals(facts: Facts) -> pl.DataFrame:
    counted = ("orig_bytes", "resp_bytes", "orig_pkts", "resp_pkts")
    described = ("proto", "service", "history", "conn_state", "duration", "first_frame", "last_frame")
    flows = padded(facts, "conn", "ts", *ENDS, *counted, *described).lazy().filter(pl.col("proto") == "tcp")
    state, sent, usual = pl.col("conn_state"), pl.col("orig_bytes"), pl.col("usual_port")
    payload, packets = sent + pl.col("resp_bytes"), pl.col("orig_pkts") + pl.col("resp_pkts")
    history = pl.col("history").cast(pl.String).str.strip_chars_start("^ShAaWw")
    unrecognised = pl.col("service").is_null() & (pl.col("opened") > 0) & (payload > 0)
    return (
        flows.with_columns(
            KEY, failures=state.is_in(_NEVER_OPENED), opened=~state.is_in(_NEVER_OPENED + _JOINED_MIDWAY)
        )
        .group_by("key", maintain_order=True)
        .agg(
            pl.first(*ENDS, "proto", "history"),
            pl.min("ts", "first_frame"),
            pl.max("duration", "last_frame"),
            pl.sum(*counted, "failures", "opened"),
            pl.col("service").first(ignore_nulls=True),
            end=pl.max("ts"),
            connections=pl.len(),
            deviation=sent.std(),
        )
        .with_columns(usual_port=pl.col("id.resp_p").is_in(USUAL_PORTS), pair=_PAIR)
        .with_columns(new_pair=pl.col("pair").is_first_distinct(), serves=usual & (payload > 0))
        .with_columns(
            clients=pl.col("new_pair").sum().over("id.resp_h"),
            servers=pl.col("new_pair").sum().over("id.orig_h"),
            unusual_peers=(~usual).sum().over("id.orig_h"),
            also_usual=pl.col("serves").sum().over("pair") > pl.col("serves"),
        )
        .filter((payload > 0) | (pl.col("connections") >= _FEWEST_ATTEMPTS))
        .with_columns(
            unrecognised=unrecognised if facts.has("conn", "service") else pl.lit(None, pl.Boolean),
            failed_share=pl.col("failures") / pl.col("connections"),
            seconds=(pl.col("end") - pl.col("ts")).dt.total_seconds(),
            upload_share=sent / payload.clip(1),
            size_spread=pl.col("deviation") * pl.col("connections") / sent.clip(1),
            packets=packets,
            bytes_per_packet=payload / packets.clip(1),
            server_first=history.str.starts_with("d"),
            busier_client=pl.col("servers") >= pl.col("clients"),
        )
        .collect()
    )


def _other_tables(facts: Facts) -> Iterator[pl.LazyFrame]:
    """What bursts, TLS and HTTP say of each channel, by its key."""
    if is_filled(facts, "burst", "ts"):
        turns = tcp_bursts(facts).select("key", led=~pl.col("is_orig")).group_by("key")
        yield turns.agg(server_turns=pl.sum("led"), server_turn_share=pl.mean("led"))
    if is_filled(facts, "ssl", *ENDS, "server_name"):
        hellos = padded(facts, "ssl", *ENDS, "server_name", "client_alpn").lazy()
        nameless = is_address(pl.col("server_name"))
        hellos = hellos.select(
            KEY,
            tls_name=pl.when(~nameless).then("server_name"),
            alpn=pl.col("client_alpn").is_not_null(),
            self_signed=_self_signed(facts),
        )
        named = hellos.group_by("key").agg(
            pl.col("tls_name").first(ignore_nulls=True), pl.col("alpn", "self_signed").any()
        )
        yield named.with_columns(nameless_tls=pl.col("tls_name").is_null())
    if is_filled(facts, "http", *ENDS, "host", "referrer", "user_agent"):
        requests = facts.frame(
            "http", [*ENDS, "host", "referrer", "user_agent", "by_address", "poses_as_browser"]
        ).lazy()
        requests = requests.with_columns(
            KEY, http_name=pl.when(~pl.col("by_address")).then("host"), referred=pl.col("referrer").is_not_null()
        )
        yield requests.group_by("key").agg(
            pl.first("user_agent", "http_name"),
            pl.mean("by_address", "referred"),
            posing=pl.mean("poses_as_browser"),
            requests=pl.len(),
        )


def _self_signed(facts: Facts) -> pl.Expr | pl.Series:
    subject, issuer = "certificate.subject", "certificate.issuer"
    if not (facts.has("ssl", "cert_chain_fps") and is_filled(facts, "x509", "fingerprint", subject, issuer)):
        return pl.lit(False)
    own = facts.column("x509", "fingerprint").filter(facts.column("x509", subject) == facts.column("x509", issuer))
    return facts.column("ssl", "cert_chain_fps").list.first().is_in(own.implode())


TABLES = (DerivedTable(CHANNEL, {"conn": ("ts", *ENDS, "proto", "conn_state", "orig_bytes", "resp_bytes")}, _channels),)
