"""Zeek as a way in: read its logs, or run it."""
