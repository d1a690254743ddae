"""Who does what in a Modbus plant: which clients are its masters, and how usual each request is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.groups import Flags, Groups, flags
from forensic.behaviour.tabulation import (
    ORIG,
    PORT,
    RESP,
    among,
    borrowed,
    is_filled,
    label_of,
    packed,
    padded,
    tabulated,
)
from forensic.tables.codes import codes_of
from forensic.tables.columns import Column, Kind, Table
from forensic.tables.grouping import Indices, number_pairs, order_by_group
from forensic.tables.modbus_names import WRITES

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_LAST_READ = 4
_FEWEST_REPEATS = 3
_FEWEST_POLLS = 20
_GRACE_SECONDS = 5
_GRACE_SHARE = 0.1  # of the time that the plant was watched
_PERIOD = 10  # seconds
_FIRST_TELLING_ID = 32  # every client counts through the ids below this
_KEPT = ("ts", "frame", ORIG, RESP, PORT, "unit", "func", "func_code", "address", "exception", "replied", "malformed")
_LINK_COLUMNS = ("ts", "duration", "first_frame", "last_frame", ORIG, RESP, PORT, "proto", "orig_bytes", "resp_bytes")


def _servers(facts: Facts) -> pl.Series:
    modbus = padded(facts, "modbus", ORIG, RESP, "replied")
    return modbus[RESP].filter(modbus["replied"] & (modbus[ORIG] != modbus[RESP])).unique()


def _habits(requests: pl.DataFrame, clients: Groups, again: Flags) -> pl.DataFrame:
    writes, times = flags(requests["writes"]), codes_of(requests["ts"])
    polls = again & ~writes & flags(requests["func_code"] <= _LAST_READ)
    order = order_by_group(clients.number)
    in_order = Groups(clients.rows, clients.number.take(order), clients.count)
    pauses = np.diff(times.take(order), prepend=0)
    pauses[in_order.firsts()] = 0
    habits = {
        "first": clients.least(times) / 1e6,
        "last": clients.greatest(times) / 1e6,
        "pause": in_order.greatest(pauses) / 1e6,
        "repeats": clients.sum(polls | (again & writes)),
        "polls": clients.sum(polls),
        "requests": clients.sizes(),
    }
    return pl.DataFrame(habits)


def _roles(clients: pl.DataFrame) -> pl.DataFrame:
    """A master repeats its reads or writes, and was at work from the start, give or take its own pauses."""
    first, repeats = pl.col("first"), pl.col("repeats")
    watched = pl.col("last").max() - first.min()
    grace = pl.max_horizontal(_GRACE_SECONDS, _GRACE_SHARE * watched, 1.2 * pl.col("pause"))
    is_early = first - first.min() <= grace
    lasts = pl.col("last") - first >= _GRACE_SHARE * watched
    is_master = is_early & lasts & (repeats >= _FEWEST_REPEATS) & (3 * repeats >= pl.col("requests"))
    keeps_polling = (pl.col("polls") >= _FEWEST_POLLS) & (2 * pl.col("polls") >= pl.col("requests"))
    roles = {"master": is_master, "unknown": ~is_master.any(), "latecomer": keeps_polling, "visitor": ~is_master}
    return clients.select(role=label_of(roles), repeat_share=repeats / pl.col("requests"))


def _requests(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "modbus"):
        return None
    requests = padded(facts, "modbus", *_KEPT, "tid", "asked", "local_orig", "local_resp")
    requests = requests.filter(pl.col("asked").ne_missing(False))
    if requests.is_empty():
        return None
    if not requests["ts"].is_sorted():
        requests = requests.sort("ts", maintain_order=True)
    requests = requests.with_columns(writes=pl.col("func_code").is_in(WRITES).fill_null(False))
    client, what = codes_of(requests[ORIG]), codes_of(requests[RESP, "unit", "func_code", "address"].hash_rows())
    clients = Groups.by(None, None, client)
    repeat, firsts = number_pairs(client, what)
    again = np.ones(requests.height, np.bool_)
    again[firsts] = False
    return requests.hstack(_roles(_habits(requests, clients, again))[clients.number]).with_columns(
        **_paces(requests),
        times=pl.Series(np.bincount(repeat).take(repeat)),
        copied_from=_originals(requests, what) if clients.count > 1 else None,
        from_server=among(ORIG, _servers(facts)),
        inbound=pl.col("local_resp") & ~pl.col("local_orig"),
    )


def _paces(requests: pl.DataFrame) -> dict[str, pl.Series]:
    link = codes_of(requests.select(packed(ORIG, RESP)).to_series())
    period, firsts = number_pairs(codes_of(requests["ts"]) // (_PERIOD * 10**6), link)
    pace = pl.col("pace")
    periods = pl.DataFrame({"link": link[firsts], "pace": np.bincount(period)})
    return periods.select(pace, surge=pace / pace.quantile(0.25, "higher").over("link"))[period].to_dict()


def _originals(requests: pl.DataFrame, what: Indices) -> pl.Expr:
    copy, firsts = number_pairs(what, codes_of(requests["tid"]))
    original = requests[ORIG].gather(firsts.take(copy))
    return pl.when((original != requests[ORIG]) & (requests["tid"] >= _FIRST_TELLING_ID)).then(original)


def _device_links(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "modbus"):
        return None
    requests = facts.frame("modbus_request", [ORIG, "role"])
    servers, masters = _servers(facts), requests[ORIG].filter(requests["role"] == "master").unique()
    devices = servers.filter(~servers.is_in(masters.implode()))
    if len(devices) < 2:
        return None
    is_modbus = pl.col(PORT).is_in(facts.column("modbus", PORT).unique().implode())
    conn = padded(facts, "conn", *_LINK_COLUMNS, "conn_state")
    return conn.filter(among(ORIG, devices), among(RESP, devices), pl.col(ORIG) != pl.col(RESP), ~is_modbus)


_MODBUS_REQUEST = Table(
    "modbus_request",
    "One row for each Modbus request, with what the rest of the traffic says of it and its client",
    (
        *borrowed("modbus", *_KEPT),
        Column("writes", Kind.FLAG, "The function writes"),
        Column(
            "role",
            Kind.LABEL,
            "The client is a master (repeats its requests, from the start), a latecomer (polls, but began later) or a "
            "visitor; unknown if no client is a master",
        ),
        Column("from_server", Kind.FLAG, "The client is a Modbus server itself"),
        Column("inbound", Kind.FLAG, "The server is local, and the client is not"),
        Column("times", Kind.COUNT, "How often it sent this function for this unit and address"),
        Column("repeat_share", Kind.REAL, "The part of its requests that it had sent before"),
        Column("pace", Kind.COUNT, f"Its requests to this server in these {_PERIOD} seconds"),
        Column("surge", Kind.REAL, "`pace` over its lower quartile"),
        Column("copied_from", Kind.ADDRESS, "Another client that sent the same request with the same transaction id"),
    ),
)
_DEVICE_LINK = Table(
    "device_link",
    "One row for each connection, other than Modbus, between two Modbus servers of which neither is a master",
    borrowed("conn", *_LINK_COLUMNS, "conn_state"),
)
_NEEDS = {"modbus": ("ts", ORIG, RESP, PORT, "func_code")}
TABLES = (
    tabulated(_MODBUS_REQUEST, _NEEDS, _requests),
    tabulated(_DEVICE_LINK, {**_NEEDS, "conn": (ORIG, RESP, PORT)}, _device_links),
)
