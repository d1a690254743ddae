"""Bytes to packets to flows. Compiled by Cython, and run without the GIL."""
