"""The other mesh tables, gathered into one row for each node and period."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.nodes import PERIOD, table
from forensic.behaviour.mesh.schemas import MESH_PERIOD
from forensic.tables.columns import Kind


def mesh_period(facts: Facts) -> pl.LazyFrame:
    def gathered(name: str, *sums: pl.Expr, node: str = "node") -> pl.LazyFrame:
        return table(facts, name).group_by(pl.col("ts").dt.truncate(PERIOD), node=node).agg(sums)

    is_request = pl.col("kind") == "request"
    rows, *others = (
        gathered("radio", pl.col("sent", "repeats", "missed").sum(), pl.col("signal").median(), node="station"),
        gathered(
            "relaying",
            pl.col("handed", "accepted", "forwarded", "explained", "unexplained").sum(),
            pl.col("runs").filter(pl.col("excuse").is_null()).sum(),
        ),
        gathered(
            "mesh_control",
            pl.col("absent_targets").sum(),
            *(
                total
                for name, chosen in (("hellos", ~is_request), ("requests", is_request))
                for total in (
                    pl.col("messages").filter(chosen).sum().alias(name),
                    pl.col("against_usual").filter(chosen).max().alias(f"{name}_against_usual"),
                )
            ),
        ),
        gathered("mesh_link", (pl.col("accepted") > 0).sum().alias("neighbours")),
        gathered("mesh_reach", pl.col("admirers", "one_way").max()),
    )
    for other in others:
        rows = rows.join(other, on=["ts", "node"], how="full", coalesce=True)
    counts = [column.name for column in MESH_PERIOD.columns if column.kind is Kind.COUNT]
    return rows.with_columns(
        pl.col(counts).fill_null(0), signal_change=pl.col("signal") - pl.col("signal").median().over("node")
    )
