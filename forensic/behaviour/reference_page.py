"""Print docs/tables.md: the tables as rules see them, derived facts included."""

from collections.abc import Mapping

from forensic.behaviour.catalogue import SCHEMAS
from forensic.tables.columns import Column, Secrecy, Table

_INTRODUCTION = """# Tables

Rules test these tables, and `sshids export` saves those that are read from the input. Names follow Zeek's logs where
Zeek has the log. A table or column that the input cannot supply is absent, and a rule that needs it is reported as
skipped; a null is a value that the traffic did not have. Times are UTC. Addresses are in lower case. In text, a byte
that is not printable UTF-8 is written `\\xNN`.

This page is written from the schemas by `python -m forensic.behaviour.reference_page > docs/tables.md`.
"""
_MASKING = {
    Secrecy.NONE: "",
    Secrecy.WHOLE: " (masked in reports and exports)",
    Secrecy.EMBEDDED: " (secrets in it are masked in reports and exports)",
}


def render_reference(schemas: Mapping[str, Table]) -> str:
    index = [_row(f"[`{table.name}`](#{table.name})", table.meaning) for table in schemas.values()]
    lines = [_INTRODUCTION, "| Table | Holds |", "|---|---|", *index]
    for table in schemas.values():
        lines += ["", f"## {table.name}", "", f"{table.meaning}.", "", "| Column | Type | Meaning |", "|---|---|---|"]
        lines += map(_column_row, table.columns)
    return "\n".join(lines) + "\n"


def _column_row(column: Column) -> str:
    return _row(f"`{column.name}`", column.kind.value, column.meaning + _MASKING[column.secrecy])


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


if __name__ == "__main__":
    print(render_reference(SCHEMAS), end="")
