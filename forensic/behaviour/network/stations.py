"""What the traffic shows of a station: whether it is there at all, and whether it routes."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.tabulation import ORIG, RESP, among, padded
from forensic.tables.addresses import UNICAST_MAC

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_MOST_OWN_ADDRESSES = 4


def heard(addresses: pl.Series, facts: Facts) -> pl.Series:
    """Those of the IP addresses that sent anything."""
    if addresses.is_empty():
        return addresses
    conn, wanted = padded(facts, "conn", ORIG, RESP, "orig_pkts", "resp_pkts"), addresses.unique()
    senders = (
        conn[ORIG].filter(conn["orig_pkts"].ne_missing(0)),
        conn[RESP].filter(conn["resp_pkts"] > 0),
        padded(facts, "arp", "sender_ip").to_series(),
    )
    found = pl.concat([each.filter(each.is_in(wanted.implode())) for each in senders])
    return found.unique()


def routers(macs: pl.Series, facts: Facts) -> pl.DataFrame:
    """`mac` and `routes_since`, for those of the link addresses that are handed packets for other networks."""
    names = ("ts", RESP, "resp_l2_addr")
    if not facts.has("conn", *names, ORIG):
        return pl.DataFrame(schema={"mac": pl.Categorical(), "routes_since": pl.Datetime("us", "UTC")})
    macs = macs.unique()
    unicast = macs.filter(macs.cast(pl.String).str.contains(UNICAST_MAC))
    leaves = pl.col("local_orig") & ~pl.col("local_resp")
    is_ipv4 = pl.col(RESP).unique().cast(pl.String).str.contains(".", literal=True)
    return (
        facts.frame("conn", [*names, "local_orig", "local_resp"])
        .filter(among("resp_l2_addr", unicast))
        .group_by(mac="resp_l2_addr")
        .agg(
            routes=leaves.any() | (is_ipv4.sum() > _MOST_OWN_ADDRESSES),
            routes_since=pl.col("ts").filter(leaves).min().fill_null(pl.col("ts").min()),
        )
        .filter("routes")
        .drop("routes")
    )
