"""A rule set as JSON, and back. Only the types listed here can be made, so reading it runs no code."""

import json
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Any

from forensic.bundled import RULES
from forensic.findings import RuleCredit
from forensic.misuse.conditions import Join, Not, Op, Test
from forensic.misuse.documents import Document
from forensic.misuse.rules import Correlation, Member, Presentation, Rule, RuleSet, Search

_RECORDS = (RuleSet, Rule, RuleCredit, Presentation, Document, Search, Correlation, Member, Test, Not, Join)
_SHARED = (Rule, Search, Document)  # compared by identity, so each is written once and referred to after that
_MAKERS: dict[str, Callable[..., object]] = {
    **{kind.__name__: kind for kind in (*_RECORDS, Op, IPv4Network, IPv6Network)},
    "Path": Path,
    "bundled": RULES.joinpath,  # wherever they are installed
    "tuple": lambda *items: items,
    "dict": lambda keys, values: dict(zip(keys, values, strict=True)),
}


def to_json(rules: RuleSet) -> str:
    """Raises ValueError if a rule holds a YAML value that has no plain form."""
    places: dict[int, int] = {}

    def plain(value: Any) -> object:  # noqa: ANN401
        if value is None or type(value) in (str, int, float, bool):
            return value
        if isinstance(value, list):
            return list(map(plain, value))
        if id(value) in places:
            return {"shared": [places[id(value)]]}
        if isinstance(value, Path) and value.is_relative_to(RULES):
            return {"bundled": [str(value.relative_to(RULES))]}
        kind = "Path" if isinstance(value, Path) else type(value).__name__
        if kind not in _MAKERS:
            raise ValueError(f"{kind} has no plain form")
        written = {kind: list(map(plain, _parts(value)))}
        if isinstance(value, _SHARED):
            places[id(value)] = len(places)
        return written

    return json.dumps(plain(rules), separators=(",", ":"))


def _parts(value: Any) -> list[object]:  # noqa: ANN401
    if is_dataclass(value):
        return [getattr(value, field.name) for field in fields(value)]
    if isinstance(value, dict):
        return [list(value), list(value.values())]
    return list(value) if isinstance(value, tuple) else [value.value if isinstance(value, Op) else str(value)]


def from_json(text: bytes) -> RuleSet:
    """Raises ValueError if the text is damaged."""
    shared: list[object] = []

    def made(entries: list[tuple[str, Any]]) -> object:
        ((kind, parts),) = entries
        if kind == "shared":
            return shared[parts[0]]
        value = _MAKERS[kind](*parts)
        if isinstance(value, _SHARED):
            shared.append(value)
        return value

    try:
        rules = json.loads(text, object_pairs_hook=made)
    except (LookupError, TypeError) as failure:
        raise ValueError("not a rule set") from failure
    if not isinstance(rules, RuleSet):
        raise ValueError("not a rule set")
    return rules
