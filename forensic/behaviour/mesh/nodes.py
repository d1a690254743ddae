"""Which link address owns which IP address. Only what travels a single hop can tell."""

from datetime import timedelta
from ipaddress import IPv6Address

import polars as pl

from forensic.behaviour.catalogue import DERIVED_TABLES
from forensic.behaviour.facts import Facts
from forensic.tables.frames import schema_of
from forensic.tables.schemas import TABLES

PERIOD = timedelta(seconds=10)
MINUTE = timedelta(minutes=1)


def table(facts: Facts, name: str) -> pl.LazyFrame:
    """All of its columns. What the input cannot supply is empty, or null."""
    blank = pl.DataFrame(schema=schema_of(TABLES.get(name) or DERIVED_TABLES[name].table))
    at_hand = [column for column in blank.columns if facts.has(name, column)]
    return pl.concat([blank, facts.frame(name, at_hand)], how="diagonal").lazy()


def with_node(rows: pl.LazyFrame, facts: Facts, address: str, name: str = "node") -> pl.LazyFrame:
    """Adds the node that an address belongs to; an address of no known node stands for itself."""
    owners = table(facts, "mesh_address").select(pl.col("address").alias(address), owner_="node")
    joined = rows.join(owners, on=address, how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("owner_", address).alias(name)).drop("owner_")


def messages(facts: Facts, *protocols: str) -> pl.LazyFrame:
    """Routing messages in the order of the capture, each with the node that sent it."""
    rows = table(facts, "routing")
    rows = rows.filter(pl.col("protocol").is_in(protocols)) if protocols else rows
    return with_node(rows, facts, "sender").with_columns(node=pl.coalesce("src_mac", "node"))


def is_first_hand() -> pl.Expr:
    """Whether a message's transmitter is surely its IP source. A unicast may have been routed."""
    is_on_link = pl.col("receiver").cast(pl.String).str.contains(r"^(224\.|ff02:|fe80:)")
    return (pl.col("dst_mac") == "ff:ff:ff:ff:ff:ff").fill_null(False) | is_on_link


def owners_of(uses: pl.LazyFrame, *scope: str | pl.Expr) -> pl.LazyFrame:
    """From rows of `node`, `name` and `frame`: a name belongs to its user with the fewest other names, or the first."""
    return (
        uses.group_by("node", "name", *scope)
        .agg(pl.col("frame").min())
        .with_columns(names=pl.len().over("node", *scope))
        .sort("names", "frame")
        .unique("name", keep="first")
        .sort("frame")
        .unique(["node", *scope], keep="first")
        .select("node", "name")
    )


def mesh_address(facts: Facts) -> pl.LazyFrame:
    routing, forwarding = table(facts, "routing"), table(facts, "forwarding")
    stations = pl.concat([table(facts, "radio").select("station"), forwarding.select(station="relay")]).unique()
    asked = table(facts, "arp").filter(pl.col("operation") == "request", pl.col("sender_ip") != "0.0.0.0")
    uses = pl.concat(
        [
            routing.filter(is_first_hand()).select("frame", node="src_mac", name="sender"),
            asked.select("frame", node="src_mac", name="sender_ip").join(
                stations, left_on="node", right_on="station", how="semi"
            ),
        ]
    )
    distinct = uses.drop_nulls().group_by("node", "name").agg(pl.col("frame").min())
    spoken = owners_of(distinct.with_columns(is_ipv6=pl.col("name").cast(pl.String).str.contains(":")), "is_ipv6")
    seen = [routing.select(name="sender"), *(forwarding.select(name=end) for end in ("source", "destination"))]
    built = _built_on_link_addresses(
        pl.concat(seen).unique().drop_nulls().collect()["name"], stations.collect()["station"]
    )
    return pl.concat([built, spoken]).unique("name", keep="first").select("node", address="name")


def _built_on_link_addresses(addresses: pl.Series, stations: pl.Series) -> pl.LazyFrame:
    """6LoWPAN makes an address of any prefix and the station's own (RFC 4944, section 6)."""
    known = set(stations)
    pairs = [(link, address) for address in addresses if (link := link_address_in(address)) in known]
    return pl.LazyFrame(pairs, {"node": pl.Categorical, "name": pl.Categorical}, orient="row")


def link_address_in(address: str) -> str:
    try:
        interface = IPv6Address(address).packed[8:]
    except ValueError:
        return ""
    if interface.startswith(b"\0\0\0\xff\xfe\0"):
        return interface[6:].hex(":")
    return bytes([interface[0] ^ 2, *interface[1:]]).hex(":")
