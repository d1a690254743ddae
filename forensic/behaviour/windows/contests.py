"""Features of a host that a crowd sends one-way traffic, and of a station that claims addresses not its own."""

import numpy as np

from forensic.behaviour.windows.features import Feature, How, Source
from forensic.behaviour.windows.rows import Array, Mask, Rows, Term
from forensic.tables.codes import NULL

_FEWEST_IN_A_CROWD = 10  # fewer are streams, or downloads of which the capture holds one direction
_COLLECTORS = (162, 514, 2055, 4739, 6343, 8125)  # traps, logs, flow records and metrics are never answered


def _from_crowd(rows: Rows) -> Mask:
    """A sender that stands out has a window of its own."""
    collected = rows.is_one_of("kind", ["udp"]) & np.isin(rows["port"], _COLLECTORS)
    return (rows["sender"] == NULL) & (rows["sources"] >= _FEWEST_IN_A_CROWD) & ~collected


def _volume(rows: Rows) -> Array:
    return rows["rate"] * rows["size"]


def _received(name: str, phrase: str, value: Term, floor: float) -> Feature:
    return Feature(name, phrase, _from_crowd, value=value, how=How.HIGHEST, floor=floor)


BARRAGES = Source(
    "barrage",
    (
        _received("crowd_sources", "one-way traffic from {} sources in ten seconds", "sources", 50),
        _received("crowd_packets", "{} one-way packets received in ten seconds", "rate", 500),
        _received("crowd_bytes", "{} one-way bytes received in ten seconds", _volume, 250_000),
    ),
    node="receiver",
    peer=None,
    is_victim=True,
)


def _is_foreign_push(rows: Rows) -> Mask:
    """A late answer looks like a push, so a station's own address does not count."""
    is_own = (rows["owner"] == rows["sender_mac"]) & (rows["owner"] != NULL)
    return rows.is_one_of("manner", ["push"]) & ~is_own


def _pushes_another(rows: Rows) -> Mask:
    return rows[_is_foreign_push] & (rows["contested"] | (rows["addresses"] > 1))


def _goes_between(rows: Rows) -> Mask:
    return rows[_is_foreign_push] & rows["both_ways"]


def _diverts(rows: Rows) -> Mask:
    return rows[_pushes_another] & rows["diverts"]


CLAIMS = Source(
    "address_claim",
    (
        Feature("pushed_claims", "{} unasked replies for another's or a second address", _pushes_another, floor=3),
        Feature("two_way_claims", "{} replies that give each of two hosts the other's address", _goes_between),
        # One diverted host is already harm done.
        Feature("diverted_hosts", "{} of its neighbours drawn from their gateway", _diverts, "target_ip", floor=0.5),
        Feature("rival_seconds", "{} seconds with a claim to an address in use", "owner_stays", "second", floor=20),
    ),
    node="src_mac",
    peer="target_ip",
)
