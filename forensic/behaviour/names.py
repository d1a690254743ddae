"""What machines are called. A name is what the traffic claims, and proves nothing."""

from collections.abc import Collection, Iterator

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.tabulation import is_filled


def names_of(addresses: Collection[str] | pl.Series, facts: Facts) -> dict[str, list[str]]:
    """By address, a machine's own word first and then what others call it, the commonest first."""
    if not len(addresses):
        return {}
    wanted = (addresses if isinstance(addresses, pl.Series) else pl.Series(list(addresses), dtype=pl.String)).implode()
    counted = [
        source.select(address=pl.nth(0).cast(pl.String), name=pl.nth(1).cast(pl.String), source=rank).filter(
            pl.col("address").is_in(wanted), pl.col("name") != ""
        )
        for rank, source in enumerate(_sources(facts))
    ]
    if not counted:
        return {}
    names: dict[str, list[str]] = {}
    ordered = pl.concat(counted).group_by("address", "name").agg(pl.min("source"), pl.len())
    for address, name, *_ in ordered.sort("source", "len", "name", descending=[False, True, False]).collect().rows():
        names.setdefault(address, []).append(name)
    return names


def _sources(facts: Facts) -> Iterator[pl.LazyFrame]:
    """Frames of address and name."""
    for table, address, name in (
        ("dhcp", "mac", "host_name"),
        ("dhcp", "assigned_addr", "host_name"),
        ("ntlm", "id.resp_h", "server_nb_computer_name"),
        ("ntlm", "id.orig_h", "hostname"),
    ):
        if is_filled(facts, table, address, name):
            yield facts.frame(table, [address, name]).lazy()
    if is_filled(facts, "dns", "id.orig_h", "query", "opcode_name"):
        # A machine registers its workgroup's name too, which other machines share.
        registered = facts.frame("dns", ["id.orig_h", "query", "opcode_name"]).lazy()
        registered = registered.filter(pl.col("opcode_name").is_in(["netbios-registration", "netbios-refresh"]))
        yield registered.filter(~pl.col("query").str.contains("^WORKGROUP$|^MSHOME$|MSBROWSE"))
    if is_filled(facts, "dns", "answers", "query", "qtype"):
        lookups = facts.frame("dns", ["answers", "query", "qtype"]).lazy()
        yield lookups.filter(pl.col("qtype").is_in([1, 28])).explode("answers")
