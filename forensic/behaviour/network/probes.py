"""Attempts that spread over the ports of one host, or over the hosts on one port."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.network.attempts import NEEDS
from forensic.behaviour.network.service_ports import family_of
from forensic.behaviour.network.sifting import varied
from forensic.behaviour.network.stations import heard
from forensic.behaviour.tabulation import (
    ORIG,
    PORT,
    RESP,
    among,
    block_of,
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
from forensic.tables.addresses import GROUP_ADDRESS
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_FEWEST_PORTS = 4
_FEWEST_HOSTS = 10
_TRACEROUTE_PORTS = (33434, 33689)
_MOST_BYTES_OF_NOTHING = 4
_SHARED = ("ts", ORIG, RESP, PORT, "proto", "first_frame", "last_frame")
_NEEDS = {"conn": ("ts", ORIG, RESP, *NEEDS)}

_WITHOUT_PORTS = {"icmp": "ping", "unknown_transport": "bare IP"}

_FAILED = pl.col("failed")
_UDP = pl.col("proto") == "udp"


def _style() -> pl.Expr:
    flags, attempt = pl.col("first_flags"), pl.col("attempt")
    return label_of(
        {
            "SYN": attempt == "syn",
            "connect": attempt == "connect",
            "UDP": attempt == "udp",
            "ICMP": attempt == "ping",
            "IP": attempt == "ip",
            "NULL": flags == "none",
            "Xmas": flags == "FPU",
            "FIN": flags == "F",
            "ACK": flags == "A",
            "bare TCP": attempt == "stray",
        }
    )


def _connections(facts: Facts, *names: str) -> pl.DataFrame:
    return padded(facts, "conn", ORIG, RESP, PORT, "proto", "attempt", "failed", *names).with_row_index("row")


def _has_attempts(facts: Facts, least: int) -> bool:
    return is_filled(facts, "conn") and facts.column("conn", "attempt").count() >= least


def _described(probes: pl.DataFrame, facts: Facts) -> pl.DataFrame:
    details = padded(facts, "conn", "ts", "first_frame", "last_frame", "first_flags")[probes["row"]]
    return probes.hstack(details).with_columns(style=_style())


def _port_probes(facts: Facts) -> pl.DataFrame | None:
    if not _has_attempts(facts, _FEWEST_PORTS):
        return None
    attempt, is_service = pl.col("attempt"), pl.col("family") > 0
    # Zeek gives no payload size for a lone packet. The headers are those of IPv4.
    payload = pl.coalesce("orig_bytes", pl.col("orig_ip_bytes") - 28 * pl.col("orig_pkts"))
    is_empty = (payload <= _MOST_BYTES_OF_NOTHING * pl.col("orig_pkts")) & ~pl.col(PORT).is_between(*_TRACEROUTE_PORTS)
    was_reset = is_one_of("conn_state", ["RSTR", "RSTRH"])
    # Data connections, media, hole punching and late replies all go to unknown ports; there, more is asked.
    is_probe = (is_service & is_one_of("attempt", ["syn", "connect", "stray", "udp"])) | (
        _FAILED & ((attempt == "syn") | ((attempt == "stray") & was_reset) | ((attempt == "udp") & is_empty))
    )
    conn = _connections(facts, "conn_state", "orig_bytes", "orig_ip_bytes", "orig_pkts")
    conn = conn.with_columns(family=family_of(PORT), pair=packed(ORIG, RESP))
    conn = conn.lazy().with_columns(is_probe=is_probe.fill_null(False)).collect(engine="in-memory")
    probes = conn["pair", PORT].filter(conn["is_probe"])
    pairs = varied(probes["pair"], probes[PORT], _FEWEST_PORTS)
    if pairs.is_empty():
        return None
    between = conn.filter(among("pair", pairs)).with_columns(share=pl.col("is_probe").mean().over("pair", "proto"))
    family, ports = pl.col("family"), pl.col(PORT).n_unique()
    facts_of_pair = {
        "ports": ports,
        "services": family.filter(is_service).n_unique(),
        "closed_services": family.filter(is_service & _FAILED).n_unique(),
        "tries": pl.len() / ports,
        "seconds": seconds_between(pl.col("ts").min(), pl.col("ts").max()),
    }
    probes = _described(between.filter("is_probe", ~matching(between[RESP], GROUP_ADDRESS)), facts)
    return probes.join(probes.group_by("pair", "proto").agg(**facts_of_pair), ["pair", "proto"], maintain_order="left")


def _host_probes(facts: Facts) -> pl.DataFrame | None:
    if not _has_attempts(facts, _FEWEST_HOSTS):
        return None
    service = pl.when(pl.col("proto") == "icmp").then(2**17).otherwise(pl.col(PORT) + _UDP * 2**16)
    # A stray segment to an unknown port is a server's keep-alive, or the end of an old connection.
    counts = pl.col("attempt").ne_missing("stray") | (family_of(PORT) > 0)
    conn = _connections(facts).with_columns(sweep=packed(ORIG, service), failed=_FAILED & counts)
    failures = conn["sweep", RESP].filter(conn["failed"])
    sweeps = varied(failures["sweep"], failures[RESP], _FEWEST_HOSTS)
    if sweeps.is_empty():
        return None
    hosts = (
        conn.lazy()
        .filter(among("sweep", sweeps))
        .group_by("sweep", RESP)
        .agg(pl.min("row"), missed=_FAILED.all(), connections=pl.len())
        .drop("sweep", RESP)
        .sort("row")
        .collect(engine="in-memory")
    )
    hosts = hosts.hstack(conn.drop("row")[hosts["row"]])
    hosts = hosts.filter(~matching(hosts[RESP], GROUP_ADDRESS))
    # Much UDP expects no answer, so it has failed only if its host is never heard at all.
    present = heard(hosts.filter(_UDP)[RESP], facts)
    side, block = ("sweep", "local_resp"), ("sweep", "block")
    hosts = hosts.with_columns(
        missed=pl.col("missed") & ~(_UDP & among(RESP, present)),
        local_resp=facts.column("conn", "local_resp").gather(hosts["row"]),
        block=block_of(RESP).hash(),
    ).with_columns(
        hosts=pl.col("missed").sum().over(side),
        share=pl.col("missed").mean().over(side),
        tries=pl.col("connections").mean().over("sweep"),
        block_hosts=pl.col("missed").sum().over(block),
        block_share=pl.col("missed").mean().over(block),
        probed=pl.col("proto")
        .cast(pl.String)
        .replace_strict(_WITHOUT_PORTS, default=pl.format("{}/{}", PORT, "proto")),
    )
    return _described(hosts, facts)


_STYLE = Column("style", Kind.LABEL, "SYN, connect, FIN, NULL, Xmas, ACK, bare TCP, UDP, ICMP or IP")
_PORT_PROBE = Table(
    "port_probe",
    f"One row for each attempt on a port, where one host tried at least {_FEWEST_PORTS} ports of another",
    (
        *borrowed("conn", *_SHARED),
        _STYLE,
        Column("ports", Kind.COUNT, "Ports tried between the two hosts, over this transport"),
        Column("services", Kind.COUNT, "Known services among them; web, mail and Windows ports count once each"),
        Column("closed_services", Kind.COUNT, "Those that refused or did not answer"),
        Column("tries", Kind.REAL, "Attempts for each port"),
        Column("share", Kind.REAL, "The part of the two hosts' connections that are such attempts"),
        Column("seconds", Kind.REAL, "From the first attempt to the last"),
    ),
)
_HOST_PROBE = Table(
    "host_probe",
    f"The first attempt on each host, where a sender failed on one port, or in pinging, on {_FEWEST_HOSTS} hosts",
    (
        *borrowed("conn", *_SHARED),
        _STYLE,
        Column("probed", Kind.TEXT, "`ping`, `bare IP`, or port and transport, as in `445/tcp`"),
        Column("local_resp", Kind.FLAG, "The responder is local"),
        Column("hosts", Kind.COUNT, "Hosts, as local as this one, on which the sender never reached this port"),
        Column("share", Kind.REAL, "Their part of all the hosts that it tried there"),
        Column("block_hosts", Kind.COUNT, "`hosts`, within the responder's /24 or /112"),
        Column("block_share", Kind.REAL, "`share`, likewise"),
        Column("tries", Kind.REAL, "Connections for each host"),
    ),
)
TABLES = (tabulated(_PORT_PROBE, _NEEDS, _port_probes), tabulated(_HOST_PROBE, _NEEDS, _host_probes))
