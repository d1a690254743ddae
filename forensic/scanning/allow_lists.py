"""An allow-list's entries, from a line that was typed, a file of such lines, or a spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from pathlib import Path

from forensic.errors import InputError
from forensic.scanning.options import Entry
from forensic.typed import heading_key, read_typed_text, table_rows

_RULE_NAME = re.compile(r"(?i)(?!(..-){5,7}..$)(rule:)?[\w-]+")  # and not a link address
_TERM_COLUMNS = {
    **dict.fromkeys(("entry", "allow", "actor", "source", "src", "address", "ip", "ip address", "mac", "network"), ""),
    **dict.fromkeys(("cidr", "domain", "rule", "behaviour", "behavior"), ""),
    **dict.fromkeys(("target", "to", "destination", "dst"), "to:"),
}
_REMARK_COLUMN = re.compile(r"(comment|note|remark|reason|description|name|owner|ticket|date|added( \w+)?)s?")


def allow_entries(texts: Iterable[str], origin: str, files: Iterable[Path]) -> tuple[Entry, ...]:
    entries = [entry for text in texts for entry in _entries(text, origin)]
    for file in files:
        lines = read_typed_text(file).split("\n")
        if (first := _heading_line(lines)) is not None:
            entries += _table_entries(lines, first, file)
            continue
        for number, line in enumerate(lines, 1):
            entries += _entries(line, f"{file}, line {number}", file)
    return tuple(entries)


def _entries(line: str, origin: str, file: Path | None = None) -> list[Entry]:
    parts = (part.strip().strip("\"'").strip() for part in re.split("[,;]", line.partition("#")[0]))
    texts = [part for part in parts if part]
    lone_terms = [text for text in texts if len(text.split()) == 1]
    rules = [text for text in lone_terms if _RULE_NAME.fullmatch(text)]
    # A spreadsheet's row of address and rule would otherwise turn the rule off for every machine.
    if 0 < len(rules) < len(lone_terms):
        raise InputError(
            f"{origin}: {line.strip()!r} is ambiguous; join its terms with spaces, "
            f"or give {rules[0]!r} a line of its own to allow it everywhere"
        )
    return [Entry(text, origin, file) for text in texts]


def _heading_line(lines: list[str]) -> int | None:
    """It may stand below a title, but not below an address or a domain."""
    for place, line in enumerate(text.partition("#")[0] for text in lines):
        if any(heading_key(name.strip()) in _TERM_COLUMNS for name in re.split(r'[,;\t|"]', line)):
            return place
        if re.search(r"\w[.:]\w", line):
            break
    return None


def _table_entries(lines: list[str], first: int, file: Path) -> Iterator[Entry]:
    """A row is one entry, for which all its terms must hold."""
    (_, headings), *rows = table_rows(lines, first, file)
    for number, cells in rows:
        terms, origin = [], f"{file}, line {number}"
        for heading, cell in zip_longest(map(heading_key, headings), cells, fillvalue=""):
            if cell and heading in _TERM_COLUMNS:
                terms.append(_TERM_COLUMNS[heading] + cell.removeprefix(_TERM_COLUMNS[heading]))
            elif cell and not _REMARK_COLUMN.fullmatch(heading):
                # It may be meant to narrow the entry, as a port would.
                raise InputError(f"{origin}: {cell!r} is in no column such as actor, target, domain, rule or comment")
        if terms:
            yield Entry(" ".join(terms), origin, file)
