"""Builds the rows of a rule's examples, and tries the rule on them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import shake_128
from typing import Any

import polars as pl

from forensic.behaviour.catalogue import DERIVED_TABLES, SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.findings import Finding
from forensic.misuse.engine import judge
from forensic.misuse.rules import Rule, RuleSet
from forensic.tables.case import Case, Health
from forensic.tables.columns import Column, Kind
from forensic.tables.frames import schema_of
from forensic.tables.schemas import TABLES

START = datetime(2024, 1, 1, tzinfo=UTC)
_MOST_ROWS = 100_000
_COUNTER = re.compile(r"\{n(?:%([1-9]\d*))?(?:\*(\d+))?([+-]\d+)?\}")
_NOISE = re.compile(r"\{hex(\d{1,4})\}")
_CLIENT, _SERVER = "10.0.0.1", "10.0.0.2"
_DEFAULTS = {
    "uid": "C{n}",
    "frame": "{n}",
    "first_frame": "{n}",
    "last_frame": "{n}",
    "id.orig_p": "{n%20000+40000}",
    "id.orig_h": _CLIENT,
    "sender": _CLIENT,
    "id.resp_h": _SERVER,
    "receiver": _SERVER,
    "src_mac": "02:00:00:00:00:01",
}
_SCALARS = {Kind.COUNT: int, Kind.SMALL: int, Kind.COUNTS: int, Kind.REAL: float, Kind.REALS: float}


@dataclass(frozen=True)
class Trial:
    should_match: bool
    number: int  # among the rule's examples of that kind, from 1
    findings: list[Finding]
    notes: list[str]

    @property
    def passed(self) -> bool:
        return bool(self.findings) == self.should_match and not self.notes


def trials(rule: Rule) -> Iterator[Trial]:
    for kind, number, case in example_cases(rule):
        judgement = judge(RuleSet((rule,)), Facts(case))
        yield Trial(kind == "match", number, judgement.findings, judgement.notes)


def example_cases(rule: Rule) -> Iterator[tuple[str, int, Case]]:
    examples = rule.presentation.examples
    if not isinstance(examples, dict) or not examples.keys() <= {"match", "no_match"}:
        raise rule.document.fault("`examples` takes `match` and `no_match`", "sshids", "examples")
    for kind, given in examples.items():
        for number, example in enumerate(given if isinstance(given, list) else [given], 1):
            try:
                case = case_of(example if isinstance(example, list) else [example], rule.all_searches[0].table)
            except (ValueError, TypeError, OverflowError, pl.exceptions.ComputeError) as error:
                raise rule.document.fault(f"example {number}: {error}", "sshids", "examples", kind) from error
            yield kind, number, case


def case_of(runs: list[dict[str, Any]], default_table: str) -> Case:
    """Each run is a row, with `table`, `repeat`, `every` and `at` to say where and when it goes."""
    rows: dict[str, list[dict[str, Any]]] = {name: [] for name in TABLES}
    clock, serial = 0.0, 0
    for run in runs:
        if not isinstance(run, dict):
            raise TypeError("a row must be a map of columns")
        given = dict(run)
        table, repeat = given.pop("table", default_table), int(given.pop("repeat", 1))
        every, clock = float(given.pop("every", 1)), float(given.pop("at", clock))
        if table not in SCHEMAS:
            raise ValueError(f"there is no table `{table}`")
        columns = SCHEMAS[table].by_name
        if unknown := [name for name in given if name not in columns]:
            raise ValueError(f"`{table}` has no column `{unknown[0]}`")
        if not 0 < repeat <= _MOST_ROWS:
            raise ValueError(f"`repeat` must be from 1 to {_MOST_ROWS}")
        for n in range(1, repeat + 1):
            serial += 1
            row = {name: _value(value, columns[name], serial) for name, value in _DEFAULTS.items() if name in columns}
            row["ts"] = START + timedelta(seconds=clock)
            rows.setdefault(table, []).append(row | {name: _value(v, columns[name], n) for name, v in given.items()})
            clock += every
    times = [row["ts"] for some in rows.values() for row in some]
    health = Health((), serial, min(times, default=START), max(times, default=START))
    return Case({table: _frame(table, some) for table, some in rows.items()}, health)


def _frame(table: str, rows: list[dict[str, Any]]) -> pl.DataFrame:
    """A derived column is left for the facts to work out, unless the example gives it."""
    own = (TABLES.get(table) or DERIVED_TABLES[table].table).by_name
    given = {name for row in rows for name in row}
    schema = {name: dtype for name, dtype in schema_of(SCHEMAS[table]).items() if name in own or name in given}
    return pl.DataFrame(sorted(rows, key=lambda row: row["ts"]), schema)


def _value(value: Any, column: Column, n: int) -> Any:  # noqa: ANN401
    if value is None:
        return None
    if column.kind in (Kind.TEXTS, Kind.COUNTS, Kind.REALS):
        return [_scalar(item, column, n) for item in (value if isinstance(value, list) else [value])]
    return _scalar(value[(n - 1) % len(value)] if isinstance(value, list) and value else value, column, n)


def _scalar(value: Any, column: Column, n: int) -> Any:  # noqa: ANN401
    def count(found: re.Match[str]) -> str:
        modulus, factor, offset = found.groups()
        return str((n % int(modulus) if modulus else n) * int(factor or 1) + int(offset or 0))

    if value is None or (column.kind is Kind.FLAG and isinstance(value, bool)):
        return value
    if column.kind is Kind.FLAG or isinstance(value, dict | list):
        raise TypeError(f"`{column.name}` takes a {column.kind.value}; write a counter in quotes, as '{{n}}'")
    noise = shake_128(f"{column.name}{n}".encode())
    text = _NOISE.sub(lambda found: noise.hexdigest(int(found[1]))[: int(found[1])], _COUNTER.sub(count, str(value)))
    if column.kind is Kind.TIME:
        return START + timedelta(seconds=float(text))
    return _SCALARS.get(column.kind, str)(text)
