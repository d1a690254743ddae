"""Features of a mesh node: what it relays, announces and claims. Most are already set against its peers."""

import numpy as np

from forensic.behaviour.windows.features import Feature, How, Source
from forensic.behaviour.windows.rows import Array, Mask, Rows, Term
from forensic.tables.codes import NULL


def _highest(name: str, phrase: str, value: Term, where: Term | None = None, floor: float = 1) -> Feature:
    return Feature(name, phrase, where, value=value, how=How.HIGHEST, floor=floor)


def _source(table: str, *features: Feature, peer: str | None = None) -> Source:
    return Source(table, features, node="node", peer=peer)


def _excess_episodes(rows: Rows) -> Array:
    """A share alone is no feature: one broken route loses all of a few packets."""
    return rows["episodes"] * rows["excess_percent"] / np.maximum(rows["loss_percent"], 1)


def _is_request(rows: Rows) -> Mask:
    return rows.is_one_of("kind", ["request"])


def _is_hello(rows: Rows) -> Mask:
    return ~rows[_is_request] & ~rows["provoked"]


def _is_no_sink(rows: Rows) -> Mask:
    return ~rows["is_sink"]


def _boast(rows: Rows) -> Array:
    """An honest node is about a hop further from the root than the best placed one."""
    return (1 - rows["hops_below_best"]) * (rows["best_other"] > 0)


def _is_belied(rows: Rows) -> Mask:
    return rows["belied_by"] != NULL


def _surge(rows: Rows) -> Array:
    return rows["against_self"] * (rows["against_usual"] >= 1)


SOURCES = (
    _source(
        "relay_loss",
        _highest("loss_episodes", "{} separate occasions of dropping what it should relay", "episodes", floor=5),
        _highest("excess_episodes", "{} occasions of loss beyond the other relays' rate", _excess_episodes, floor=3),
        peer="source",
    ),
    _source(
        "mesh_control",
        _highest("hellos", "{} times the usual number of hellos", "against_usual", _is_hello),
        _highest("hello_surge", "{} times its own quiet rate of hellos", _surge, _is_hello, floor=5),
        _highest("route_requests", "{} times the usual number of route requests", "against_usual", _is_request),
        Feature(
            "absent_targets",
            "routes sought to {} hosts that never appear",
            _is_request,
            value="absent_targets",
            floor=3,
        ),
        Feature("control_entropy", "{} bits of entropy in its control messages", key="kind", how=How.ENTROPY),
        Feature("control_divergence", "control messages {} bits from the others'", key="kind", how=How.DIVERGENCE),
    ),
    _source(
        "mesh_reach",
        _highest("one_way_links", "{} times as many one-way neighbours as its peers have", "against_peers"),
    ),
    _source(
        "signal_step",
        _highest("signal_rise", "a signal that rose at once by {} dB", "rise", floor=3),
        _highest("signal_clarity", "a rise in signal {} times its scatter", "clarity", floor=3),
    ),
    _source(
        "mesh_source",
        _highest("data_rate", "{} times as many packets begun as its peers", "against_usual", _is_no_sink),
        peer="destination",
    ),
    _source(
        "rank_claim",
        _highest("rank_boast", "a rank {} hops better than is plausible", _boast),
        _highest(
            "rank_inversion", "a rank no worse than its parent's in a share {} of claims", "inverted_share", floor=0.2
        ),
    ),
    _source("version_claim", Feature("false_versions", "{} versions that the root never gave", "contradicted")),
    _source("route_claim", Feature("false_routes", "{} routes claimed that it did not have", _is_belied), peer="asker"),
)
