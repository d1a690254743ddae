"""Routing messages that are not from the node that they name."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.nodes import is_first_hand, messages, owners_of, table

_NEW_STATE = 3590  # seconds left to live. After a restart a router also replaces its old advertisements
_FIGHT_BACK = "10s"
_LINK = ("protocol", "vlan", "is_ipv6")


def borrowed_name(facts: Facts) -> pl.LazyFrame:
    routing = (
        table(facts, "routing")
        .filter(pl.col("src_mac").is_not_null(), is_first_hand())
        .with_columns(
            pl.col("vlan").fill_null(-1), node="src_mac", is_ipv6=pl.col("sender").cast(pl.String).str.contains(":")
        )
    )
    borrowed = (_borrowed(routing, column) for column in ("router", "sender"))
    return pl.concat(borrowed).unique("frame", keep="first", maintain_order=True)


def _borrowed(routing: pl.LazyFrame, column: str) -> pl.LazyFrame:
    uses = routing.select("ts", "frame", "node", *_LINK, name=column).drop_nulls()
    own_use = uses.join(owners_of(uses, *_LINK), on=["node", "name"], how="semi")
    owners = own_use.group_by("node", "name", *_LINK).agg(last=pl.col("frame").max()).collect().lazy()
    rows = uses.join(owners.rename({"node": "owner"}), on=["name", *_LINK]).filter(pl.col("node") != pl.col("owner"))
    rows = rows.join(owners, on=["node", *_LINK], suffix="_own")
    # An address that changes hands is no theft: both must go on under their own names.
    overlaps = pl.min_horizontal("last", "last_own") > pl.col("frame").min()
    return rows.filter(overlaps.over("node", "name")).select("ts", "frame", "node", "protocol", "name", "owner")


def disowned_state(facts: Facts) -> pl.LazyFrame:
    """A router that is sent a newer advertisement in its own name answers with a newer still (RFC 2328, 13.4)."""
    state = ["origin", "target", "serial"]
    updates = messages(facts, "ospf").filter(pl.col("kind") == "update").sort("ts", "frame")
    authored = updates.filter(pl.col("router") == pl.col("origin"))
    first_copies = updates.filter(pl.struct(*state, "sequence").is_first_distinct())
    unowned = first_copies.join(authored, on=[*state, "sequence"], how="anti", maintain_order="left")
    replacements = authored.select("ts", *state, owner="node", replacement="sequence")
    return (
        unowned.filter(pl.col("lifetime") >= _NEW_STATE)
        .join_asof(replacements, on="ts", by=state, strategy="forward", tolerance=_FIGHT_BACK, check_sortedness=False)
        .filter(pl.col("replacement") == pl.col("sequence") + 1)
        .with_columns(router="origin")
    )
