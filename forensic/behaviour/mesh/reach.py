"""Who can hear whom. A node that shouts is taken for a neighbour by nodes that it cannot hear."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import around, marked
from forensic.behaviour.mesh.nodes import PERIOD, messages, table, with_node

_MOST_MISSED = 0.25  # of a node's frames, or the capture may have missed its answers too


def mesh_link(facts: Facts) -> pl.LazyFrame:
    links = table(facts, "forwarding").group_by(pl.col("ts").dt.truncate(PERIOD), node="sender", neighbour="relay")
    return links.agg(pl.col("handed", "accepted").sum())


def mesh_reach(facts: Facts) -> pl.LazyFrame:
    period = pl.col("ts").dt.truncate(PERIOD)
    hellos = messages(facts, "olsr", "babel").filter(pl.col("kind").is_in(["hello", "heard-you"]))
    named = hellos.select(period, "listed", admirer="node").explode("listed").unique().drop_nulls()
    lists = with_node(named.cast({"listed": pl.Categorical}), facts, "listed").select("ts", "admirer", "node")
    arp, links = table(facts, "arp"), table(facts, "mesh_link")
    asks = with_node(arp.filter(pl.col("operation") == "request"), facts, "target_ip").select(
        period, admirer="src_mac", node="node"
    )
    sends = links.select("ts", admirer="node", node="neighbour")
    answers = pl.concat(
        [
            lists.select("ts", admirer="node", node="admirer"),
            links.filter(pl.col("accepted") > 0).select("ts", admirer="node", node="neighbour"),
            arp.filter(pl.col("operation") == "reply").select("ts", admirer="dst_mac", node="src_mac"),
        ]
    )
    # Not to be listed means nothing if the list was cut short.
    lists = lists.join(
        hellos.group_by(period, "node").agg(pl.col("is_cut").all()).filter(~pl.col("is_cut")),
        on=["ts", "node"],
        how="semi",
    )
    approaches = marked(pl.concat([lists, asks, sends]).unique(), around(answers, PERIOD, 1), "answered")
    counts = (
        approaches.filter(pl.col("admirer") != pl.col("node"))
        .group_by("ts", "node")
        .agg(admirers=pl.len(), one_way=(~pl.col("answered")).sum())
    )
    audible = (
        table(facts, "radio")
        .group_by(period, node="station")
        .agg(pl.col("sent", "missed").sum(), pl.col("frame").min())
        .filter(pl.col("missed") <= _MOST_MISSED * (pl.col("sent") + pl.col("missed")))
    )
    return (
        audible.join(counts, on=["ts", "node"], how="left")
        .with_columns(pl.col("admirers", "one_way").fill_null(0), end=pl.col("ts") + PERIOD)
        .with_columns(peer_one_way=pl.col("one_way").quantile(0.75, "lower").over("ts"))
        .with_columns(against_peers=pl.col("one_way") / (pl.col("peer_one_way") + 1))
    )
