"""Which addresses belong to the network under study."""

from __future__ import annotations

from ipaddress import ip_network
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.tables.addresses import within
from forensic.tables.columns import Column, Kind
from forensic.tables.schemas import TABLES

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

PRIVATE_NETWORKS = tuple(
    ip_network(network)
    for network in (
        *("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "169.254.0.0/16", "127.0.0.0/8"),
        *("fc00::/7", "fe80::/10", "::1/128"),
    )
)
_WITH_ENDPOINTS = tuple(name for name, table in TABLES.items() if "id.orig_h" in table.by_name)


def _is_local(frame: pl.DataFrame, facts: Facts) -> pl.Series:
    return within(frame.to_series(), facts.local_networks)


COLUMNS = (
    DerivedColumn(
        _WITH_ENDPOINTS, Column("local_orig", Kind.FLAG, "The originator is local"), ("id.orig_h",), _is_local
    ),
    DerivedColumn(
        _WITH_ENDPOINTS, Column("local_resp", Kind.FLAG, "The responder is local"), ("id.resp_h",), _is_local
    ),
)
