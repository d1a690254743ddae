"""What each client asked under each registered domain, and the text that came back."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.applications.name_shapes import NO_DOMAIN, shapes_of
from forensic.behaviour.derivation import DerivedTable
from forensic.behaviour.network.tabulation import is_filled, padded
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.frames import schema_of
from forensic.tables.schemas.common import FRAME, TS

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_LINK_PORTS = [137, 5353, 5355]  # NetBIOS, mDNS and LLMNR
_EVERYDAY_TYPES = [1, 2, 6, 12, 28, 32, 33, 35, 43, 48, 64, 65]  # addresses, delegation, pointers and services
_TXT, _SRV, _NXDOMAIN = 16, 33, 3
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


def _resolutions(facts: Facts) -> pl.DataFrame:
    lookups = facts.frame("dns", ["query", "answers", "qtype"]).lazy().filter(pl.col("qtype").is_in([1, 28]))
    return lookups.select("query", answer="answers").explode("answer").drop_nulls().unique().collect()


def _domains(facts: Facts) -> pl.DataFrame:
    if not is_filled(facts, "dns", "query"):
        return schema_of(DOMAIN).to_frame()
    asked = _names_by_client(facts)
    length, used = pl.col("length"), pl.col("used")
    domains = (
        asked.lazy()
        .join(_shapes(asked["query"].unique(), facts), on="query", maintain_order="left")
        .group_by("id.orig_h", "domain", maintain_order=True)
        .agg(
            pl.min("ts"),
            pl.max("end"),
            pl.first("id.resp_h", "frame", "domain_randomness"),
            pl.sum("queries", "data_names", "long_names", "rare_pairs"),
            pl.col("nonexistent", "resolved").any(),
            example=pl.first("query"),
            names=pl.len(),
            subdomain_bytes=length.sum(),
            used_share=used.mean(),
        )
        .with_columns(
            subdomain_length=pl.col("subdomain_bytes") / pl.col("names"),
            randomness=pl.col("rare_pairs") / pl.col("subdomain_bytes").clip(1),
            nonexistent=pl.col("nonexistent") & ~pl.col("resolved"),
        )
        .collect()
    )
    domain = pl.col("domain").hash()
    client, resolver = (domain ^ pl.col(side).to_physical().cast(pl.UInt64) for side in ("id.orig_h", "id.resp_h"))
    relayed = client.is_in(resolver.filter(client != resolver).implode())
    return domains.with_columns(relayed=relayed).select(*DOMAIN.by_name).cast(schema_of(DOMAIN))


def _names_by_client(facts: Facts) -> pl.DataFrame:
    queries = padded(facts, "dns", "ts", "id.orig_h", "id.resp_h", "id.resp_p", "frame", "query", "qtype", "rcode")
    qtype = pl.col("qtype")
    return (
        queries.lazy()
        .filter(~pl.col("id.resp_p").is_in(_LINK_PORTS).fill_null(False), pl.col("query").is_not_null())
        # Service look-ups proper are dropped by their names, so any SRV query that is left is not one.
        .with_columns(
            data_names=~qtype.is_in(_EVERYDAY_TYPES) | (qtype == _SRV), nonexistent=pl.col("rcode") == _NXDOMAIN
        )
        .group_by("id.orig_h", "query", maintain_order=True)
        .agg(
            pl.min("ts"),
            pl.first("id.resp_h", "frame"),
            pl.col("data_names", "nonexistent").any(),
            end=pl.max("ts"),
            queries=pl.len(),
        )
        .collect()
    )


def _shapes(names: pl.Series, facts: Facts) -> pl.LazyFrame:
    names = names.filter(~names.str.contains(r"(?:^|\.)_|\.arpa$"))
    types = {"domain": pl.String, "length": pl.Int64, "randomness": pl.Float64, "domain_randomness": pl.Float64}
    shapes = pl.DataFrame(shapes_of(names.str.to_lowercase().to_list()), types).with_columns(query=names)
    answers = (
        facts.frame("resolution", RESOLUTION.by_name) if facts.has("resolution") else schema_of(RESOLUTION).to_frame()
    )
    servers = facts.column("conn", "id.resp_h").unique() if facts.has("conn", "id.resp_h") else pl.Series()
    used = answers["query"].filter(answers["answer"].is_in(servers.cast(pl.String).implode()))
    return shapes.lazy().with_columns(
        long_names=pl.col("length") >= _LONG,
        rare_pairs=(pl.col("randomness") * pl.col("length")).round().cast(pl.Int64),
        resolved=pl.col("query").is_in(answers["query"].implode()),
        used=pl.col("query").is_in(used.implode()),
    )


def _texts(facts: Facts) -> pl.DataFrame:
    wanted = facts.column("dns", "qtype") == _TXT
    if not wanted.any():
        return schema_of(TEXT).to_frame()
    rows = padded(facts, "dns", "ts", "id.orig_h", "id.resp_h", "id.resp_p", "frame", "query", "answers").lazy()
    return (
        rows.filter(wanted, ~pl.col("id.resp_p").is_in(_LINK_PORTS).fill_null(False))
        .explode("answers")
        .filter(pl.col("answers").str.starts_with("TXT "))
        .with_columns(text=pl.col("answers").str.replace_all(r"(?:^| )TXT [0-9]+ ", ""))
        .select(*TEXT.by_name)
        .collect()
    )


TABLES = (
    DerivedTable(RESOLUTION, {"dns": ("query", "answers", "qtype")}, _resolutions),
    DerivedTable(DOMAIN, {"dns": ("ts", "id.orig_h", "id.resp_h", "query")}, _domains),
    DerivedTable(TEXT, {"dns": ("ts", "id.orig_h", "query", "answers", "qtype")}, _texts),
)
