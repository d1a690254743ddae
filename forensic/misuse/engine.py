"""Runs a rule set on the facts of one case."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

import polars as pl

from forensic.behaviour.catalogue import DERIVED_COLUMNS, SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.findings import Judgement
from forensic.misuse.conditions import NEVER, Op
from forensic.misuse.correlation import Hits, correlate
from forensic.misuse.events import Columns, Events
from forensic.misuse.logsources import GISTS, Origin
from forensic.misuse.matching import Matcher
from forensic.misuse.reporting import Report, findings_of
from forensic.misuse.rules import Correlation, Rule, RuleSet, Search, UnsupportedError
from forensic.phrasing import some
from forensic.tables.columns import Secrecy

_MOST_NAMED = 10
_NAMED_OF_MANY = 4
# Columns that only set groups apart. Without one, the groups are merely coarser.
_DISPENSABLE = frozenset({"vlan"})


def judge(rules: RuleSet, facts: Facts, begun: "Run | None" = None) -> Judgement:
    run = begun or Run(rules, facts)
    judgement = Judgement()
    skipped = {reason: list(names) for reason, names in rules.skipped.items()}
    absent: dict[str, list[str]] = {}
    in_part: dict[str, list[str]] = {}
    unsealed = []
    for rule in rules.rules:
        if all(search.condition == NEVER for search in rule.all_searches):
            skipped.setdefault("a value is not of its column's kind", []).append(rule.name)
            continue
        lacking = run.lacking(rule)
        if not run.can_run(rule):
            if lacking:  # otherwise no input could meet it
                absent.setdefault(lacking[0], []).append(rule.name)
            continue
        if lacking:
            in_part.setdefault(lacking[0], []).append(rule.name)
        if any(map(run.is_blinded, rule.all_searches)):
            unsealed.append(rule.name)
        try:
            hits = run.hits(rule)
        except UnsupportedError as reason:
            skipped.setdefault(str(reason), []).append(rule.name)
            continue
        if hits:
            found = findings_of(report_of(rule), hits)
            judgement.findings.extend(found.findings)
            judgement.notes.extend(found.notes)
    judgement.notes.extend(f"Skipped {_named(names)}, because {reason}." for reason, names in skipped.items())
    judgement.notes.extend([*_for_lack("Skipped", absent), *_for_lack("Could only partly apply", in_part)])
    if unsealed:
        judgement.notes.append(f"The case was saved with its secrets masked, which hides them from {_named(unsealed)}.")
    return judgement


def report_of(rule: Rule) -> Report:
    title = rule.credit.title.replace("{", "(").replace("}", ")")
    gist = GISTS.get(rule.all_searches[0].table)
    if rule.correlation:
        field = rule.correlation.field
        measure = "distinct" if rule.correlation.type == "value_count" else rule.correlation.type.removeprefix("value_")
        default = f"{title}: {{events|event}} in {{span}}" + (f", {measure} {field} {{value}}" if field else "")
    elif len(rule.searches) > 1:
        default = f"{title}: {{cs-host}} ({{events|event}})"
    else:
        default = f"{title}{f': {gist}' if gist else ''} ({{events|event}})"
    counts = rule.correlation and not rule.correlation.type.startswith("temporal")
    threshold = rule.correlation.threshold if rule.correlation and counts else 0
    return Report(rule.credit, rule.presentation, rule.presentation.summary or default, rule.attack, threshold)


class Run:
    """What rules match in one case, each worked out once."""

    def __init__(self, rules: RuleSet, facts: Facts) -> None:
        self._facts = facts
        self._columns = Columns(facts)
        by_table: dict[str, list[Search]] = {}
        self._by_table = by_table
        for search in rules.searches:
            by_table.setdefault(search.table, []).append(search)
        self._matchers = {table: Matcher(facts, table, own) for table, own in by_table.items() if facts.has(table)}
        self._hits: dict[Rule, Hits | None] = {}

    def searches_by_table(self) -> list[Callable[[], None]]:
        """Jobs that may run side by side, and leave `hits` little to do. The largest tables come first."""

        def search_all(table: str) -> None:
            for search in self._by_table[table]:
                with suppress(UnsupportedError):
                    self.events(search)

        heights = {name: table.height for name, table in self._facts.case.tables.items()}
        tables = sorted(self._matchers, key=lambda table: -heights.get(table, heights.get("conn", 0) // 10))
        return [partial(search_all, table) for table in tables]

    def lacking(self, rule: Rule) -> list[str]:
        """The tables and columns that the rule names and the input has not."""
        if not rule.correlation:
            search = rule.searches[0]
            tests = [test for test in search.tests if not test.optional]
            if not self._can_search(search):
                tests += search.tests
            needed = (column for test in tests for column in test.columns)
            return self._absent(search.table, needed)
        beneath = [name for member in rule.correlation.members for name in self.lacking(member.rule)]
        return beneath + self._absent_fields(rule.correlation)

    def can_run(self, rule: Rule) -> bool:
        """Whether what the input has could be enough for a match, and what it lacks could not undo one."""
        if not rule.correlation:
            return any(map(self._can_search, rule.searches))
        runnable = [self.can_run(member.rule) for member in rule.correlation.members]
        if rule.correlation.more_events_only_help:
            needed = rule.correlation.threshold if rule.correlation.type.startswith("temporal") else 1
            return sum(runnable) >= max(needed, 1) and not self._absent_fields(rule.correlation)
        return not self.lacking(rule)

    def is_blinded(self, search: Search) -> bool:
        """Whether a rule that is newer than a saved case reads columns that were masked in it."""
        matcher = self._matchers.get(search.table)
        return matcher is not None and bool(matcher.seals) and reads_secrets(search) and not matcher.sealed_with(search)

    def hits(self, rule: Rule) -> Hits | None:
        if rule not in self._hits:
            if rule.correlation:
                members = [self.hits(m.rule) if self.can_run(m.rule) else None for m in rule.correlation.members]
                self._hits[rule] = correlate(rule.correlation, members) if any(members) else None
            else:
                found = [events for search in rule.searches if (events := self.events(search))]
                self._hits[rule] = Hits.plain(Events.chain(found)) if found else None
        return self._hits[rule]

    def events(self, search: Search) -> Events | None:
        if not self._can_search(search) or not (height := self._columns.height(search.table)):
            return None
        try:
            rows = self._matchers[search.table].rows(search, height)
        except pl.exceptions.ComputeError as error:
            if all(test.op not in (Op.REGEX, Op.GLOB) for test in search.tests):
                raise
            raise UnsupportedError("Polars refuses one of their regular expressions or wildcards") from error
        return Events.of(self._columns, Origin(search.table), rows) if len(rows) else None

    def _can_search(self, search: Search) -> bool:
        matcher = self._matchers.get(search.table)
        return matcher is not None and (matcher.runnable(search) != NEVER or search.condition == NEVER)

    def _absent(self, table: str, columns: Iterable[str]) -> list[str]:
        return self._facts.lacking(table, *columns)

    def _absent_fields(self, correlation: Correlation) -> list[str]:
        fields = [name for name in (*correlation.group_by, correlation.field) if name and name not in _DISPENSABLE]
        return [
            name
            for origin in correlation.origins
            if origin.table in self._matchers
            for name in self._absent(origin.table, map(origin.column, fields))
        ]


def reads_secrets(search: Search) -> bool:
    def is_secret(name: str) -> bool:
        column, derived = SCHEMAS[search.table].by_name.get(name), DERIVED_COLUMNS.get((search.table, name))
        if derived and any(map(is_secret, derived.needs)):
            return True
        return column is not None and column.secrecy is not Secrecy.NONE

    return any(map(is_secret, search.columns))


def _for_lack(verb: str, rules_by_need: Mapping[str, list[str]]) -> list[str]:
    if not rules_by_need:
        return []
    names = [name for needing in rules_by_need.values() for name in needing]
    needs = sorted(rules_by_need, key=lambda need: (-len(rules_by_need[need]), need))
    return [f"{verb} {_named(names)}, because the input has no {_some(needs)}."]


def _named(names: list[str]) -> str:
    return f"{len(names):,} rule{'s' if len(names) > 1 else ''} ({_some(names)})"


def _some(names: list[str]) -> str:
    """All of a short list, or the start of a long one."""
    return some(names, _MOST_NAMED if len(names) <= _MOST_NAMED else _NAMED_OF_MANY)
