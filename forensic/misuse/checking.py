"""Faults in a rule that loading lets pass, since a scan can go on without the rule."""

from collections.abc import Iterator
from difflib import get_close_matches

import polars as pl

from forensic.behaviour.catalogue import SCHEMAS
from forensic.misuse.conditions import NEVER, Op
from forensic.misuse.logsources import Origin
from forensic.misuse.rules import Rule
from forensic.misuse.summaries import placeholders

_OPTIONAL_KEYS = ("level", "tags", "falsepositives", "sshids")  # Sigma allows any other key, so a slip passes


def problems(rule: Rule) -> Iterator[str]:
    """One line for each, with file and line."""
    document = rule.document
    for key in _OPTIONAL_KEYS:
        for slip in get_close_matches(key, document.content, 1, 0.8) if key not in document.content else ():
            yield str(document.fault(f"`{slip}` has no effect; did you mean `{key}`?", slip))
    for search in rule.searches[:1]:
        for column in search.columns:
            yield from _unknown(rule, [Origin(search.table)], column, "detection")
        if search.condition == NEVER:
            yield str(document.fault("no row can match: a value is not of its column's kind", "detection"))
        for pattern in (value for test in search.tests if test.op is Op.REGEX for value in test.values):
            try:
                pl.Series([""]).str.contains(pattern)
            except pl.exceptions.ComputeError as error:
                yield str(document.fault(str(error).split("\n\n")[0], "detection"))
    if correlation := rule.correlation:
        for member in correlation.members:
            yield from problems(member.rule)
        for name in filter(None, (*correlation.group_by, correlation.field)):
            for origin in rule.origins:
                yield from _unknown(rule, [origin], name, "correlation")
    shown = rule.presentation
    quoted = [each.field for each in placeholders(shown.summary or "") if each.field]
    for key, names in (("actor", shown.actor), ("target", shown.target), ("summary", quoted)):
        for name in names or ():
            yield from _unknown(rule, list(rule.origins), name, "sshids", key)


def _unknown(rule: Rule, origins: list[Origin], name: str, *keys: str) -> Iterator[str]:
    if not any(origin.column(name) in SCHEMAS[origin.table].by_name for origin in origins):
        table = SCHEMAS[origins[0].table]
        hint = "".join(f"; did you mean `{close}`?" for close in get_close_matches(name, table.by_name, 1, 0.75))
        yield str(rule.document.fault(f"`{table.name}` has no column `{name}`{hint}", *keys))
