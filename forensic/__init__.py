"""Offline network forensics: which machines in a capture to look at first, with proof."""

from forensic.freshness import rebuild_if_stale

__version__ = "0.1.0"

rebuild_if_stale()
