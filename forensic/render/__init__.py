"""The report document, for people and for programs."""
