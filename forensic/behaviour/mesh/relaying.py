"""The ledger's entries, with the reasons why an honest relay may not send a packet on."""

from datetime import timedelta

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.mesh.matching import around, either_side, marked
from forensic.behaviour.mesh.nodes import messages, table, with_node
from forensic.behaviour.mesh.rpl import ALL_RPL_NODES, INFINITE_RANK

_NEARBY = timedelta(seconds=1), 2  # the seconds either side of a sign of trouble
_AT_ONCE = timedelta(seconds=1), 1
_REJOINING = timedelta(seconds=1), 15
_LEAST_CONGESTED_DELAY_US = 100_000
_CONGESTED_AGAINST_USUAL = 4
_PROOF_OF_RELAYING = 3  # packets


def relaying(facts: Facts) -> pl.LazyFrame:
    entries = with_node(table(facts, "forwarding").drop_nulls("source"), facts, "destination", "addressee")
    transit = (
        entries.filter(pl.col("addressee") != pl.col("relay"))
        .group_by("ts", "source", "destination", "addressee", node="relay")
        .agg(
            pl.col("handed", "accepted", "forwarded", "missing", "runs").sum(),
            pl.col("delay_us").max(),
            frame=pl.col("missing_frame").min(),
        )
        .collect()
        .lazy()
    )
    rows = marked(transit, _observable(transit, facts), "observable")
    rows = marked(rows, around(_congested(transit), *_NEARBY), "congested")
    rows = marked(rows, _held_up(transit, facts), "searching")
    rows = marked(rows, around(_route_breaks(facts), *_AT_ONCE), "broken")
    rows = marked(rows, around(_detached(facts), *_REJOINING), "detached")
    excuse = (
        pl.when(~pl.col("observable"))
        .then(pl.lit("not-observable"))
        .when("congested")
        .then(pl.lit("congestion"))
        .when(pl.col("searching") | pl.col("broken") | pl.col("detached"))
        .then(pl.lit("route-break"))
    )
    return (
        rows.with_columns(excuse=excuse)
        .with_columns(unexplained=pl.col("missing") * pl.col("excuse").is_null())
        .with_columns(explained=pl.col("accepted") - pl.col("forwarded") - pl.col("unexplained"))
    )


def _congested(transit: pl.LazyFrame) -> pl.LazyFrame:
    """A full queue shows in how long the packets that do get through were held."""
    delay = pl.col("delay_us")
    limit = pl.max_horizontal(_LEAST_CONGESTED_DELAY_US, _CONGESTED_AGAINST_USUAL * delay.quantile(0.25))
    return transit.filter(delay > limit).select("ts", "node")


def _held_up(transit: pl.LazyFrame, facts: Facts) -> pl.LazyFrame:
    """Packets wait, and are then dropped, while a relay asks in vain for its next hop's link address.

    That is no excuse for a flow that it sends to some other neighbour just before and just after.
    """
    searches = around(with_node(_unanswered_searches(facts), facts, "sought", "sought"), *_NEARBY)
    rows = transit.select("ts", "node", "destination").unique().join(searches, on=["ts", "node"]).sort("ts")
    hops = table(facts, "forwarding").sort("ts", "frame").select("ts", "destination", "relay", node="sender")
    rows = either_side(rows, hops, "ts", ["node", "destination"], "relay", _NEARBY[0] * _NEARBY[1])
    goes_elsewhere = (pl.col("relay_before") == pl.col("relay_after")) & (pl.col("relay_before") != pl.col("sought"))
    return rows.filter(~goes_elsewhere.fill_null(False)).select("ts", "node", "destination")


def _unanswered_searches(facts: Facts) -> pl.LazyFrame:
    arp = table(facts, "arp").sort("ts")
    asked = arp.filter(pl.col("operation") == "request").select("ts", node="src_mac", sought="target_ip")
    answers = arp.filter(pl.col("operation") == "reply").select(
        "ts", node="dst_mac", sought="sender_ip", answer="frame"
    )
    answered = asked.join_asof(
        answers, on="ts", by=["node", "sought"], strategy="nearest", tolerance="100ms", check_sortedness=False
    )
    # One that has to ask again did not get the answer, even if the monitor did.
    again = pl.col("ts").diff(-1).over("node", "sought").abs() < timedelta(seconds=2)
    return answered.filter(pl.col("answer").is_null() | again).select("ts", "node", "sought")


def _route_breaks(facts: Facts) -> pl.LazyFrame:
    """A relay says that it has lost the route to this destination, or looks for a new one."""
    aodv = messages(facts, "aodv")
    errors = aodv.filter(pl.col("kind") == "error").select("ts", "node", destination="listed").explode("destination")
    repairs = aodv.filter(pl.col("kind") == "request", pl.col("hops") == 0).select("ts", "node", destination="target")
    return pl.concat([errors.cast({"destination": pl.Categorical}), repairs])


def _detached(facts: Facts) -> pl.LazyFrame:
    """An RPL relay says that it has no parent."""
    is_poison = (pl.col("kind") == "dio") & (pl.col("metric") == INFINITE_RANK)
    is_lost = (pl.col("kind") == "dis") & (pl.col("receiver") == ALL_RPL_NODES)
    return messages(facts, "rpl").filter(is_poison | is_lost).select("ts", "node")


def _observable(transit: pl.LazyFrame, facts: Facts) -> pl.LazyFrame:
    """The relays and destinations for which the next hop has to be on the air: no gateway, sink or second radio."""
    routing = messages(facts)
    pairs = transit.group_by("node", "destination", "addressee").agg(pl.col("forwarded").sum())
    members = pl.concat(
        [
            table(facts, "radio").select(addressee="station"),
            routing.filter(pl.col("protocol").is_in(["aodv", "olsr"])).select(addressee="origin"),
            routing.filter(pl.col("protocol") == "olsr", pl.col("kind") != "interfaces").select(
                addressee=pl.col("listed").explode().unique().cast(pl.Categorical)
            ),
        ]
    ).unique()
    subnet = pl.col("destination").cast(pl.String).str.extract(r"^(.*)\.")
    # AODV has no list of members, and a gateway answers for the outside too; so go by the relay's own subnet.
    local = routing.filter(pl.col("protocol") == "aodv").select("node", destination="sender").unique()
    pairs = marked(pairs.with_columns(subnet=subnet), local.select("node", subnet=subnet), "is_local")
    pairs = marked(pairs, members, "is_member")
    pairs = marked(pairs, routing.filter(pl.col("kind") != "interfaces").select("node"), "routes")
    pairs = marked(pairs, routing.filter(pl.col("kind") == "dao").select("node"), "has_parent")
    pairs = marked(pairs, table(facts, "mesh_address").select("node"), "is_named")
    several_radios = with_node(routing.filter(pl.col("kind") == "interfaces").select("origin"), facts, "origin")
    exits = pl.concat([several_radios.select("node"), table(facts, "rpl_root").select("node")])
    by_link_address = pl.col("destination").cast(pl.String).str.contains(r"^\w\w(:\w\w)+$")
    on_the_air = (
        (pl.col("forwarded") >= _PROOF_OF_RELAYING)
        | pl.col("has_parent")
        | pl.col("is_local")
        | (pl.col("is_member") & (pl.col("routes") | by_link_address))
    )
    # A relay whose own address is unknown may itself be the destination.
    chosen = pairs.filter(on_the_air, pl.col("is_named") | by_link_address)
    return chosen.join(exits, on="node", how="anti").select("node", "destination")
