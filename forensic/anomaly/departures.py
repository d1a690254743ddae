"""What the traffic shows that the site's baseline does not."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from forensic.anomaly.baseline import Baseline, matrix_of
from forensic.anomaly.evidence import finding_on
from forensic.anomaly.habits import DYNAMIC, links_in, requests_in, service_counts
from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.connections import KINDS_OF_PORT, SERVICES, service
from forensic.behaviour.windows.families import HOST
from forensic.behaviour.windows.features import UNSEEN_SHARE
from forensic.behaviour.windows.gathering import Windows
from forensic.behaviour.windows.rows import Rows
from forensic.findings import Finding, Judgement
from forensic.phrasing import some
from forensic.tables.modbus_names import FUNCTIONS, WRITES

STRENGTHS = {
    "new-modbus-writer": 0.9,
    "new-register-write": 0.85,
    "new-modbus-client": 0.6,
    "new-modbus-request": 0.6,
    "new-role": 0.6,
    "new-service": 0.55,
    "changed-services": 0.5,
    "new-peer": 0.4,
}
_ROLES = {port: kind for kind in ("login", "management", "database") for port in KINDS_OF_PORT[kind]}
_MOST_OF_A_KIND = 50
_MOST_NAMED = 3
_LEAST_DIVERGENCE = 4  # bits
_LEAST_CONNECTIONS = 20
_NEVER = "which it never did in the baseline"
_PAIR = ["client", "server"]


@dataclass(frozen=True)
class _Departure:
    behaviour: str
    table: str
    rows: pl.DataFrame  # with each one's `row` in the table
    describe: Callable[[pl.DataFrame], str]  # one actor's rows
    actor: str = "client"


def departures(baseline: Baseline, facts: Facts, families: list[Windows]) -> Judgement:
    links, requests, known = links_in(facts), requests_in(facts), pl.Series(list(baseline.addresses), dtype=pl.String)
    present = [each.addresses for each in families] + [rows["server"] for rows in (links, requests) if rows is not None]
    if not any(each.is_in(known.implode()).any() for each in present):
        return Judgement([], ["No node of the baseline is active in the input, so the two were not compared."])
    judgement = Judgement()
    for subject, now, before, compare in (
        ("services", links, baseline.links, lambda now, before: _of_links(now, before, known)),
        ("Modbus", requests, baseline.modbus, _of_requests),
    ):
        if now is None or now.is_empty():
            continue
        if before is None:
            judgement.notes.append(f"The baseline's input told nothing of {subject}, so no departure there was sought.")
        else:
            for departure in compare(now, before):
                _report(departure, facts, judgement)
    for hosts in (each for each in families if each.family is HOST):
        judgement.findings.extend(_changed_services(baseline, hosts))
    return judgement


def _report(departure: _Departure, facts: Facts, judgement: Judgement) -> None:
    rows, behaviour = Rows(facts, departure.table), departure.behaviour
    actors = departure.rows[departure.actor].unique(maintain_order=True)
    peer = "id.resp_h" if departure.actor == "client" else None
    for actor in actors.head(_MOST_OF_A_KIND):
        own = departure.rows.filter(pl.col(departure.actor) == actor).sort("row")
        chosen = own["row"].cast(pl.Int64).to_numpy()
        summary = departure.describe(own)
        judgement.findings.append(finding_on(rows, chosen, actor, peer, behaviour, summary, STRENGTHS[behaviour]))
    if len(actors) > _MOST_OF_A_KIND:
        judgement.notes.append(f"{len(actors) - _MOST_OF_A_KIND:,} more nodes have a finding of {behaviour}.")


def _absent(now: pl.DataFrame, before: pl.DataFrame, *key: str) -> pl.DataFrame:
    return now.join(before, on=key, how="anti", maintain_order="left")


def _of_links(now: pl.DataFrame, before: pl.DataFrame, known: pl.Series) -> Iterator[_Departure]:
    opened = _absent(now, before, "server", "proto", "port").filter(pl.col("server").is_in(known.implode()))
    yield _Departure("new-service", "conn", opened, lambda own: f"Served {_ports(own)}, {_NEVER}", "server")
    role = pl.when(pl.col("proto") == "tcp").then(pl.col("port").replace_strict(_ROLES, default=None))
    now, before = (each.with_columns(role=role).drop_nulls("role") for each in (now, before))
    strangers = _absent(now, before, *_PAIR, "role")
    first_time = _absent(strangers, before, "client", "role")

    def describe(own: pl.DataFrame) -> str:
        return f"Used {_ports(own)} on {_named(own['server'])}"

    yield _Departure(
        "new-role", "conn", first_time, lambda own: f"{describe(own)}; in the baseline it used no such service"
    )
    yield _Departure(
        "new-peer", "conn", _absent(strangers, first_time, "row"), lambda own: f"{describe(own)}, {_NEVER}"
    )


def _of_requests(now: pl.DataFrame, before: pl.DataFrame) -> Iterator[_Departure]:
    writes = pl.col("function").is_in(WRITES)
    novel = _beyond(now, before)
    writers = _absent(novel.filter(writes), before.filter(writes), *_PAIR)
    clients = _absent(novel.filter(~writes), before, *_PAIR)
    others = _absent(novel, pl.concat([writers, clients]), "row")
    for behaviour, rows, remark in (
        ("new-modbus-writer", writers, "to which it never wrote in the baseline"),
        ("new-register-write", others.filter(writes), _NEVER),
        ("new-modbus-client", clients, "of which it was no client in the baseline"),
        ("new-modbus-request", others.filter(~writes), _NEVER),
    ):
        yield _Departure(behaviour, "modbus", rows, partial(_describe_requests, remark))


def _beyond(now: pl.DataFrame, before: pl.DataFrame) -> pl.DataFrame:
    """The requests that no range of the baseline holds. What either side does not give is taken to match."""
    units = ["unit"] if now["unit"].count() and before["unit"].count() else []
    key = [*_PAIR, *units, "function"]
    ranges = before.select(*key, low=pl.col("first").fill_null(-1), high=pl.col("last").fill_null(2**32)).sort("low")
    ranges = ranges.with_columns(pl.col("high").cum_max().over(key))
    placed = now.with_columns(place=pl.col("first").fill_null(2**32)).sort("place")
    matched = placed.join_asof(ranges, left_on="place", right_on="low", by=key, check_sortedness=False)
    return matched.filter(pl.col("high").is_null() | (pl.col("last") > pl.col("high"))).select(now.columns).sort("row")


def _describe_requests(remark: str, own: pl.DataFrame) -> str:
    kinds = own.select("function", "first", "last").unique(maintain_order=True)
    words = [
        FUNCTIONS.get(function, f"function {function}")
        + ("" if first is None else f" at {first}" if first == last else f" at {first} to {last}")
        for function, first, last in kinds.head(_MOST_NAMED).rows()
    ]
    return f"Sent {some(words, _MOST_NAMED, kinds.height)} to {_named(own['server'])}, {remark}"


def _changed_services(baseline: Baseline, hosts: Windows) -> Iterator[Finding]:
    """By the Kullback-Leibler divergence of a window's mix of services from its node's mix in the baseline."""
    counts, usual = service_counts(hosts), matrix_of(baseline.services, hosts.addresses, SERVICES)
    judged = np.flatnonzero((counts.sum(1) >= _LEAST_CONNECTIONS) & (usual.sum(1) >= _LEAST_CONNECTIONS)[hosts.node])
    now, before = (each / each.sum(1, keepdims=True) for each in (counts[judged], usual[hosts.node[judged]]))
    terms = now * np.log2(np.where(now > 0, now, 1) / (UNSEEN_SHARE + (1 - UNSEEN_SHARE) * before))
    bits = terms.sum(1)
    order = np.argsort(-bits, kind="stable")[: np.count_nonzero(bits >= _LEAST_DIVERGENCE)]
    _, firsts = np.unique(hosts.node[judged[order]], return_index=True)
    for place in order[np.sort(firsts)][:_MOST_OF_A_KIND]:
        window, kind, rows = judged[place], terms[place].argmax(), hosts.rows["conn"]
        summary = (
            f"{now[place, kind]:.0%} of its connections were of the kind '{SERVICES[kind]}', against "
            f"{before[place, kind]:.0%} in the baseline: a divergence of {bits[place]:.1f} bits"
        )
        chosen = np.flatnonzero((rows.window == window) & (rows[service] == kind))
        actor, behaviour = hosts.addresses[int(hosts.node[window])], "changed-services"
        yield finding_on(rows, chosen, actor, "id.resp_h", behaviour, summary, STRENGTHS[behaviour])


def _ports(own: pl.DataFrame) -> str:
    port = pl.when(pl.col("port") == DYNAMIC).then(pl.format("a dynamic {} port", "proto"))
    return _named(own.select(port.otherwise(pl.format("{}/{}", "port", "proto"))).to_series())


def _named(names: pl.Series) -> str:
    names = names.unique(maintain_order=True)
    return some(names.head(_MOST_NAMED).to_list(), _MOST_NAMED, len(names))
