"""What each column of a feature table is for. Light to import, for the command line."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    """The columns that are not features, and the label that is no attack."""

    label: str = "label"
    normal: str | None = None
    drop: Sequence[str] = ()
    group: str | None = None
    source: str | None = None
    weight: str | None = None
