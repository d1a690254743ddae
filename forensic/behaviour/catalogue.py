"""Every derived fact, and the schemas that rules can therefore use."""

from forensic.behaviour import community_id, locality, mesh, network, web_fields
from forensic.behaviour.applications import beacons, channels, directory, domains, membership, requests
from forensic.behaviour.derivation import DerivedColumn, DerivedTable
from forensic.tables.columns import Table
from forensic.tables.schemas import TABLES

_COLUMNS: tuple[DerivedColumn, ...] = (
    *community_id.COLUMNS,
    *locality.COLUMNS,
    *network.COLUMNS,
    *web_fields.COLUMNS,
    *membership.COLUMNS,
    *requests.COLUMNS,
    *directory.COLUMNS,
)
_TABLES: tuple[DerivedTable, ...] = (*channels.TABLES, *beacons.TABLES, *domains.TABLES, *mesh.TABLES, *network.TABLES)

DERIVED_COLUMNS = {(table, derived.column.name): derived for derived in _COLUMNS for table in derived.tables}
DERIVED_TABLES = {derived.table.name: derived for derived in _TABLES}


def _with_derived_columns(table: Table) -> Table:
    added = (derived.column for derived in _COLUMNS if table.name in derived.tables)
    return Table(table.name, table.meaning, (*table.columns, *added))


SCHEMAS = {
    table.name: _with_derived_columns(table) for table in (*TABLES.values(), *(derived.table for derived in _TABLES))
}
