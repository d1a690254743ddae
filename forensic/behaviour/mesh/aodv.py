"""AODV replies that promise a fresher route than anyone has heard of.

A sequence number comes from the destination, and never goes down: https://www.rfc-editor.org/rfc/rfc3561#section-6.1
"""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.nodes import messages, table

_MARGIN = 10  # each broken link adds one without the destination knowing
_SOON = "30s"
_LEAST_SWALLOWED = 3


def route_claim(facts: Facts) -> pl.LazyFrame:
    aodv = messages(facts, "aodv").filter(pl.col("kind").is_in(["hello", "request", "reply"]))
    is_request = pl.col("kind") == "request"
    place = ("ts", "frame", "node", "kind", "hops")
    about_targets = aodv.select(
        *place,
        pl.col("sequence").fill_null(0),
        asker="origin",
        destination="target",
        is_own=pl.col("sender") == pl.col("target"),
    )
    about_origins = aodv.filter(is_request).select(
        *place, sequence="origin_sequence", asker="origin", destination="origin", is_own=True
    )
    words = pl.concat([about_targets, about_origins]).sort("ts", "frame").collect().lazy()
    highest = pl.col("sequence").cum_max().shift().over("destination").fill_null(0)
    claims = (
        words.with_columns(lead=pl.col("sequence") - highest)
        .filter(pl.col("kind") == "reply", ~pl.col("is_own"), pl.col("lead") >= _MARGIN)
        .collect()
        .lazy()
    )
    owners = words.filter("is_own").select("ts", "destination", owners_word="sequence")
    doubts = words.filter(is_request, pl.col("hops") == 0, ~pl.col("is_own")).select(
        "ts", "node", "destination", own_word="sequence"
    )
    handled = table(facts, "relaying").group_by("node", "destination").agg(pl.col("forwarded", "unexplained").sum())
    belied_by = (
        pl.when(pl.col("owners_word") <= pl.col("sequence") - _MARGIN)
        .then(pl.format("the destination itself then gave {}", "owners_word"))
        .when(pl.col("own_word") <= pl.col("sequence") - _MARGIN)
        .then(pl.lit("it then went looking for that route itself"))
        .when(pl.col("forwarded") == 0, pl.col("unexplained") >= _LEAST_SWALLOWED, pl.col("hops") <= 1)
        .then(pl.format("it then sent on none of {} packets", "unexplained"))
    )
    return (
        claims.join_asof(owners, on="ts", by="destination", strategy="forward", tolerance=_SOON, check_sortedness=False)
        .join_asof(
            doubts, on="ts", by=["node", "destination"], strategy="forward", tolerance="2s", check_sortedness=False
        )
        .join(handled, on=["node", "destination"], how="left")
        .with_columns(belied_by=belied_by)
    )
