"""Which link addresses can be cut off without cutting off machines behind them."""

from collections.abc import Sequence

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.tables.addresses import NO_ADDRESS
from forensic.triage.report import Node


def own_links(nodes: Sequence[Node], facts: Facts) -> frozenset[str]:
    """Those seen to carry their node's packets and no other's, with no sign of a router; and a mesh's stations.

    A man in the middle cannot be told from a router in this way, so it is not among them.
    """
    owner = {address: node.addresses for node in nodes for address in node.addresses}
    wanted = pl.Series(list(owner), dtype=pl.Categorical).implode()

    def rows(table: str, link: str, *others: str) -> list[tuple[str, ...]]:
        if not facts.has(table, link, *others):
            return []
        return facts.frame(table, [link, *others]).filter(pl.col(link).is_in(wanted)).drop_nulls().unique().rows()

    carried = [*rows("conn", "orig_l2_addr", "id.orig_h"), *rows("conn", "resp_l2_addr", "id.resp_h")]
    routers = {link for link, ip in carried if ip not in owner[link] and ip not in NO_ADDRESS}
    routers.update(link for (link,) in rows("routing", "src_mac"))
    routers.update(link for link, _ in rows("icmp", "sender_mac", "router_lifetime"))
    if facts.has("dhcp", "routers"):
        routers.update(each for ip in facts.column("dhcp", "routers").explode().unique() for each in owner.get(ip, ()))
    hosts = {link for link, ip in carried if ip in owner[link]} - routers
    return frozenset(hosts | {link for (link,) in rows("radio", "station")})
