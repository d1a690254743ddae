"""Which tables and columns a Sigma rule means, according to logsources.yml."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from forensic.behaviour.catalogue import DERIVED_COLUMNS, SCHEMAS
from forensic.tables.columns import Kind

TEXT_KINDS = frozenset({Kind.TEXT, Kind.LABEL, Kind.ADDRESS, Kind.TEXTS})
OWN_PRODUCTS = ("zeek", "sshids")

_MAP = yaml.load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"), yaml.CSafeLoader)
GISTS: dict[str, str] = _MAP["gists"]


@dataclass(frozen=True)
class LogSource:
    table: str
    keywords: tuple[str, ...]  # the columns that a search without a field looks in


@dataclass(frozen=True)
class Origin:
    """A table, as seen through the aliases of the correlations above it."""

    table: str
    aliases: Mapping[str, str] = field(default_factory=dict)

    def column(self, name: str) -> str:
        return columns_of(self.table, self.aliases.get(name, name))[0]

    def with_aliases(self, aliases: Mapping[str, str]) -> Origin:
        return Origin(self.table, {**self.aliases, **{alias: self.column(name) for alias, name in aliases.items()}})


def log_sources(logsource: Mapping[str, Any]) -> list[LogSource]:
    """Empty where the rule is for some other kind of log."""
    product, service, category = (str(logsource.get(key) or "").lower() for key in ("product", "service", "category"))
    if product in OWN_PRODUCTS and service in SCHEMAS:
        return [LogSource(service, _text_columns(service))]
    if service or product not in ("", *OWN_PRODUCTS) or category not in _MAP["categories"]:
        return []
    entry = _MAP["categories"][category]
    return [LogSource(table, tuple(entry.get("keywords") or _text_columns(table))) for table in entry["tables"]]


def columns_of(table: str, name: str) -> tuple[str, ...]:
    """The columns that hold a field; its own name if the map has no other."""
    mapped = _MAP["fields"].get(table, _MAP["fields"]["conn"]).get(name)
    if mapped is None or name in SCHEMAS[table].by_name:
        return (name,)
    return (mapped,) if isinstance(mapped, str) else tuple(mapped)


def _text_columns(table: str) -> tuple[str, ...]:
    return tuple(
        column.name
        for column in SCHEMAS[table].columns
        if column.kind in TEXT_KINDS and column.name != "uid" and (table, column.name) not in DERIVED_COLUMNS
    )
