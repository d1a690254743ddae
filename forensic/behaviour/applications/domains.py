"""What each client asked under each registered domain, and the text that came back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.applications.name_shapes import NO_DOMAIN, shapes_of
from forensic.behaviour.groups import Flags, Groups, flags, frame_of, places_in
from forensic.behaviour.tabulation import ORIG, PORT, RESP, is_filled, padded, tabulated
from forensic.tables.codes import NULL, codes_of
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.grouping import number_pairs
from forensic.tables.schemas.common import FRAME, TS

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_LINK_PORTS = [137, 5353, 5355]  # NetBIOS, mDNS and LLMNR
_ADDRESS_TYPES = [1, 28]
# SRV is not among these: service look-ups proper are left out by their names.
_EVERYDAY_TYPES = [*_ADDRESS_TYPES, 2, 6, 12, 35, 43, 48, 64, 65]
_TXT, _NXDOMAIN = 16, 3
_LONG = 48
_CLIENT = Column("id.orig_h", Kind.ADDRESS, "The client")
_RESOLVER = Column("id.resp_h", Kind.ADDRESS, "The server that it asked")

RESOLUTION = Table(
    "resolution",
    "One row for each name and each answer to a query for its address",
    (Column("query", Kind.TEXT, "The name"), Column("answer", Kind.TEXT, "An address, or an alias on the way to one")),
)
DOMAIN = Table(
    "dns_domain",
    "One row for each client and registered domain that it asked about; reverse and service look-ups are left out",
    (
        TS,
        Column("end", Kind.TIME, "The last query"),
        _CLIENT,
        _RESOLVER,
        FRAME,
        Column("domain", Kind.TEXT, f"The registered domain, or `{NO_DOMAIN}`"),
        Column("domain_randomness", Kind.REAL, "Share of rare letter pairs in it: words 0.1, random text 0.5"),
        Column("example", Kind.TEXT, "The first name asked for"),
        Column("queries", Kind.COUNT, "Queries"),
        Column("names", Kind.COUNT, "Distinct names"),
        Column("long_names", Kind.COUNT, f"Those with {_LONG} characters or more before the domain"),
        Column("data_names", Kind.COUNT, "Those asked for a type that can hold any data: TXT, NULL, MX, CNAME, ..."),
        Column("subdomain_bytes", Kind.COUNT, "Characters before the domain, over all distinct names"),
        Column("subdomain_length", Kind.REAL, "The same for each name, on average"),
        Column("randomness", Kind.REAL, "Share of rare letter pairs in those characters"),
        Column("nonexistent", Kind.FLAG, "Some name got NXDOMAIN, and none got an address"),
        Column("resolved_share", Kind.REAL, "Share of the names that got an address"),
        Column("used_share", Kind.REAL, "Share of the names that led to an address which some host connected to"),
        Column("relayed", Kind.FLAG, "The client was itself asked about this domain, so it is a resolver"),
    ),
)
TEXT = Table(
    "dns_text",
    "One row for each TXT record in an answer",
    (
        TS,
        _CLIENT,
        _RESOLVER,
        FRAME,
        Column("query", Kind.TEXT, "The name asked for"),
        Column("text", Kind.TEXT, "The record's strings, joined"),
    ),
)


def _resolutions(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "dns"):
        return None
    lookups = facts.frame("dns", ["query", "answers"]).filter(facts.column("dns", "qtype").is_in(_ADDRESS_TYPES))
    answers = lookups.explode("answers").drop_nulls().rename({"answers": "answer"})
    return answers[number_pairs(codes_of(answers["query"]), codes_of(answers["answer"]))[1]]


def _domains(facts: Facts) -> pl.DataFrame | None:
    queries = padded(facts, "dns", "ts", ORIG, RESP, PORT, "frame", "query", "qtype", "rcode")
    rows = np.flatnonzero(_is_unicast(queries) & flags(queries["query"].is_not_null()))
    if not len(rows):
        return None
    names = Groups.by(rows, None, codes_of(queries["query"]))
    shapes = _shapes(queries["query"].gather(names.firsts()), facts)
    name = np.zeros(queries.height, np.int64)
    name[rows] = names.number
    client, domain = codes_of(queries[ORIG]), codes_of(shapes["domain"])[name]
    rows = rows[~flags(shapes["is_special"])[names.number]]
    domains, asked = Groups.by(rows, client, domain), Groups.by(rows, client, name)
    is_new = np.zeros(queries.height, np.bool_)
    is_new[asked.firsts()] = True
    distinct, firsts = domains.only(is_new), domains.firsts()
    carries_data = ~np.isin(codes_of(queries["qtype"]), [*_EVERYDAY_TYPES, NULL])
    length, randomness = (shapes[column].to_numpy()[name] for column in ("length", "randomness"))
    characters, times = distinct.sum(length), queries["ts"].to_physical().to_numpy()
    missing, resolved = codes_of(queries["rcode"]) == _NXDOMAIN, flags(shapes["resolved"])[name]
    resolver = codes_of(queries[RESP])
    passed = rows[(resolver != client)[rows]]
    columns = {
        **queries.select(ORIG, RESP, "frame", example="query")[firsts].to_dict(),
        **shapes.select("domain", "domain_randomness")[name[firsts]].to_dict(),
        "ts": domains.least(times),
        "end": domains.greatest(times),
        "queries": domains.sizes(),
        "names": distinct.sizes(),
        "long_names": distinct.sum(length >= _LONG),
        "data_names": np.bincount(domains.number[np.searchsorted(rows, asked.firsts())], asked.sum(carries_data) > 0),
        "subdomain_bytes": characters,
        "subdomain_length": distinct.mean(length),
        "randomness": distinct.sum(length * randomness) / np.maximum(characters, 1),
        "nonexistent": (domains.sum(missing) > 0) & (domains.sum(resolved) == 0),
        "resolved_share": distinct.mean(resolved),
        "used_share": distinct.mean(flags(shapes["used"])[name]),
        "relayed": places_in((resolver[passed], domain[passed]), (client[firsts], domain[firsts])) >= 0,
    }
    return frame_of(DOMAIN, columns)


def _is_unicast(queries: pl.DataFrame) -> Flags:
    return ~np.isin(codes_of(queries[PORT]), _LINK_PORTS)


def _shapes(names: pl.Series, facts: Facts) -> pl.DataFrame:
    resolved = used = names.clear()
    if facts.has("resolution"):
        resolved = facts.column("resolution", "query")
        servers = padded(facts, "conn", RESP)[RESP].unique().cast(pl.String)
        used = resolved.filter(facts.column("resolution", "answer").is_in(servers.implode()))
    return shapes_of(names).with_columns(
        is_special=names.str.contains(r"(?:^|\.)_|\.arpa$"),
        resolved=names.is_in(resolved.implode()),
        used=names.is_in(used.implode()),
    )


def _texts(facts: Facts) -> pl.DataFrame | None:
    queries = padded(facts, "dns", "ts", ORIG, RESP, PORT, "frame", "query", "qtype", "answers")
    rows = np.flatnonzero(_is_unicast(queries) & (codes_of(queries["qtype"]) == _TXT))
    if not len(rows):
        return None
    records = queries[rows].explode("answers").filter(pl.col("answers").str.starts_with("TXT "))
    return records.with_columns(text=pl.col("answers").str.replace_all(r"(?:^| )TXT [0-9]+ ", ""))


TABLES = (
    tabulated(RESOLUTION, {"dns": ("query", "answers", "qtype")}, _resolutions),
    tabulated(DOMAIN, {"dns": ("ts", "id.orig_h", "id.resp_h", "query")}, _domains),
    tabulated(TEXT, {"dns": ("ts", "id.orig_h", "query", "answers", "qtype")}, _texts),
)
