"""Facts derived from the tables, with no verdict."""
