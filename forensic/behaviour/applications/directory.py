"""Which machines are domain controllers, by the services that they are seen to give."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.tabulation import is_filled
from forensic.tables.columns import Column, Kind

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_DIRECTORY_PORTS = [88, 389, 3268]
_REPLICATION_SERVICE = "e3514235-4b06-11d1-ab04-00c04fc2dcd2/"  # only a controller asks for a ticket to this


def _is_controller(frame: pl.DataFrame, facts: Facts) -> pl.Series:
    server = "id.resp_h"
    calls = facts.frame("dce_rpc", [server, "endpoint"])
    known = [calls.filter(pl.col("endpoint").is_in(["drsuapi", "netlogon"]))[server]]
    if is_filled(facts, "conn", server, "id.resp_p", "resp_bytes"):
        flows = facts.frame("conn", [server, "id.resp_p", "resp_bytes"])
        known.append(flows.filter(pl.col("id.resp_p").is_in(_DIRECTORY_PORTS), pl.col("resp_bytes") > 0)[server])
    if is_filled(facts, "kerberos", server, "id.orig_h", "service"):
        tickets = facts.frame("kerberos", [server, "id.orig_h", "service"])
        replicates = pl.col("service").str.to_lowercase().str.starts_with(_REPLICATION_SERVICE)
        known.append(tickets.filter(replicates)["id.orig_h"].alias(server))
    return frame["id.orig_h"].is_in(pl.concat(known).unique().implode())


COLUMNS = (
    DerivedColumn(
        ("dce_rpc",),
        Column("orig_is_dc", Kind.FLAG, "The caller serves Kerberos, LDAP, Netlogon or replication itself"),
        ("id.orig_h", "id.resp_h", "endpoint"),
        _is_controller,
    ),
)
