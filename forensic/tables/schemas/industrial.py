"""Industrial control."""

from forensic.tables.columns import Column, Kind, Table
from forensic.tables.schemas.common import MESSAGE

# Polling reads the same long blocks again and again, and would fill the memory.
MOST_VALUES_READ = 8
MOST_VALUES_WRITTEN = 128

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
        Column(
            "address", Kind.SMALL, "First coil or register; the first written, where a function both reads and writes"
        ),
        Column("quantity", Kind.SMALL, "How many"),
        Column(
            "values",
            Kind.COUNTS,
            f"The first {MOST_VALUES_WRITTEN} values written, or else the first {MOST_VALUES_READ} read",
        ),
        Column("asked", Kind.FLAG, "Whether the request was seen"),
        Column("replied", Kind.FLAG, "Whether a reply was seen"),
        Column("rtt", Kind.REAL, "Seconds until the reply"),
        Column("malformed", Kind.FLAG, "The request or reply breaks the specification"),
    ),
)
