"""Finds the rows that a condition matches. Each test is made once, and on text once for each distinct value."""

import operator
from collections.abc import Iterable
from functools import cached_property, reduce
from hashlib import blake2s

import numpy as np
import polars as pl

from forensic.behaviour.facts import Facts
from forensic.misuse.conditions import Condition, Join, Not, Op, Test, provable
from forensic.misuse.rules import Search
from forensic.tables.addresses import within
from forensic.tables.codes import codes_of
from forensic.tables.grouping import Indices, number_pairs

SEALED = "sealed_matches"
KNOWN = "known:"  # in the first sealed row, before the seal of each rule that was tried

Mask = pl.Series | bool  # a bool stands for every row
_LITERAL = (Op.EQUALS, Op.PREFIX, Op.SUFFIX, Op.CONTAINS)
_FEW = 8  # values that are quicker to test one by one


def seal_of(search: Search) -> str:
    """Names a rule as it is now, so that an edited rule does not inherit the old one's matches."""
    return f"{search.rule}@{blake2s(repr(search.condition).encode(), digest_size=4).hexdigest()}"


class Matcher:
    """The searches of one table, which must exist."""

    def __init__(self, facts: Facts, table: str, searches: Iterable[Search]) -> None:
        self._facts, self._table, self._searches = facts, table, tuple(searches)
        self._masks: dict[Test, Mask] = {}
        self._texts: dict[str, _Texts] = {}
        self._rows: dict[Search, Indices] = {}

    def rows(self, search: Search, height: int) -> Indices:
        if search not in self._rows:
            mask = self._holds(self.runnable(search))
            found = np.arange(height * mask) if isinstance(mask, bool) else mask.arg_true().to_numpy().astype(np.int64)
            self._rows[search] = self._as_sealed(search, found) if self.sealed_with(search) else found
        return self._rows[search]

    def runnable(self, search: Search) -> Condition:
        if self._facts.has(self._table, *search.columns):
            return search.condition
        return provable(search.condition, lambda column: self._facts.has(self._table, column))

    def sealed_with(self, search: Search) -> bool:
        return bool(self.seals) and KNOWN + seal_of(search) in self.seals

    @cached_property
    def seals(self) -> frozenset[str]:
        if not self._facts.has(self._table, SEALED):
            return frozenset()
        return frozenset(self._facts.column(self._table, SEALED).explode().drop_nulls().unique())

    def _as_sealed(self, search: Search, found: Indices) -> Indices:
        sealed = self._facts.column(self._table, SEALED)
        matched = np.zeros(len(sealed), np.bool_)
        if seal_of(search) in self.seals:
            matched |= sealed.list.contains(seal_of(search)).fill_null(False).to_numpy()
        matched[found] |= sealed.is_null().to_numpy()[found]
        return np.flatnonzero(matched)

    def _holds(self, condition: Condition) -> Mask:
        if isinstance(condition, Not):
            mask = self._holds(condition.part)
            return not mask if isinstance(mask, bool) else ~mask
        if isinstance(condition, Join):
            return self._joined(condition)
        test = condition._replace(optional=False)
        if test not in self._masks:
            self._masks[test] = self._test(test)
        return self._masks[test]

    def _joined(self, condition: Join) -> Mask:
        result: Mask = condition.every
        for part in condition.parts:
            if condition.every and isinstance(result, pl.Series) and isinstance(part, Test) and part.op is Op.REGEX:
                result = self._narrowed(result, part)
            elif isinstance(mask := self._holds(part), bool):
                result = result if mask == condition.every else mask
            elif isinstance(result, bool):
                result = mask
            else:
                result = _settled(result & mask if condition.every else result | mask)
            if result is (not condition.every):
                break
        return result

    def _narrowed(self, mask: pl.Series, test: Test) -> Mask:
        """A pattern is dear, so it is tried only on the rows that are still in question."""
        rows = mask.arg_true()
        hits = _Texts(self._facts.column(self._table, test.column).gather(rows), ()).mask(test)
        if isinstance(hits, bool):
            return hits and mask
        return _settled(mask.clone().scatter(rows, hits))

    def _test(self, test: Test) -> Mask:
        values = self._facts.column(self._table, test.column)
        listed = isinstance(values.dtype, pl.List)
        if test.op is Op.NULL:
            return _settled(values.list.len().fill_null(0) == 0 if listed else values.is_null())
        if test.op is Op.FIELD:
            return _settled(_any(_refers(values, self._facts.column(self._table, c), how) for c, how in test.values))
        if test.op < Op.EQUALS and not listed:
            return _settled(_numeric(values, test))
        if test.column not in self._texts:
            tests = (each for search in self._searches for each in search.tests if each.column == test.column)
            self._texts[test.column] = _Texts(values, tests)
        return self._texts[test.column].mask(test)


