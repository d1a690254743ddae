"""Which channel each row belongs to. A channel is one client, one server and one TCP port."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.groups import Flags, Groups, flags, places_in
from forensic.behaviour.tabulation import ORIG, ORIG_PORT, PORT, RESP, padded
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind
from forensic.tables.grouping import Indices, number_pairs

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

ENDS = (ORIG, RESP, PORT)
NUMBER = Column("channel", Kind.COUNT, "Numbers each client, server and TCP port, to join `channel`; otherwise -1")


def by_channel(facts: Facts, table: str, kept: Flags | None = None) -> Groups:
    """A table's rows by channel; or only those of the channels that are kept, numbered afresh."""
    number = facts.column(table, NUMBER.name).to_numpy()
    rows = np.flatnonzero(number >= 0)
    if kept is None:
        return Groups(rows, number[rows], int(number.max(initial=-1)) + 1)
    return Groups(rows, number[rows], len(kept)).among(kept)


def _keys(frame: pl.DataFrame) -> tuple[Indices, Indices]:
    hosts = codes_of(frame[ORIG]) << 32
    hosts += codes_of(frame[RESP])
    return hosts, codes_of(frame[PORT])


def _of_connections(flows: pl.DataFrame, _facts: Facts) -> pl.Series:
    is_tcp = flows["proto"] == "tcp"
    channels, _ = number_pairs(*_keys(flows.select(ENDS).filter(is_tcp)))
    number = np.full(flows.height, -1)
    number[flags(is_tcp)] = channels
    return pl.Series(number)


def _of_messages(messages: pl.DataFrame, facts: Facts) -> pl.Series:
    if not facts.has("conn", NUMBER.name):
        return pl.Series(np.full(messages.height, -1))
    flows, firsts = facts.frame("conn", ENDS), by_channel(facts, "conn").firsts()
    # Scans make most channels, on ports that carry no such message.
    channels = np.flatnonzero(np.isin(codes_of(flows[PORT].gather(firsts)), codes_of(messages[PORT])))
    return pl.Series(np.append(channels, -1)[places_in(_keys(flows[firsts[channels]]), _keys(messages))])


def _of_bursts(bursts: pl.DataFrame, facts: Facts) -> pl.Series:
    """QUIC may run beside TLS, between the same hosts and on the same port."""

    def flow_keys(frame: pl.DataFrame) -> tuple[Indices, Indices]:
        pairs, ports = _keys(frame)
        return pairs, (ports << 16) + codes_of(frame[ORIG_PORT])

    number = _of_messages(bursts, facts).to_numpy().copy()
    rows = np.flatnonzero(number >= 0)
    flows = padded(facts, "conn", *ENDS, ORIG_PORT, "proto")
    shared_ports = np.isin(codes_of(flows[PORT]), codes_of(bursts[PORT])[rows])
    datagrams = flows[np.flatnonzero(shared_ports & flags(flows["proto"] != "tcp"))]
    number[rows[places_in(flow_keys(datagrams), flow_keys(bursts[rows])) >= 0]] = -1
    return pl.Series(number)


COLUMNS = (
    DerivedColumn(("conn",), NUMBER, (*ENDS, "proto"), _of_connections),
    DerivedColumn(("http", "ssl"), NUMBER, ENDS, _of_messages),
    DerivedColumn(("burst",), NUMBER, (*ENDS, ORIG_PORT), _of_bursts),
)
