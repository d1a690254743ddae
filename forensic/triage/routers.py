"""Which link addresses can be cut off without cutting off machines behind them."""

from collections.abc import Sequence

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.triage.report import Node

_NO_ADDRESS = {"0.0.0.0", "::"}


def own_links(nodes: Sequence[Node], facts: Facts) -> frozenset[str]:
    """Those that carried no other machine's packets and spoke no routing protocol. A mesh station does both by nature.

    A router cannot be told from a man in the middle in this way, so neither is among them.
    """
    addresses = {address for node in nodes for address in node.addresses}
    wanted = pl.Series(sorted(addresses), dtype=pl.Categorical).implode()

    def rows(table: str, link: str, *others: str) -> list[tuple[str, ...]]:
        if not facts.has(table, link, *others):
            return []
        return facts.frame(table, [link, *others]).filter(pl.col(link).is_in(wanted)).drop_nulls().unique().rows()

    stations = {link for (link,) in rows("radio", "station")}
    if not facts.has("conn", "orig_l2_addr", "resp_l2_addr"):
        return frozenset(stations)
    owner = {address: node.addresses for node in nodes for address in node.addresses}
    carried = [*rows("conn", "orig_l2_addr", "id.orig_h"), *rows("conn", "resp_l2_addr", "id.resp_h")]
    routers = {link for link, ip in carried if ip not in owner[link] and ip not in _NO_ADDRESS}
    routers.update(link for (link,) in rows("routing", "src_mac"))
    links = {address for address in addresses if all(len(group) == 2 for group in address.split(":"))}
    return frozenset(stations | (links - routers))
