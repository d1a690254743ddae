from pathlib import Path

from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.reference_page import render_reference
from forensic.tables.columns import Column, Kind, Secrecy, Table


def test_the_page_is_current():
    page = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(encoding="utf-8")
    assert page == render_reference(SCHEMAS), "run: python -m forensic.behaviour.reference_page > docs/tables.md"


def test_a_bar_does_not_break_a_row_and_secrets_are_marked():
    table = Table("login", "Logins", (Column("word", Kind.TEXT, "a | b", Secrecy.WHOLE),))
    assert "| `word` | text | a \\| b (masked in reports and exports) |" in render_reference({"login": table})
