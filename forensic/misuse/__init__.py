"""Signatures: Sigma rules compiled to Polars, and indicators."""
