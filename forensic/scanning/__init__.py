"""A whole scan: read the input, judge it, rank the nodes."""
