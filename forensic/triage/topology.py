"""A radio mesh's stations and links, for a picture."""

from collections import Counter

import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.triage.printable import printable
from forensic.triage.report import Link, Station, Topology


def topology_of(facts: Facts, machines: Machines) -> Topology | None:
    if not facts.has("mesh_link"):
        return None

    def id_of(address: str) -> str:
        return printable(machines.of(address)[0])

    def totals(table: str, keys: list[str], amounts: list[str]) -> pl.DataFrame:
        return facts.frame(table, [*keys, *amounts]).drop_nulls(keys).group_by(keys).sum()

    frames: Counter[tuple[str, str]] = Counter()
    heard = totals("mesh_link", ["node", "neighbour"], ["accepted", "handed"])
    # Some monitors keep no acknowledgements.
    for node, neighbour, count in heard.drop("handed" if heard["accepted"].sum() else "accepted").iter_rows():
        one, other = sorted((id_of(node), id_of(neighbour)))
        if count and one != other:
            frames[one, other] += count
    if not frames:
        return None
    accepted, dropped = Counter[str](), Counter[str]()
    for node, taken, lost in totals("relaying", ["node"], ["accepted", "unexplained"]).iter_rows():
        accepted[id_of(node)] += taken
        dropped[id_of(node)] += lost
    ids = {*(end for ends in frames for end in ends), *map(id_of, facts.column("radio", "station").unique())}
    return Topology(
        tuple(Station(each, accepted[each], dropped[each]) for each in sorted(ids)),
        tuple(Link(ends, count) for ends, count in sorted(frames.items())),
    )
