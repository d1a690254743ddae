"""Print docs/tables.md: the tables as rules see them, derived facts included."""

from forensic.behaviour.catalogue import SCHEMAS
from forensic.tables.reference import render_reference

if __name__ == "__main__":
    print(render_reference(SCHEMAS), end="")
