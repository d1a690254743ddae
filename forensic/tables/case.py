"""A case: the tables of one capture, and how well it could be read."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class InputFile:
    path: str
    frames: int = 0  # tables number frames through all the files of a capture, in this order
    sha256: str | None = None  # of its bytes as stored, if that was asked for


@dataclass(frozen=True)
class Health:
    files: tuple[InputFile, ...]
    packets: int
    start: datetime | None
    end: datetime | None
    notes: tuple[str, ...] = ()  # one sentence for each thing that was lost or cannot be judged


@dataclass(frozen=True)
class Case:
    """A table or column that the input could not supply is absent, which is not the same as empty or null."""

    tables: dict[str, pl.DataFrame]
    health: Health