class _Texts:
    """A column as its distinct values. A list matches when any of its items does."""

    def __init__(self, values: pl.Series, tests: Iterable[Test]) -> None:
        self._height = len(values)
        self._owners = None
        if isinstance(values.dtype, pl.List):
            self._owners = np.repeat(np.arange(len(values)), values.list.len().fill_null(0).to_numpy())
            values = values.drop_nulls().explode()
        self._places, firsts = number_pairs(None, codes_of(values))
        self._distinct = values.gather(firsts).cast(pl.String)
        self._needles = {needle for test in tests if _is_screened(test) for needle in _needles(test) if needle}

    def mask(self, test: Test) -> Mask:
        if _is_screened(test) and len(self._needles) > _FEW:
            kept = tuple(value for value, n in zip(test.values, _needles(test), strict=True) if n in self._present)
            if not kept:
                return False
            test = test._replace(values=kept)
        hits = _settled(_textual(self._distinct if test.cased else self._lowered, test))
        if hits is False or (hits is True and self._owners is None):
            return hits
        matched = np.ones(len(self._places), np.bool_) if hits is True else hits.to_numpy().take(self._places)
        if self._owners is not None:
            matched = np.bincount(self._owners[matched], minlength=self._height) > 0
        return pl.Series(matched)

    @cached_property
    def _lowered(self) -> pl.Series:
        return self._distinct.str.to_lowercase()

    @cached_property
    def _present(self) -> set[str]:
        """The literals that occur at all. One pass for every rule spares most of them a pass of their own."""
        return {"", *self._lowered.str.extract_many(list(self._needles), overlapping=True).explode().unique()}


def _is_screened(test: Test) -> bool:
    return not test.cased and (test.op in _LITERAL or test.op is Op.GLOB)


def _needles(test: Test) -> tuple[str, ...]:
    return tuple(literal for _, literal in test.values) if test.op is Op.GLOB else test.values


def _settled(mask: pl.Series) -> Mask:
    if not mask.any():
        return False
    if mask.null_count():
        return mask.fill_null(False)
    return mask.all() or mask


def _any(masks: Iterable[pl.Series]) -> pl.Series:
    return reduce(operator.or_, masks)


def _numeric(values: pl.Series, test: Test) -> pl.Series:
    if test.op is Op.TIME_PART:
        return _any(getattr(operator, how)(getattr(values.dt, part)(), number) for part, how, number in test.values)
    if values.dtype == pl.Boolean and test.op is Op.NUMBER:
        return _any(values if wanted else ~values for wanted in test.values)
    comparisons = test.values if test.op is Op.COMPARE else [("eq", number) for number in test.values]
    if not values.dtype.is_numeric():
        values = values.cast(pl.String).cast(pl.Float64, strict=False)
    elif any(isinstance(number, float) or abs(number) >= 2**31 for _, number in comparisons):
        values = values.cast(pl.Float64)
    return _any(getattr(operator, how)(values, number) for how, number in comparisons)


def _textual(texts: pl.Series, test: Test) -> pl.Series:
    values, few = test.values, len(test.values) <= _FEW
    match test.op:
        case Op.EQUALS:
            return _any(texts == value for value in values) if few else texts.is_in(values)
        case Op.CONTAINS:
            return (
                texts.str.contains(values[0], literal=True)
                if len(values) == 1
                else texts.str.contains_any(list(values))
            )
        case Op.PREFIX:
            return _any(texts.str.starts_with(value) for value in values)
        case Op.SUFFIX:
            return _any(texts.str.ends_with(value) for value in values)
        case Op.GLOB:
            return _any(texts.str.contains(pattern) for pattern, _ in values)
        case Op.REGEX:
            return _any(texts.str.contains(pattern) for pattern in values)
        case Op.CIDR:
            return within(texts, values)
        case _:
            return _numeric(texts, test)


def _refers(values: pl.Series, others: pl.Series, how: Op) -> pl.Series:
    plain = values.dtype.is_numeric() and others.dtype.is_numeric()
    if how is Op.EQUALS and plain:
        return values == others
    frame = pl.DataFrame({"one": values, "other": others}).with_row_index("row")
    for name in ("one", "other"):
        frame = frame.explode(name) if isinstance(frame.schema[name], pl.List) else frame
    one, other = (pl.col(name).cast(pl.String).str.to_lowercase() for name in ("one", "other"))
    holds = {
        Op.EQUALS: one == other,
        Op.PREFIX: one.str.starts_with(other),
        Op.SUFFIX: one.str.ends_with(other),
        Op.CONTAINS: one.str.contains(other, literal=True),
    }[how]
    matched = np.zeros(len(values), np.bool_)
    matched[frame.filter(holds)["row"].to_numpy()] = True
    return pl.Series(matched)
