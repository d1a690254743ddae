"""How a feature is declared, and how it is worked out from rows."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from forensic.behaviour.windows.rows import Array, Mask, Rows, Term
from forensic.behaviour.windows.totals import highest_totals
from forensic.tables.grouping import Indices, number_pairs

LEAST_PEERS = 4  # among fewer, the odd one out cannot be told from the rest
UNSEEN_SHARE = 2**-8  # is expected of what the others never do, which bounds a divergence at 8 bits


class How(Enum):
    TOTAL = auto()  # of `value`, or else of rows; with a `key`, each distinct one counts once
    HIGHEST = auto()  # of `value`
    ENTROPY = auto()  # Shannon's, of `key`, in bits
    DIVERGENCE = auto()  # Kullback and Leibler's, of `key`, from the other nodes', in bits


@dataclass(frozen=True)
class Feature:
    """Every feature is 0 for a node that does nothing of the kind, and grows as it does more."""

    name: str
    phrase: str  # for a finding, with {} for the value
    where: Term | None = None
    key: Term | None = None
    value: Term | None = None
    per: Term | None = None  # the total is that of the busiest one of these
    how: How = How.TOTAL
    floor: float = 1  # an amount that is next to nothing, so that 1 against 0 is no great ratio


@dataclass(frozen=True)
class Source:
    """A table, and the features that it gives."""

    table: str
    features: tuple[Feature, ...]
    node: str = "id.orig_h"
    peer: str | None = "id.resp_h"
    counts: Term | None = None  # the rows that are the node's own doing
    activity: Term | None = None  # how much each row shows; 1 if not given
    needs: tuple[str, ...] = ()  # the columns that those two read
    is_victim: bool = False  # the rows were done to the node, by nobody who can be named


def was_asked(rows: Rows) -> Mask:
    """Not a reply that stands alone, as those do that are reflected on to a victim."""
    return rows["asked"] if rows.facts.has(rows.table, "asked") else np.ones(len(rows["ts"]), np.bool_)


def measure(feature: Feature, rows: Rows, owners: Indices) -> Array:
    """A value for each window. `owners` numbers each window's node."""
    where = rows[feature.where] if feature.where else None
    if where is not None and not where.any():
        return np.zeros(len(owners))
    if feature.how is How.TOTAL:
        keys, per = (rows.groups(term) if term else None for term in (feature.key, feature.per))
        return highest_totals(
            rows.window, len(owners), where, keys, per, rows[feature.value] if feature.value else None
        )
    chosen = slice(None) if where is None else np.flatnonzero(where)
    if feature.how is How.HIGHEST and feature.value:
        values: Array = np.zeros(len(owners))
        np.fmax.at(values, rows.window[chosen], rows[feature.value][chosen].astype(np.float64))
        return values
    return _information(feature, rows, chosen, owners)


def rows_behind(feature: Feature, rows: Rows, candidates: Indices) -> Indices:
    """Those of one window's rows that make its value."""
    chosen = candidates[rows[feature.where][candidates]] if feature.where else candidates
    if len(chosen) and feature.how is How.HIGHEST and feature.value:
        amounts = np.nan_to_num(rows[feature.value][chosen])
        return chosen[amounts >= min(amounts.max(), amounts.max() / 2)]
    if not len(chosen) or not feature.per:
        return chosen
    once = chosen[np.unique(rows[feature.key][chosen], return_index=True)[1]] if feature.key else chosen
    keys, groups = np.unique(rows.groups(feature.per)[0][once], return_inverse=True)
    busiest = keys[np.bincount(groups, rows[feature.value][once] if feature.value else None).argmax()]
    return chosen[rows.groups(feature.per)[0][chosen] == busiest]


def _information(feature: Feature, rows: Rows, chosen: Indices | slice, owners: Indices) -> Array:
    assert feature.key
    numbers, firsts = rows.groups(feature.key)
    counts = np.bincount(numbers[chosen], minlength=len(firsts))
    firsts, counts = firsts[counts > 0], counts[counts > 0]
    window = rows.window[firsts]
    shares = counts / np.bincount(window, counts)[window]
    surprise = -np.log2(shares)
    if feature.how is How.DIVERGENCE:
        expected = _shares_of_peers(rows[feature.key][firsts], owners[window], shares)
        surprise = np.where(np.isnan(expected), 0, -np.log2(expected) - surprise)
    return np.bincount(window, shares * surprise, len(owners)).clip(0)


def _shares_of_peers(kinds: Array, node: Indices, shares: Array) -> Array:
    """Each kind's share for the other nodes, which have a vote each however busy they are; NaN among too few."""
    votes = shares / np.bincount(node, shares)[node]
    kind, _ = number_pairs(None, kinds.astype(np.int64))
    own, _ = number_pairs(node, kind)
    peers = np.count_nonzero(np.bincount(node)) - 1
    theirs = (np.bincount(kind, votes)[kind] - np.bincount(own, votes)[own]).clip(0)
    return UNSEEN_SHARE + (1 - UNSEEN_SHARE) * theirs / peers if peers >= LEAST_PEERS else np.full(len(node), np.nan)
