"""Which windows a classifier learns from, and how much each one counts."""

import numpy as np

from forensic.anomaly.experts import as_table
from forensic.behaviour.windows.families import Family
from forensic.behaviour.windows.features import How
from forensic.behaviour.windows.rows import Array
from forensic.learning.examples import NORMAL, UNLABELLED, Examples, gather_examples
from forensic.learning.sampling import at_most
from forensic.learning.windows.labelling import SUSPECT, Labelled
from forensic.tables.grouping import Indices

_COMMON = 0.98  # of ordinary nodes stay within what is common
_WINDOWS_OF_A_NODE = {SUSPECT: 3, NORMAL: 6, UNLABELLED: 3}
_SHARE_OF_ITS_MOST_STRIKING = 0.7
_MOST_ROWS = {SUSPECT: 5000, NORMAL: 10_000, UNLABELLED: 2000}
_WEIGHTS = {SUSPECT: 1, NORMAL: 2}
_BLENDS = 1000  # for each unit of weight; together they weigh twice the real windows
_SHARE_WITH_BACKGROUND = 0.6
_SPREAD = 0.4  # of a blend's scale, as a logarithm


def strikingness(family: Family, data: Labelled) -> Array:
    """How far each window goes beyond what is common, over all its features."""
    common = np.quantile(data.peaks()[0], _COMMON, axis=0)
    return np.log((np.fmax(data.values, 0) + family.floors) / (common + family.floors)).clip(0).sum(axis=1)


def lessons(family: Family, data: Labelled, seed: int) -> Examples | None:
    """None without both kinds of window. An attacker's most striking windows are its attack, the rest unlabelled."""
    if not (data.labels == NORMAL).any() or not (data.labels == SUSPECT).any():
        return None
    random, striking = np.random.default_rng(seed), strikingness(family, data)
    attacks = _attacks(data, striking)
    labels = np.where(data.labels == SUSPECT, UNLABELLED, data.labels)
    labels[attacks] = SUSPECT
    rows = {
        label: at_most(
            _most_striking(data, np.flatnonzero(labels == label), striking, most)[0], _MOST_ROWS[label], random
        )
        for label, most in _WINDOWS_OF_A_NODE.items()
    }
    # A capture counts for about as much however long it is, and a busy ordinary node for more than an idle one.
    in_capture = {label: np.bincount(data.captures[each])[data.captures[each]] for label, each in rows.items()}
    shares = {
        SUSPECT: 1 / in_capture[SUSPECT],
        NORMAL: (1 + striking[rows[NORMAL]].clip(0, 2)) / np.sqrt(in_capture[NORMAL]),
    }
    shares = {label: each / each.sum() for label, each in shares.items()}
    values = np.fmax(data.values, 0)
    parts = [(values[rows[UNLABELLED]], rows[UNLABELLED], np.full(len(rows[UNLABELLED]), 1 / _BLENDS))]
    for label, weight in _WEIGHTS.items():
        picked = random.choice(rows[label], weight * _BLENDS, p=shares[label])
        background = random.choice(rows[NORMAL], len(picked), p=shares[NORMAL])
        parts.append((values[rows[label]], rows[label], weight * shares[label]))
        parts.append((_blends(values[picked], values[background], random), picked, np.full(len(picked), 2 / _BLENDS)))
    matrix, origins, weights = map(np.concatenate, zip(*parts, strict=True))
    # Attack captures tend to hold few hosts, so any comparison with peers would tell a classifier the label.
    table = as_table(family, matrix).drop(each.name for each in family.features if each.how is How.DIVERGENCE)
    names = np.array(["", "normal", "attack"])[labels[origins] - UNLABELLED]
    return gather_examples(
        table, names, "normal", data.nodes[origins], data.sources[origins].astype(str), weights * _BLENDS
    )


def _attacks(data: Labelled, striking: Array) -> Indices:
    """An attacker that shows nothing in these features would only teach that ordinary windows are attacks."""
    suspects = np.flatnonzero(data.labels == SUSPECT)
    if striking[suspects].any():
        suspects = suspects[striking[suspects] > 0]
    rows, leaders = _most_striking(data, suspects, striking, _WINDOWS_OF_A_NODE[SUSPECT])
    return rows[striking[rows] >= _SHARE_OF_ITS_MOST_STRIKING * striking[leaders]]


def _most_striking(data: Labelled, rows: Indices, striking: Array, most: int) -> tuple[Indices, Indices]:
    """Up to so many of each node's rows, and for each of them its node's first."""
    rows = rows[np.lexsort((-striking[rows], data.nodes[rows]))]
    firsts = np.searchsorted(data.nodes[rows], data.nodes[rows])
    kept = np.arange(len(rows)) - firsts < most
    return rows[kept], rows[firsts[kept]]


def _blends(windows: Array, backgrounds: Array, random: np.random.Generator) -> Array:
    """The same behaviour a little larger or smaller, by a node that also does ordinary things.

    Published attacks are mostly cut out of their surroundings, and a classifier must not learn that bareness.
    """
    scales = random.normal(0, _SPREAD, (len(windows), 1)) + random.normal(0, _SPREAD / 2, windows.shape)
    has_background = random.random((len(windows), 1)) < _SHARE_WITH_BACKGROUND
    return np.maximum(windows * np.exp(scales), backgrounds * has_background).round(1).astype(np.float32)
