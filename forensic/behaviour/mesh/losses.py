"""Each relay's unexplained loss, set against that of the others."""

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import around, marked
from forensic.behaviour.mesh.nodes import PERIOD, messages, table

_CONFIDENCE = 2.33  # standard deviations: 99%, one-sided
_LONGEST_LULL = 60  # packets forwarded in a row, beyond which the loss before and after are separate stretches
_LONGEST_LULL_SECONDS = 30
# What a further second of an unbroken run counts for, in episodes.
_SECOND_OF_A_RUN = 0.5
_SECOND_WITHOUT_AN_ERROR = 1.0  # an AODV relay that has no route must say so
# Discounts.
_UNDER_STRAIN = 0.3  # congestion anywhere loses routing updates, and routes far away expire
_ON_A_SENSOR = 0.6  # whose queue of a few packets overflows without a sign
_ONE_FLOW = 0.7  # so that a flow is singled out only if it clearly suffered more
_LEAST_FOR_A_PEER = 10  # packets judged
_SAMPLE_FRAMES = 10
_FLOW = ("source", "destination")


def relay_loss(facts: Facts) -> pl.LazyFrame:
    seconds = _weighed(facts).collect().lazy()
    one_flow = _stretches(seconds, "node", *_FLOW).with_columns(
        scope=pl.format("packets from {} to {}", *_FLOW), weight=_ONE_FLOW
    )
    all_flows = _stretches(seconds, "node").with_columns(scope=pl.lit("packets"), weight=1.0)
    loss = pl.col("dropped") / pl.col("judged")
    return (
        pl.concat([all_flows, one_flow.drop(_FLOW)])
        .join(_peer_loss(seconds), on="node", how="left")
        .with_columns(loss_percent=100 * loss, least_percent=100 * _lower_bound(loss, pl.col("episodes") / loss))
        .with_columns(pl.col("peer_percent").fill_null(0))
        .with_columns(excess_percent=pl.col("least_percent") - 2 * pl.col("peer_percent"))
        .sort(pl.col("weight") * pl.col("episodes") * pl.col("excess_percent").clip(0.01), "ts", "scope")
        .unique("node", keep="last")
        .with_columns(pl.col("^.*_percent$").round(1), source="sources")
        .explode("source")
    )


def _weighed(facts: Facts) -> pl.LazyFrame:
    """One lost route loses many packets in a row, of several flows, so they are not so many proofs."""
    seconds = table(facts, "relaying").with_columns(period=pl.col("ts").dt.truncate(PERIOD))
    congested = around(seconds.filter(pl.col("excuse") == "congestion").select("ts"), PERIOD, 1)
    seconds = marked(seconds, congested.select(period="ts"), "strained")
    seconds = marked(seconds, messages(facts, "aodv").select("node"), "reports_breaks")
    sensors = table(facts, "radio").filter(pl.col("medium") == "802.15.4").select(node="station")
    lossy = pl.col("unexplained") > 0
    run_goes_on = pl.when("reports_breaks").then(_SECOND_WITHOUT_AN_ERROR).otherwise(_SECOND_OF_A_RUN)
    run_goes_on *= pl.when(pl.col("strained") & ~pl.col("is_sensor")).then(_UNDER_STRAIN).otherwise(1)
    episodes = lossy * pl.max_horizontal("runs", run_goes_on / lossy.sum().over("ts", "node").clip(1).sqrt())
    return (
        marked(seconds, sensors, "is_sensor")
        .with_columns(
            judged=(pl.col("forwarded") + pl.col("unexplained")) * pl.col("excuse").is_null(),
            episodes=episodes * pl.when("is_sensor").then(_ON_A_SENSOR).otherwise(1),
        )
        .sort("ts", "node", *_FLOW)
    )


def _stretches(seconds: pl.LazyFrame, *keys: str) -> pl.LazyFrame:
    """From a first loss to a last, with no long lull between."""
    lossy = pl.col("unexplained") > 0
    passed = pl.col("judged").cum_sum()
    at_loss = pl.when(lossy).then(passed)
    lull = at_loss.backward_fill() - at_loss.forward_fill().shift() - pl.col("judged") * lossy
    quiet_seconds = (
        pl.when(lossy).then("ts").backward_fill() - pl.when(lossy).then("ts").forward_fill().shift()
    ).dt.total_seconds()
    continues = ((lull <= _LONGEST_LULL) | (quiet_seconds <= _LONGEST_LULL_SECONDS)).fill_null(False)
    return (
        seconds.filter(lossy.any().over(keys))
        .with_columns(continues=continues.over(keys))
        .filter(lossy | pl.col("continues"))
        .with_columns(stretch=(~pl.col("continues")).cum_sum().over(keys))
        .group_by(*keys, "stretch")
        .agg(
            pl.col("ts").min(),
            pl.col("accepted", "judged", "episodes").sum(),
            end=pl.col("ts").max() + pl.duration(seconds=1),
            dropped=pl.col("unexplained").sum(),
            frames=pl.col("frame").filter(lossy).sort().head(_SAMPLE_FRAMES),
            sources=pl.col("source").filter(lossy).unique(),
        )
    )


def _peer_loss(seconds: pl.LazyFrame) -> pl.LazyFrame:
    """The median of the other relays, so that a second attacker does not hide the first."""
    relays = seconds.group_by("node").agg(pl.col("judged", "unexplained").sum())
    peers = relays.filter(pl.col("judged") >= _LEAST_FOR_A_PEER).select(
        peer="node", loss=100 * pl.col("unexplained") / pl.col("judged")
    )
    pairs = relays.filter(pl.col("unexplained") > 0).join(peers, how="cross").filter(pl.col("node") != pl.col("peer"))
    return pairs.group_by("node").agg(peer_percent=pl.col("loss").quantile(0.5, "lower"))


def _lower_bound(share: pl.Expr, trials: pl.Expr) -> pl.Expr:
    """Wilson's score interval."""
    spread = _CONFIDENCE**2 / trials
    return (share + spread / 2 - (spread * (share * (1 - share) + spread / 4)).sqrt()) / (1 + spread)
