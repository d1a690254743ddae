"""Routing protocols, which all fill the `routing` table."""
