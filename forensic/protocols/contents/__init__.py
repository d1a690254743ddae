"""The files that protocols carry. Nothing here runs in a plain scan: a parser feeds it only when given a tap."""
