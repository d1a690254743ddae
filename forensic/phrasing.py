"""Counts, lists, times and file names, as reports and messages spell them."""

import os
from collections.abc import Sequence
from pathlib import PurePath


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[str], most: int = 3, total: int = 0) -> str:
    """The first few, and how many more. `total` counts those that are not given as well."""
    shown = items[:most]
    more = max(total, len(items)) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def first_few(items: Sequence[str], most: int) -> str:
    """For a sentence that has no need of their number, or gives it elsewhere."""
    return ", ".join(items[:most]) + (", ..." if len(items) > most else "")


def lasting(seconds: float) -> str:
    for size, unit in ((86400, "days"), (3600, "h"), (60, "min")):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


def path_text(path: PurePath) -> str:
    """Bytes of a name that are not UTF-8 are spelled out."""
    return os.fsencode(path).decode(errors="backslashreplace")
