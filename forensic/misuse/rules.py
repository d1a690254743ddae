"""Rules, once they are loaded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from forensic.findings import RuleCredit
from forensic.misuse.conditions import Condition, Test, has_negation, tests_in
from forensic.misuse.documents import Document
from forensic.misuse.logsources import Origin

# By level: the strength of one match, and the limit that repeats approach.
STRENGTHS = {
    "informational": (0.1, 0.2),
    "low": (0.3, 0.4),
    "medium": (0.55, 0.65),
    "high": (0.85, 0.93),
    "critical": (0.95, 0.99),
}
COUNTING = ("event_count", "value_count", "temporal", "temporal_ordered")


class UnsupportedError(Exception):
    """A valid rule that cannot run here. The message completes "skipped because ..."."""


@dataclass(frozen=True, eq=False)
class Search:
    """A rule's condition on one table."""

    rule: str
    table: str
    condition: Condition

    @cached_property
    def tests(self) -> tuple[Test, ...]:
        return tuple(tests_in(self.condition))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for test in self.tests for column in test.columns))


@dataclass(frozen=True)
class Member:
    rule: Rule
    aliases: Mapping[str, str]  # this member's field for each of the correlation's aliases


@dataclass(frozen=True)
class Correlation:
    type: str
    members: tuple[Member, ...]
    group_by: tuple[str, ...]
    seconds: int
    bounds: tuple[tuple[str, float], ...]  # comparison and number; all must hold
    field: str | None = None
    percentile: float = 50
    formula: Condition | None = None  # in place of bounds; each test's one value is a member's place

    @property
    def threshold(self) -> float:
        """The least value that can meet the condition."""
        return max((number for name, number in self.bounds if name in ("gt", "ge", "eq")), default=0)

    @cached_property
    def more_events_only_help(self) -> bool:
        if self.formula is not None:
            return not has_negation(self.formula)
        return self.type in (*COUNTING, "value_sum") and all(name in ("gt", "ge") for name, _ in self.bounds)

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        return tuple(origin.with_aliases(member.aliases) for member in self.members for origin in member.rule.origins)


@dataclass(frozen=True)
class Presentation:
    """A rule's `sshids:` map. For a role, None means the table's usual column and () means nobody."""

    behaviour: str
    actor: tuple[str, ...] | None = None
    target: tuple[str, ...] | None = None
    summary: str | None = None
    examples: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Rule:
    credit: RuleCredit
    attack: tuple[str, ...]
    presentation: Presentation
    document: Document
    searches: tuple[Search, ...] = ()
    correlation: Correlation | None = None

    @property
    def name(self) -> str:
        return self.credit.name

    @cached_property
    def origins(self) -> tuple[Origin, ...]:
        return self.correlation.origins if self.correlation else (Origin(self.searches[0].table),)

    @cached_property
    def all_searches(self) -> tuple[Search, ...]:
        """Its own, or those of every rule beneath it."""
        members = self.correlation.members if self.correlation else ()
        return (*self.searches, *(search for member in members for search in member.rule.all_searches))


@dataclass(frozen=True)
class RuleSet:
    rules: tuple[Rule, ...]  # those that report; one that only feeds a correlation is reached through it
    skipped: Mapping[str, list[str]] = field(default_factory=dict)  # names, by reason

    @cached_property
    def searches(self) -> tuple[Search, ...]:
        return tuple(dict.fromkeys(search for rule in self.rules for search in rule.all_searches))
