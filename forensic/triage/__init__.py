"""Findings to ranked nodes: one report document."""
