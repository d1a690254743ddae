"""What RPL nodes claim: who is the root, how near it they are, and which version is current.

https://www.rfc-editor.org/rfc/rfc6550#section-8.2
"""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import either_side
from forensic.behaviour.mesh.nodes import messages, table, with_node

ALL_RPL_NODES = "ff02::1a"
INFINITE_RANK = 0xFFFF

_DEFAULT_STEP = 256
_RECENT_CLAIMS = 5


def _advertisements(facts: Facts) -> pl.LazyFrame:
    dios = messages(facts, "rpl").filter(pl.col("kind") == "dio")
    return dios.select("ts", "frame", "node", "rank_step", dodag="target", rank="metric", version="sequence")


def _parent_choices(facts: Facts) -> pl.LazyFrame:
    """A node registers with its parent, or names it to the root. With no lifetime it is leaving one."""
    daos = messages(facts, "rpl").filter(pl.col("kind") == "dao", pl.col("lifetime") > 0)
    parent = pl.coalesce(pl.col("listed").list.first().cast(pl.Categorical), "receiver")
    return with_node(daos.select("frame", "node", address=parent), facts, "address", "parent").drop("address")


def rpl_root(facts: Facts) -> pl.LazyFrame:
    """An impostor can copy the root's rank, but it comes later, and has a parent."""
    speakers = (
        _advertisements(facts)
        .group_by("node", "dodag")
        .agg(pl.col("frame").min(), pl.col("rank").min(), step=pl.col("rank_step").max().fill_null(_DEFAULT_STEP))
    )
    children = _parent_choices(facts).select("node", has_parent=True).unique()
    candidates = with_node(speakers, facts, "dodag", "namesake").join(children, on="node", how="left")
    return (
        candidates.with_columns(is_named=pl.col("namesake") == pl.col("node"))
        .filter(pl.col("is_named") | (pl.col("has_parent").is_null() & (pl.col("rank") <= pl.col("step"))))
        .sort(~pl.col("is_named"), "frame")
        .unique("dodag", keep="first")
    )


def _with_root(facts: Facts) -> pl.LazyFrame:
    roots = table(facts, "rpl_root").select("dodag", root="node")
    joined = _advertisements(facts).join(roots, on="dodag", how="left", maintain_order="left")
    return joined.with_columns(is_root=pl.col("node").eq_missing(pl.col("root")))


def rank_claim(facts: Facts) -> pl.LazyFrame:
    declared = pl.col("rank_step").filter(pl.col("rank_step") > 0)
    step = pl.coalesce(
        pl.col("rank_step").filter("is_root", pl.col("rank_step") > 0).min().over("dodag"),
        declared.median().over("dodag"),
        _DEFAULT_STEP,
    )
    claims = _with_root(facts).filter(pl.col("rank") < INFINITE_RANK).with_columns(step=step).collect().lazy()
    lowest = claims.group_by("dodag", "node").agg(pl.col("rank").min()).sort("rank", "node")
    best_two = lowest.group_by("dodag").agg(
        leader=pl.col("node").first(), best=pl.col("rank").first(), second=pl.col("rank").slice(1, 1).first()
    )
    # With the root out of earshot its rank is still known: it is one step.
    unheard_root = pl.when(pl.col("root").is_null()).then("step")
    best_other = pl.min_horizontal(
        pl.when(pl.col("node") == pl.col("leader")).then("second").otherwise("best"), unheard_root
    )
    rows = claims.filter(~pl.col("is_root")).join(best_two, on="dodag", maintain_order="left")
    rows = either_side(rows, _parent_choices(facts), "frame", ["node"], "parent")
    has_moved = (pl.col("parent_before") != pl.col("parent_after")).fill_null(False)
    rows = rows.with_columns(parent=pl.when(~has_moved).then("parent_before"))
    rows = either_side(rows, claims.select("frame", "rank", parent="node"), "frame", ["parent"], "rank")
    inverted = (pl.col("rank") <= pl.col("parent_rank")).fill_null(False).cast(pl.Float64)
    return rows.with_columns(
        best_other=best_other,
        parent_rank=pl.when(pl.col("rank_before").is_not_null()).then(pl.min_horizontal("rank_before", "rank_after")),
    ).with_columns(
        hops_below_best=(pl.col("rank") - pl.col("best_other")) / pl.col("step"),
        hops_below_parent=(pl.col("rank") - pl.col("parent_rank")) / pl.col("step"),
        inverted_share=inverted.rolling_sum(_RECENT_CLAIMS, min_samples=1).over("node") / _RECENT_CLAIMS,
    )


def version_claim(facts: Facts) -> pl.LazyFrame:
    roots_word = pl.when("is_root").then("version")
    rows = _with_root(facts).with_columns(
        root_version=roots_word.forward_fill().over("dodag"),
        root_next=roots_word.backward_fill().over("dodag"),
        is_new=pl.col("version").is_first_distinct().over("dodag"),
        own_before=pl.col("version").shift().over("dodag", "node"),
    )
    ahead = ((pl.col("version") - pl.col("root_version")) % 256).is_between(1, 127)
    # A node's first word may be left over from before the root restarted.
    return rows.filter("is_new", ahead, ~pl.col("is_root"), pl.col("own_before").is_not_null()).with_columns(
        contradicted=(pl.col("root_next") != pl.col("version")).fill_null(False)
    )
