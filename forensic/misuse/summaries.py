"""A finding's one line, from its rule's template."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from forensic.behaviour.catalogue import DERIVED_COLUMNS, SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.misuse.correlation import as_numbers
from forensic.misuse.events import Events
from forensic.misuse.evidence import Evidence
from forensic.misuse.logsources import Origin
from forensic.phrasing import lasting
from forensic.tables.case import Case
from forensic.tables.columns import Kind, Secrecy
from forensic.tables.masking import HIDDEN, masked

LONGEST_QUOTE = 100
_MOST_LISTED = 3
_PLACEHOLDER = re.compile(r"\{(?:(\w+):)?([\w.-]+)(?:\|([^{}]+))?\}")
_OF_THE_WHOLE = ("value", "events", "span")
_FUNCTIONS = ("first", "list", "distinct", "sum", "min", "max")
_UNKNOWN = "?"


class Placeholder(NamedTuple):
    function: str
    field: str | None
    noun: str | None  # follows the number, as "port" or "query/queries"


def placeholders(template: str) -> list[Placeholder]:
    found = []
    for function, name, noun in _PLACEHOLDER.findall(template):
        if function and function not in _FUNCTIONS:
            raise ValueError(f"a summary knows {', '.join(_FUNCTIONS)}; not `{function}`")
        whole = not function and name in _OF_THE_WHOLE
        found.append(Placeholder(name if whole else function or "first", None if whole else name, noun or None))
    return found


def summarise(template: str, evidence: Evidence, values: Sequence[float]) -> list[str]:
    """One line for each finding. `values` are the correlation's."""
    filled = [
        [_with_noun(text, placeholder.noun) for text in _fill(placeholder, evidence, values)]
        for placeholder in placeholders(template)
    ]
    literals = _PLACEHOLDER.split(template)[::4]
    return [
        literals[0] + "".join(texts[finding] + literal for texts, literal in zip(filled, literals[1:], strict=True))
        for finding in range(len(evidence))
    ]


def quoted(text: str) -> str:
    """Captured text, on one short line."""
    line = " ".join(text.splitlines())
    return line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 1] + "…"


def _fill(placeholder: Placeholder, evidence: Evidence, values: Sequence[float]) -> list[str]:
    field = placeholder.field or ""
    match placeholder.function:
        case "value":
            return [_number(value) for value in values]
        case "events":
            return [_number(size) for size in evidence.sizes.tolist()]
        case "span":
            return [_duration(span / 1e6) for span in (evidence.end_times() - evidence.times[evidence.starts]).tolist()]
        case "distinct":
            return [_number(each.count) for each in evidence.distinct(field, 0)]
        case "first":
            return [texts[0] if texts else _UNKNOWN for texts in _shown(evidence, field, 1)]
        case "list":
            return [
                ", ".join(texts[:_MOST_LISTED]) + (", …" if len(texts) > _MOST_LISTED else "") or _UNKNOWN
                for texts in _shown(evidence, field, _MOST_LISTED + 1)
            ]
        case _:
            numbers = as_numbers(evidence.events.values(field))
            if placeholder.function == "sum":
                return [_number(total) for total in evidence.reduced(np.add, np.nan_to_num(numbers)).tolist()]
            extreme = np.fmin if placeholder.function == "min" else np.fmax
            return [_number(number) for number in evidence.reduced(extreme, numbers).tolist()]


def _shown(evidence: Evidence, field: str, limit: int) -> list[list[str]]:
    events = evidence.events
    declared = [SCHEMAS[origin.table].by_name.get(origin.column(field)) for origin in events.origins]
    if all(column is None or column.secrecy is Secrecy.NONE for column in declared):
        # Ports and codes are names, not amounts.
        plain = any(column and column.kind is Kind.SMALL for column in declared)
        return [[str(v) if plain else _text(v) for v in each.first] for each in evidence.distinct(field, limit)]
    chosen, findings = evidence.earliest(field, limit)
    shown: list[list[str]] = [[] for _ in range(len(evidence))]
    for place, origin in enumerate(events.origins):
        own = np.flatnonzero(chosen.origin == place)
        if len(own):
            for finding, text in zip(findings[own], _masked_values(chosen.take(own), origin, field), strict=True):
                shown[finding].append(_text(re.sub(r"<hidden \d+>", HIDDEN, text or "")))
    return shown


def _masked_values(events: Events, origin: Origin, field: str) -> list[str | None]:
    """As a saved case would give them: a derived column comes from the masked row, since decoding blurs secrets."""
    facts, table, name = events.columns.facts, SCHEMAS[origin.table], origin.column(field)
    stored = facts.case.tables.get(table.name, pl.DataFrame())
    rows = masked(stored[events.row], table) if stored.width else stored
    if name not in rows:
        if stored.width and (table.name, name) in DERIVED_COLUMNS:
            few = Facts(Case({**facts.case.tables, table.name: rows}, facts.case.health), facts.local_networks)
            rows = masked(few.frame(table.name, [name]), table)
        else:
            rows = masked(facts.frame(table.name, [name])[events.row], table)
    return rows[name].to_list()


def _text(value: Any) -> str:  # noqa: ANN401
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return _number(value)
    return f"{value:%Y-%m-%d %H:%M:%S} UTC" if isinstance(value, datetime) else quoted(str(value))


def _number(number: float) -> str:
    if not np.isfinite(number):
        return _UNKNOWN
    return f"{number:,.0f}" if abs(number) >= 100 or number == int(number) else f"{number:.3g}"


def _duration(seconds: float) -> str:
    return lasting(seconds) if seconds >= 0.01 else "under 0.01 s"


def _with_noun(text: str, noun: str | None) -> str:
    if noun is None:
        return text
    one, _, many = noun.partition("/")
    return f"{text} {one if text == '1' else many or one + 's'}"
