"""How a fact is declared: what it needs, and how it is worked out."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from forensic.tables.columns import Column, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts


@dataclass(frozen=True)
class DerivedColumn:
    """A column added to each of these tables that has the columns it needs."""

    tables: tuple[str, ...]
    column: Column
    needs: tuple[str, ...]
    compute: Callable[[pl.DataFrame, Facts], pl.Series | pl.Expr]  # given a frame of the needed columns


@dataclass(frozen=True)
class DerivedTable:
    table: Table
    needs: Mapping[str, tuple[str, ...]]  # columns, by table
    compute: Callable[[Facts], pl.DataFrame]
