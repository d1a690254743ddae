"""All that passed between one client and one TCP port of one server, with what is known of both ends."""

from __future__ import annotations

from functools import reduce
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from forensic.behaviour.applications.membership import ENDS, NUMBER, by_channel
from forensic.behaviour.applications.ports import is_usual
from forensic.behaviour.applications.requests import is_address
from forensic.behaviour.groups import (
    Flags,
    Groups,
    amounts,
    flags,
    frame_of,
    once_each,
    places_in,
    share,
    taken,
)
from forensic.behaviour.tabulation import NEVER_OPENED, ORIG_PORT, RESP, is_filled, padded, tabulated
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.grouping import Indices
from forensic.tables.schemas.common import PROTO, TS

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

Columns = dict[str, Any]

_FEWEST_ATTEMPTS = 5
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
        NUMBER,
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
        Column("server_first", Kind.FLAG, "The server spoke first, in the first connection with data"),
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
        Column("encoded", Kind.REAL, "Share whose body is one Base64 value"),
        Column("user_agent", Kind.TEXT, "The first request's User-Agent"),
    ),
)


def _channels(facts: Facts) -> pl.DataFrame | None:
    every = by_channel(facts, "conn")
    carried = every.sum(talks := _carries_data(facts)) > 0
    kept = carried | (every.sizes() >= _FEWEST_ATTEMPTS)
    if not kept.any():
        return None
    firsts = every.firsts()
    standing = {name: values[kept] for name, values in _standing(facts, firsts, carried).items()}
    ends = facts.frame("conn", [*ENDS, "proto", NUMBER.name])[firsts[kept]]
    columns = {**ends.to_dict(), **standing, **_totals(facts, every.among(kept), talks)}
    columns |= _turns(facts, kept) | _tls(facts, kept) | _web(facts, kept)
    names = [columns.pop(name) for name in ("tls_name", "http_name") if name in columns] + _dns_name(facts, ends)
    if names:
        columns["server_name"] = reduce(lambda name, other: name.zip_with(name.is_not_null(), other), names)
    return frame_of(CHANNEL, columns)


def _carries_data(facts: Facts) -> Flags:
    return flags((facts.column("conn", "orig_bytes") > 0) | (facts.column("conn", "resp_bytes") > 0))


def _standing(facts: Facts, firsts: Indices, carried: Flags) -> Columns:
    """How each channel's ends stand among all the others. `firsts` has a row of `conn` for each channel."""
    client, server, port = (codes_of(facts.column("conn", name).gather(firsts)) for name in ENDS)
    channels = np.arange(len(firsts))
    pairs, clients, servers = (Groups.by(None, *keys) for keys in ((client, server), (None, client), (None, server)))
    is_new_pair = pairs.firsts()[pairs.number] == channels
    peers_of_client, peers_of_server = (side.sum(is_new_pair)[side.number] for side in (clients, servers))
    local_orig, local_resp = (flags(facts.column("conn", name))[firsts] for name in ("local_orig", "local_resp"))
    usual = is_usual(port)
    return {
        "usual_port": usual,
        "local_orig": local_orig,
        "outbound": ~local_resp & (local_orig | (peers_of_client >= peers_of_server)),
        "clients": peers_of_server,
        "unusual_peers": clients.sum(~usual)[clients.number],
        "also_usual": pairs.sum(usual & carried)[pairs.number] > (usual & carried),
    }


