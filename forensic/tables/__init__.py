"""The tables that every stage shares, and the case that holds them."""
