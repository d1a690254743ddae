"""Facts about radio meshes and routing. The work is imported only for a capture that has any."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedTable
from forensic.behaviour.mesh import schemas
from forensic.phrasing import first_few
from forensic.tables.columns import Table
from forensic.tables.frames import schema_of

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_MOST_NAMED = 3
# By subject. Zeek's logs have no radio tables, and only AODV's and OLSR's columns.
_NEEDS: dict[str, dict[str, tuple[str, ...]]] = {
    "radio": {"radio": (), "forwarding": (), "routing": (), "arp": ()},
    "routing": {"routing": ()},
    "aodv": {"routing": ()},
    "rpl": {"routing": ("metric",)},
    "ospf": {"routing": ("router",)},
}


def _has(facts: Facts, subject: str) -> bool:
    """The subject is "radio", a routing protocol, or "routing" for any of these."""
    radio, routing = facts.case.tables.get("radio"), facts.case.tables.get("routing")
    if subject in ("radio", "routing") and radio is not None and radio.height:
        return True
    if subject == "radio" or routing is None or not routing.height:
        return False
    return subject == "routing" or bool((routing["protocol"] == subject).any())


def same_nodes(facts: Facts) -> pl.DataFrame:
    """Pairs of addresses that hop-by-hop traffic proves to be one node."""
    return (
        facts.frame("mesh_address", ["node", "address"]).cast(pl.String) if _has(facts, "routing") else pl.DataFrame()
    )


def unjudged_relays(facts: Facts) -> list[str]:
    """A sentence for the report, if there are any."""
    if not _has(facts, "radio"):
        return []
    relays = facts.frame("relaying", ["node", "handed", "forwarded", "unexplained"]).group_by("node")
    totals = relays.agg(pl.col("handed").sum(), judged=(pl.col("forwarded") + pl.col("unexplained")).sum())
    unjudged = totals.filter(pl.col("judged") == 0).sort("handed", "node", descending=[True, False])
    if unjudged.is_empty():
        return []
    named = first_few(unjudged["node"].to_list(), _MOST_NAMED)
    return [f"Mesh relays not judged, as gateways, sinks or out of earshot: {unjudged.height:,} ({named})."]


def _derived(table: Table, module: str, subject: str = "routing") -> DerivedTable:
    """The module has a function with the table's name. Without its subject, the table is empty."""

    def compute(facts: Facts) -> pl.DataFrame:
        schema = schema_of(table)
        if not _has(facts, subject):
            return pl.DataFrame(schema=schema)
        rows = getattr(import_module(f"{__name__}.{module}"), table.name)(facts)
        order = [name for name, kind in schema.items() if not kind.is_nested()]
        return rows.select(pl.col(name).cast(kind) for name, kind in schema.items()).sort(order).collect()

    return DerivedTable(table, _NEEDS[subject], compute)


TABLES = (
    _derived(schemas.MESH_ADDRESS, "nodes"),
    _derived(schemas.MESH_LINK, "reach", "radio"),
    _derived(schemas.RELAYING, "relaying", "radio"),
    _derived(schemas.RELAY_LOSS, "losses", "radio"),
    _derived(schemas.MESH_CONTROL, "control"),
    _derived(schemas.MESH_REACH, "reach", "radio"),
    _derived(schemas.SIGNAL_STEP, "signal", "radio"),
    _derived(schemas.MESH_SOURCE, "sources", "radio"),
    _derived(schemas.MESH_PERIOD, "periods"),
    _derived(schemas.RPL_ROOT, "rpl", "rpl"),
    _derived(schemas.RANK_CLAIM, "rpl", "rpl"),
    _derived(schemas.VERSION_CLAIM, "rpl", "rpl"),
    _derived(schemas.ROUTE_CLAIM, "aodv", "aodv"),
    _derived(schemas.BORROWED_NAME, "spoofing"),
    _derived(schemas.DISOWNED_STATE, "spoofing", "ospf"),
)