def _totals(facts: Facts, channels: Groups, talks: Flags) -> Columns:
    counted = ("orig_bytes", "resp_bytes", "orig_pkts", "resp_pkts")
    flows = padded(
        facts, "conn", "ts", *counted, "service", "history", "conn_state", "duration", "first_frame", "last_frame"
    )
    sent, received, out, back = (amounts(flows[name]) for name in counted)
    failed, midway = (flags(flows["conn_state"].is_in(states)) for states in (NEVER_OPENED, _JOINED_MIDWAY))
    times = flows["ts"].to_physical().to_numpy()
    start, end, connections = channels.least(times), channels.greatest(times), channels.sizes()
    orig_bytes, resp_bytes, packets = channels.sum(sent), channels.sum(received), channels.sum(out) + channels.sum(back)
    payload, mean, failures = orig_bytes + resp_bytes, orig_bytes / connections, channels.sum(failed)
    service, talking = channels.first(flows["service"]), channels.only(talks)
    unrecognised = flags(service.is_null()) & (talking.sum(~failed & ~midway) > 0)
    return {
        "ts": start,
        "end": end,
        "first_frame": channels.least(flows["first_frame"].to_numpy()),
        "last_frame": channels.greatest(flows["last_frame"].to_numpy()),
        "service": service,
        **({"unrecognised": unrecognised} if facts.has("conn", "service") else {}),
        "connections": connections,
        "failures": failures,
        "failed_share": failures / connections,
        "seconds": (end - start) // 1e6,
        "duration": channels.greatest(flows["duration"].to_numpy()),
        "orig_bytes": orig_bytes,
        "resp_bytes": resp_bytes,
        "upload_share": share(orig_bytes, payload),
        "size_spread": share(np.sqrt(np.maximum(channels.mean(np.square(sent, dtype=np.float64)) - mean**2, 0)), mean),
        "packets": packets,
        "bytes_per_packet": share(payload, packets),
        "server_first": once_each(talking.first(flows["history"]), _server_spoke_first),
    }


def _server_spoke_first(histories: pl.Series) -> pl.Series:
    return histories.cast(pl.String).str.strip_chars_start("^ShAaWw").str.starts_with("d")


def _turns(facts: Facts, kept: Flags) -> Columns:
    if not is_filled(facts, "burst", *ENDS, ORIG_PORT, "is_orig"):
        return {}
    bursts, led = by_channel(facts, "burst", kept), ~flags(facts.column("burst", "is_orig"))
    return {"server_turns": bursts.sum(led), "server_turn_share": bursts.mean(led)}


def _tls(facts: Facts, kept: Flags) -> Columns:
    if not is_filled(facts, "ssl", *ENDS, "server_name"):
        return {}
    hellos, rows = by_channel(facts, "ssl", kept), padded(facts, "ssl", "server_name", "client_alpn")
    named = hellos.only(~flags(is_address(rows["server_name"])))
    columns = {
        "tls_name": named.first(rows["server_name"]),
        "nameless_tls": (hellos.sizes() > 0) & (named.sizes() == 0),
        "alpn": hellos.sum(flags(rows["client_alpn"].is_not_null())) > 0,
    }
    subject, issuer = "certificate.subject", "certificate.issuer"
    if facts.has("ssl", "cert_chain_fps") and is_filled(facts, "x509", "fingerprint", subject, issuer):
        own = facts.column("x509", "fingerprint").filter(facts.column("x509", subject) == facts.column("x509", issuer))
        shown = facts.column("ssl", "cert_chain_fps").list.first()
        columns["self_signed"] = hellos.sum(flags(shown.is_in(own.implode()))) > 0
    return columns


def _web(facts: Facts, kept: Flags) -> Columns:
    if not is_filled(facts, "http", *ENDS, "host", "referrer", "user_agent"):
        return {}
    requests = by_channel(facts, "http", kept)
    by_address, posing = flags(facts.column("http", "by_address")), facts.column("http", "poses_as_browser")
    return {
        "http_name": requests.only(~by_address).first(facts.column("http", "host")),
        "requests": requests.sizes(),
        "by_address": requests.mean(by_address),
        "referred": requests.mean(flags(facts.column("http", "referrer").is_not_null())),
        "posing": requests.only(flags(posing.is_not_null())).mean(flags(posing)),
        **({"encoded": requests.mean(_is_base64(facts))} if facts.has("http", "opaque_body") else {}),
        "user_agent": requests.first(facts.column("http", "user_agent")),
    }


def _is_base64(facts: Facts) -> Flags:
    opaque = flags(facts.column("http", "opaque_body")).copy()
    bodies = facts.column("http", "request_body").gather(np.flatnonzero(opaque))
    opaque[opaque] = ~flags(bodies.str.contains("\\x", literal=True))
    return opaque


def _dns_name(facts: Facts, channels: pl.DataFrame) -> list[pl.Series]:
    if not (is_filled(facts, "dns") and facts.has("resolution")):
        return []
    answers, servers = codes_of(facts.column("resolution", "answer")), codes_of(channels[RESP].cast(pl.String))
    return [taken(facts.column("resolution", "query"), places_in((answers, answers), (servers, servers)))]


TABLES = (tabulated(CHANNEL, {"conn": ("ts", *ENDS, "proto", "conn_state", "orig_bytes", "resp_bytes")}, _channels),)
