"""How much data each node of a sensor network begins. Sensors report alike, which Wi-Fi stations do not."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import marked
from forensic.behaviour.mesh.nodes import MINUTE, table, with_node


def mesh_source(facts: Facts) -> pl.LazyFrame:
    sensors = table(facts, "radio").filter(pl.col("medium") == "802.15.4").select(sender="station").unique()
    begun = table(facts, "forwarding").drop_nulls("source").join(sensors, on="sender", how="semi")
    begun = with_node(with_node(begun.filter(pl.col("first_seen") > 0), facts, "source"), facts, "destination", "to")
    minutes = begun.group_by("node", minute=pl.col("ts").dt.truncate(MINUTE)).agg(
        pl.col("ts", "frame").min(),
        pl.col("destination").mode().min(),
        end=pl.col("ts").max(),
        packets=pl.col("first_seen").sum(),
    )
    habits = minutes.group_by("node").agg(pl.col("packets").quantile(0.75, "lower"))
    network = habits.select(usual=pl.col("packets").quantile(0.5, "lower"), peers=pl.len() - 1)
    reporters = begun.group_by(node="to").agg(reporters=pl.col("node").n_unique())
    rows = minutes.join(network, how="cross").join(reporters, on="node", how="left")
    return marked(rows, table(facts, "rpl_root").select("node"), "is_root").with_columns(
        against_usual=pl.col("packets") / pl.col("usual"),
        is_sink=pl.col("is_root") | (2 * pl.col("reporters").fill_null(0) > pl.col("peers")),
    )
