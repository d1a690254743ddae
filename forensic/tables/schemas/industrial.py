"""Industrial control."""

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import MESSAGE

MODBUS = Table(
    "modbus",
    "One row for each request with its reply, or for a reply that stands alone",
    (
        *MESSAGE,
        Column("tid", Kind.SMALL, "Transaction id"),
        Column("unit", Kind.SMALL, "Unit id"),
        Column("func", Kind.LABEL, "The function's name, as Zeek spells it"),
        Column("exception", Kind.LABEL, "The exception that the server gave"),
        Column("func_code", Kind.SMALL, "The function's number"),
        Column("subfunction", Kind.SMALL, "For diagnostics and encapsulated transports"),
        Column("address", Kind.SMALL, "First coil or register"),
        Column("quantity", Kind.SMALL, "How many"),
        Column("values", Kind.COUNTS, "The values written, or else read"),
        Column("asked", Kind.FLAG, "Whether the request was seen"),
        Column("replied", Kind.FLAG, "Whether a reply was seen"),
        Column("rtt", Kind.REAL, "Seconds until the reply"),
        Column("malformed", Kind.FLAG, "The request or reply breaks the specification"),
    ),
)
