"""What one machine did on the network, with no verdict."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.names import names_of
from forensic.behaviour.tabulation import NEVER_OPENED, ORIG, PORT, RESP, is_one_of, padded

MOST_LISTED = 10_000

_COUNTS = ("orig_bytes", "resp_bytes", "resp_pkts")


@dataclass(frozen=True)
class Peer:
    address: str
    name: str | None
    outgoing: int  # connections
    incoming: int
    sent: int  # payload bytes
    received: int
    first: datetime | None
    last: datetime | None


@dataclass(frozen=True)
class Service:
    port: int | None  # none for ICMP and other protocols without ports
    transport: str | None
    protocol: str | None  # as recognised by content
    connections: int
    peers: int
    sent: int
    received: int


@dataclass(frozen=True)
class Lookup:
    name: str
    queries: int
    failed: int  # answered with an error, such as NXDOMAIN


@dataclass(frozen=True)
class Neighbour:
    """In a radio mesh."""

    address: str
    sent: int  # unicast frames
    received: int


@dataclass(frozen=True)
class Profile:
    """Each list has the busiest first, and ends at `MOST_LISTED`."""

    names: list[str]
    peers: list[Peer]
    services_used: list[Service]
    services_offered: list[Service]
    unanswered_outgoing: int  # attempts that were refused or met silence; they make no service
    unanswered_incoming: int
    lookups: list[Lookup]
    neighbours: list[Neighbour]
    totals: dict[str, int]  # how long each of those lists would be


def profile_of(addresses: Collection[str], facts: Facts) -> Profile:
    talks = _connections(addresses, facts)
    answered, unanswered = talks.filter("answered"), talks.filter(~pl.col("answered"))
    tables = {
        "peers": _peers(talks),
        "services_used": _services(answered.filter(outgoing=True)),
        "services_offered": _services(answered.filter(outgoing=False)),
        "lookups": _lookups(addresses, facts),
        "neighbours": _neighbours(addresses, facts),
    }
    rows = {name: table.head(MOST_LISTED).rows() for name, table in tables.items()}
    names = names_of([*addresses, *(peer[0] for peer in rows["peers"])], facts)
    return Profile(
        names=list(dict.fromkeys(name for address in addresses for name in names.get(address, ()))),
        peers=[Peer(address, names.get(address, [None])[0], *rest) for address, *rest in rows["peers"]],
        services_used=[Service(*row) for row in rows["services_used"]],
        services_offered=[Service(*row) for row in rows["services_offered"]],
        unanswered_outgoing=unanswered.filter(outgoing=True).height,
        unanswered_incoming=unanswered.filter(outgoing=False).height,
        lookups=[Lookup(*row) for row in rows["lookups"]],
        neighbours=[Neighbour(*row) for row in rows["neighbours"]],
        totals={name: table.height for name, table in tables.items()},
    )


def _connections(addresses: Collection[str], facts: Facts) -> pl.DataFrame:
    conn = padded(facts, "conn", "ts", "duration", ORIG, RESP, PORT, "proto", "service", "conn_state", *_COUNTS)
    outgoing = is_one_of(ORIG, addresses)

    def either(if_outgoing: str, otherwise: str) -> pl.Expr:
        return pl.when(outgoing).then(if_outgoing).otherwise(otherwise)

    # A datagram in a known protocol, such as syslog's, needs no answer.
    is_silent = is_one_of("conn_state", NEVER_OPENED) | (pl.col("resp_pkts") == 0).fill_null(False)
    return (
        conn.filter(outgoing | is_one_of(RESP, addresses))
        .select(
            "ts",
            end=pl.col("ts") + pl.duration(microseconds=pl.col("duration").fill_null(0) * 1e6),
            outgoing=outgoing,
            peer=either(RESP, ORIG).cast(pl.String),
            port=pl.when(is_one_of("proto", ["tcp", "udp"]) | pl.col("proto").is_null()).then(PORT),
            transport=pl.col("proto").cast(pl.String),
            protocol=pl.col("service").cast(pl.String),
            sent=either("orig_bytes", "resp_bytes"),
            received=either("resp_bytes", "orig_bytes"),
            answered=~is_silent | pl.col("service").is_not_null(),
        )
        .drop_nulls("peer")
    )


def _peers(talks: pl.DataFrame) -> pl.DataFrame:
    outgoing = pl.col("outgoing")
    peers = talks.group_by("peer").agg(
        outgoing.sum(), (~outgoing).sum().alias("incoming"), pl.sum("sent", "received"), pl.min("ts"), pl.max("end")
    )
    return peers.sort(pl.col("sent") + pl.col("received"), outgoing + pl.col("incoming"), "peer", descending=True)


def _services(talks: pl.DataFrame) -> pl.DataFrame:
    services = talks.group_by("port", "transport").agg(
        pl.col("protocol").drop_nulls().mode().min(), pl.len(), pl.n_unique("peer"), pl.sum("sent", "received")
    )
    return services.sort("len", "port", "transport", descending=[True, False, False])


def _lookups(addresses: Collection[str], facts: Facts) -> pl.DataFrame:
    queries = padded(facts, "dns", ORIG, "query", "rcode").filter(is_one_of(ORIG, addresses)).drop_nulls("query")
    names = queries.group_by(pl.col("query").cast(pl.String)).agg(pl.len(), (pl.col("rcode") > 0).sum())
    return names.sort("len", "query", descending=[True, False])


def _neighbours(addresses: Collection[str], facts: Facts) -> pl.DataFrame:
    sends = is_one_of("sender", addresses)
    hops = padded(facts, "forwarding", "sender", "relay", "handed").filter(sends | is_one_of("relay", addresses))
    handed = pl.col("handed")
    links = hops.group_by(other=pl.when(sends).then("relay").otherwise("sender").cast(pl.String)).agg(
        sent=handed.filter(sends).sum(), received=handed.filter(~sends).sum()
    )
    return links.drop_nulls().sort(pl.col("sent") + pl.col("received"), "other", descending=True)
