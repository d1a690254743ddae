"""Offline network forensics: which machines in a capture to look at first, with proof."""

from typing import TYPE_CHECKING

from forensic.errors import InputError
from forensic.freshness import rebuild_if_stale

__version__ = "0.1.0"
__all__ = ["InputError", "Scan", "scan"]

rebuild_if_stale()

if TYPE_CHECKING:
    from forensic.api import Scan, scan
else:

    def __getattr__(name: str) -> object:
        """The API is imported on first use, so that the commands start without it."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from forensic import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
