"""How many control messages each node begins, against its peers, its own past and the protocol's timers."""

from datetime import timedelta

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import around, marked
from forensic.behaviour.mesh.nodes import MINUTE, PERIOD, messages, table, with_node
from forensic.behaviour.mesh.rpl import ALL_RPL_NODES

# Messages in a period at ordinary timer settings. A faster network shows in its peers.
_ALLOWED = {
    ("aodv", "hello"): 10,
    ("aodv", "request"): 10,
    ("olsr", "hello"): 5,
    ("babel", "hello"): 10,
    ("ospf", "hello"): 10,
    ("batman", "hello"): 20,
    ("zigbee", "hello"): 5,
    ("rpl", "dis"): 4,
    ("rpl", "dio"): 8,
}
_SAME_FRAME = timedelta(milliseconds=30)
_KIND = ("protocol", "kind")
_LINK = ("node", "sender", "vlan")


def mesh_control(facts: Facts) -> pl.LazyFrame:
    allowed = pl.LazyFrame(
        [(*kind, count) for kind, count in _ALLOWED.items()],
        {"protocol": pl.Categorical, "kind": pl.Categorical, "allowed": pl.Int64},
        orient="row",
    )
    routing = messages(facts).collect().lazy()
    # A unicast DIO is a probe or an answer.
    spoken = routing.filter(
        pl.col("kind").is_in(["hello", "dis"]) | ((pl.col("kind") == "dio") & (pl.col("receiver") == ALL_RPL_NODES))
    )
    begun = pl.concat(
        [spoken.select("ts", "frame", *_KIND, *_LINK, is_absent=False), _requests(routing, facts)], how="diagonal"
    )
    if not facts.has("radio"):  # then other monitors' copies have not been removed
        begun = begun.filter((pl.col("ts").diff().over(*_KIND, *_LINK).abs() > _SAME_FRAME).fill_null(True))
    is_rpl = pl.col("protocol") == "rpl"
    start = pl.when(is_rpl).then(pl.col("ts").dt.truncate(MINUTE)).otherwise(pl.col("ts").dt.truncate(PERIOD))
    counts = (
        begun.group_by(*_KIND, *_LINK, start.alias("period"))
        .agg(
            pl.col("frame", "ts").min(),
            end=pl.col("ts").max(),
            messages=pl.len(),
            absent_targets=pl.col("is_absent").sum(),
        )
        .collect()
        .lazy()
    )
    speakers = pl.concat([routing.select("protocol", "node"), counts.select("protocol", "node")]).unique()
    counts = counts.join(speakers.group_by("protocol").len("speakers"), on="protocol").join(allowed, on=_KIND)
    habits = counts.group_by(*_KIND, *_LINK, "speakers").agg(pl.col("messages").quantile(0.75, "lower"))
    own = pl.col("messages").quantile(0.25, "lower").over(*_KIND, *_LINK)
    rows = (
        counts.join(habits.group_by(_KIND).agg(habit=_median_node()), on=_KIND)
        .join(counts.group_by(*_KIND, "period").agg(now=_median_node()), on=[*_KIND, "period"])
        .with_columns(usual=pl.max_horizontal("allowed", "habit", "now"), peers=pl.col("speakers") - 1)
        .with_columns(against_usual=pl.col("messages") / pl.col("usual"), against_self=pl.col("messages") / own)
    )
    return _with_provocation(rows, facts)


def _median_node() -> pl.Expr:
    """The lower median of `messages`, where a speaker with no row sent none."""
    middle = pl.max_horizontal(pl.col("speakers").first(), pl.len()) // 2
    return pl.col("messages").sort(descending=True).slice(middle, 1).first().fill_null(0)


def _requests(routing: pl.LazyFrame, facts: Facts) -> pl.LazyFrame:
    """Each AODV request once, charged to the node that first sent it or, if that was not heard, to its origin."""
    aodv = routing.filter(pl.col("protocol") == "aodv")
    is_first_hop = pl.col("hops") == 0
    is_first_heard = (~is_first_hop.any() & (pl.col("frame") == pl.col("frame").min())).over("origin", "serial")
    requests = (
        with_node(aodv.filter(pl.col("kind") == "request"), facts, "origin", "originator")
        .filter(is_first_hop | is_first_heard)
        .with_columns(node=pl.when(is_first_hop).then("node").otherwise("originator"))
    )
    known = pl.concat(
        [
            aodv.select(target="sender"),
            aodv.select(target="origin"),
            aodv.filter(pl.col("kind") == "reply").select("target"),
            *(table(facts, "forwarding").select(target=end) for end in ("source", "destination")),
        ]
    )
    is_absent = ~pl.col("is_known") & (pl.col("frame") == pl.col("frame").min().over("node", "target"))
    return marked(requests, known, "is_known").select("ts", "frame", *_KIND, "node", is_absent=is_absent)


def _with_provocation(rows: pl.LazyFrame, facts: Facts) -> pl.LazyFrame:
    """Each solicitation and each new version restarts every hearer's Trickle timer (RFC 6550, section 8.3)."""
    soliciting = rows.filter(pl.col("kind") == "dis", pl.col("against_usual") > 2).select("ts")
    causes = around(pl.concat([soliciting, table(facts, "version_claim").select("ts")]), MINUTE, 1)
    rows = marked(rows, causes.select(period="ts"), "provoked")
    return rows.with_columns(pl.col("provoked") & (pl.col("kind") == "dio"))
