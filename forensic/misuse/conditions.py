"""A rule's condition as a tree of tests on columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from typing import Any, NamedTuple


class Op(IntEnum):
    """In order of cost, so that cheap tests can spare dear ones."""

    NULL = 0
    NUMBER = 1  # equal to one of the values
    COMPARE = 2  # (comparison, number)
    TIME_PART = 3  # (part, comparison, number)
    EQUALS = 4
    PREFIX = 5
    SUFFIX = 6
    CONTAINS = 7
    CIDR = 8
    GLOB = 9  # (regular expression, its longest literal)
    FIELD = 10  # (other column, text operation)
    REGEX = 11


class Test(NamedTuple):
    """True where the column matches any of the values; never null."""

    column: str
    op: Op
    values: tuple[Any, ...] = ()
    cased: bool = False
    optional: bool = False  # an input without the column counts as holding nulls

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column, *(other for other, _ in self.values)) if self.op is Op.FIELD else (self.column,)


class Not(NamedTuple):
    part: Condition


class Join(NamedTuple):
    every: bool  # and, or else or
    parts: tuple[Condition, ...]


Condition = Test | Not | Join
ALWAYS = Join(True, ())
NEVER = Join(False, ())


def join(every: bool, parts: Iterable[Condition]) -> Condition:
    """And or or, flattened, cheapest part first, and with alternatives on one column made into one test."""
    flat: list[Condition] = []
    for part in parts:
        flat.extend(part.parts if isinstance(part, Join) and part.every == every else [part])
    if (decisive := NEVER if every else ALWAYS) in flat:
        return decisive
    if not every:
        values: dict[Test, list[Any]] = {}
        for part in flat:
            if isinstance(part, Test):
                values.setdefault(part._replace(values=()), []).extend(part.values)
        merged = [test._replace(values=tuple(dict.fromkeys(some))) for test, some in values.items()]
        flat = [*merged, *(part for part in flat if not isinstance(part, Test))]
    return flat[0] if len(flat) == 1 else Join(every, tuple(sorted(flat, key=_cost)))


def negate(part: Condition) -> Condition:
    return Join(not part.every, ()) if isinstance(part, Join) and not part.parts else Not(part)


def tests_in(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        for part in condition.parts if isinstance(condition, Join) else [condition.part]:
            yield from tests_in(part)


def has_negation(condition: Condition) -> bool:
    return any(map(has_negation, condition.parts)) if isinstance(condition, Join) else isinstance(condition, Not)


def provable(condition: Condition, has: Callable[[str], bool], wanted: bool = True) -> Condition:
    """What can be shown without the missing columns: a test on one always counts against a match."""
    if isinstance(condition, Join):
        return join(condition.every, (provable(part, has, wanted) for part in condition.parts))
    if isinstance(condition, Not):
        return negate(provable(condition.part, has, not wanted))
    if all(map(has, condition.columns)):
        return condition
    holds = condition.op is Op.NULL if condition.optional else not wanted
    return ALWAYS if holds else NEVER


def _cost(condition: Condition) -> int:
    if isinstance(condition, Test):
        return condition.op
    return max((test.op for test in tests_in(condition)), default=0)
