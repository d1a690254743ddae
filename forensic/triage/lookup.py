"""Find nodes by any of their addresses or names, as a user types them."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from ipaddress import ip_address

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.behaviour.names import names_of
from forensic.errors import InputError
from forensic.tables.columns import Kind
from forensic.tables.schemas import TABLES
from forensic.triage.allowing import link_address
from forensic.triage.printable import printable
from forensic.triage.ranking import unranked
from forensic.triage.report import Node


def nodes_called(words: Iterable[str], ranked: Sequence[Node], facts: Facts, machines: Machines) -> tuple[Node, ...]:
    """In order of rank. A name gives every machine that goes by it."""
    by_address = {address: node for node in ranked for address in node.addresses}
    known = pl.concat([pl.Series("address", list(by_address), pl.Categorical), *_addresses_in(facts)])
    found = {address for word in words for address in _addresses_called(word, known, facts)}
    places = sorted({by_address[address].rank for address in found & by_address.keys()})
    others = sorted({machines.of(address) for address in found - by_address.keys()})
    return (*(ranked[place - 1] for place in places), *unranked(others, facts, len(ranked) + 1))


def _addresses_in(facts: Facts) -> list[pl.Series]:
    return [
        rows[column.name].alias("address")
        for name, rows in facts.case.tables.items()
        if name in TABLES
        for column in TABLES[name].columns
        if column.kind is Kind.ADDRESS and column.name in rows
    ]


def _addresses_called(typed: str, known: pl.Series, facts: Facts) -> Iterable[str]:
    word = typed.strip().lower()
    spellings = pl.Series([word, link_address(word), _ip_address(word)], dtype=pl.Categorical).drop_nulls()
    if spelled := set(filter(str.isprintable, known.filter(known.is_in(spellings.implode())).unique())):
        return spelled
    in_full: dict[str, list[str]] = {}
    in_short: dict[str, list[str]] = {}
    for address, names in names_of(known.unique().drop_nulls().cast(pl.String), facts).items():
        for name in (printable(name).lower().rstrip(".") for name in names if address.isprintable()):
            in_full.setdefault(name, []).append(address)
            in_short.setdefault(name.partition(".")[0], []).append(address)
    if named := in_full.get(word.rstrip(".")) or in_short.get(word):
        return named
    hint = next((f"; did you mean {near}?" for near in get_close_matches(word, sorted(in_full), 1, 0.75)), "")
    raise InputError(f"no node in the traffic judged has the address or name {typed!r}{hint}")


def _ip_address(word: str) -> str | None:
    try:
        return str(ip_address(word.strip("[]").partition("%")[0]))
    except ValueError:
        return None
