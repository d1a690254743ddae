"""Steps in a station's signal level. Moving makes a ramp, and fading makes scatter; only power makes a step."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import marked
from forensic.behaviour.mesh.nodes import messages, table

_PLATEAU = 15  # seconds with a reading, on each side
_EDGE = 2
_LONGEST_PLATEAU = 60  # seconds
_LEAST_RISE = 5  # dB
_LEAST_SCATTER = 0.5


def signal_step(facts: Facts) -> pl.LazyFrame:
    level = pl.col("signal").cast(pl.Float64)

    def sides(name: str, rolled: pl.Expr, size: int) -> dict[str, pl.Expr]:
        return {f"{name}before": rolled.shift(1).over("node"), f"{name}after": rolled.shift(1 - size).over("node")}

    readings = table(facts, "radio").drop_nulls("signal").select("ts", "frame", "signal", node="station")
    readings = marked(readings, messages(facts).select("node"), "routes").filter("routes").sort("ts", "frame")
    rows = readings.with_columns(
        **sides("", level.rolling_median(_PLATEAU), _PLATEAU),
        **sides("edge_", level.rolling_mean(_EDGE), _EDGE),
        **sides("scatter_", level.rolling_std(_PLATEAU), _PLATEAU),
        drift=level.rolling_median(_PLATEAU).std().over("node"),
        past=level.rolling_median(20 * _PLATEAU, min_samples=1).shift().over("node"),
        since=pl.col("ts").shift(_PLATEAU).over("node"),
        end=pl.col("ts").shift(1 - _PLATEAU).over("node"),
    )
    change = pl.col("after") - pl.col("before")
    shared = pl.when(change.count() >= 3).then(change.median()).otherwise(0).over("ts").clip(0)
    scatter = pl.mean_horizontal("scatter_before", "scatter_after").clip(_LEAST_SCATTER)
    return (
        rows.with_columns(peer_drift=pl.col("drift").median())
        .filter((pl.col("end") - pl.col("since")).dt.total_seconds() <= 2 * _LONGEST_PLATEAU)
        .with_columns(rise=pl.min_horizontal(change, pl.col("edge_after") - pl.col("edge_before")) - shared)
        .filter(pl.col("rise") >= _LEAST_RISE)
        .with_columns(
            abruptness=pl.col("rise") / change,
            clarity=pl.col("rise") / scatter,
            above_past=pl.col("after") - pl.col("past"),
        )
        .with_columns(step=(pl.col("since") > pl.col("ts").shift()).fill_null(False).cum_sum().over("node"))
        .sort("clarity", "frame")
        .unique(["node", "step"], keep="last")
    )
