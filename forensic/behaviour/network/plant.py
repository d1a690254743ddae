"""Who does what in a Modbus plant: which clients are its masters, and how usual each request is."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.tabulation import (
    ORIG,
    PORT,
    RESP,
    among,
    borrowed,
    is_filled,
    label_of,
    padded,
    seconds_between,
    tabulated,
)
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_WRITES = [5, 6, 15, 16, 21, 22, 23]
_LAST_READ = 4
_FEWEST_REPEATS = 3
_FEWEST_POLLS = 20
_GRACE_SECONDS = 5
_GRACE_SHARE = 0.1  # of the time that the plant was watched
_PERIOD = 10  # seconds
_FIRST_TELLING_ID = 32  # every client counts through the ids below this
_KEPT = ("ts", "frame", ORIG, RESP, PORT, "unit", "func", "func_code", "address", "exception", "replied", "malformed")
_LINK_COLUMNS = ("ts", "duration", "first_frame", "last_frame", ORIG, RESP, PORT, "proto", "orig_bytes", "resp_bytes")

_TS, _WRITE = pl.col("ts"), pl.col("writes")


def _servers(facts: Facts) -> pl.Series:
    modbus = padded(facts, "modbus", ORIG, RESP, "replied")
    return modbus.filter(pl.col("replied"), pl.col(ORIG) != pl.col(RESP))[RESP].unique()


def _roles(requests: pl.DataFrame) -> pl.DataFrame:
    """A master repeats its reads or writes, and was at work from the start, give or take its own pauses."""
    again = pl.col("again") & (_WRITE | (pl.col("func_code") <= _LAST_READ))
    clients = requests.group_by(ORIG).agg(
        first=_TS.min(),
        last=_TS.max(),
        pause=seconds_between(_TS.shift(), _TS).max().fill_null(0),
        repeats=again.sum(),
        polls=(again & ~_WRITE).sum(),
        requests=pl.len(),
    )
    first, repeats = pl.col("first"), pl.col("repeats")
    watched = seconds_between(first.min(), pl.col("last").max())
    grace = pl.max_horizontal(_GRACE_SECONDS, _GRACE_SHARE * watched, 1.2 * pl.col("pause"))
    is_early = seconds_between(first.min(), first) <= grace
    lasts = seconds_between(first, pl.col("last")) >= _GRACE_SHARE * watched
    is_master = is_early & lasts & (repeats >= _FEWEST_REPEATS) & (3 * repeats >= pl.col("requests"))
    keeps_polling = (pl.col("polls") >= _FEWEST_POLLS) & (2 * pl.col("polls") >= pl.col("requests"))
    roles = {"master": is_master, "unknown": ~is_master.any(), "latecomer": keeps_polling, "visitor": ~is_master}
    return clients.select(ORIG, role=label_of(roles), repeat_share=repeats / pl.col("requests"))


def _requests(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "modbus"):
        return None
    requests = padded(facts, "modbus", *_KEPT, "tid", "asked", "local_orig", "local_resp")
    requests = requests.filter(pl.col("asked").ne_missing(False))
    if requests.is_empty():
        return None
    requests = (
        requests.lazy()
        .sort("ts", maintain_order=True)
        .with_columns(
            writes=pl.col("func_code").is_in(_WRITES).fill_null(False),
            what=pl.struct(RESP, "unit", "func_code", "address").hash(),
            slot=_TS.to_physical() // (_PERIOD * 10**6),
        )
        .with_columns(
            again=~pl.struct(ORIG, "what").is_first_distinct(),
            times=pl.len().over(ORIG, "what"),
            pace=pl.len().over(ORIG, RESP, "slot"),
            copied_from=pl.col(ORIG).first().over("what", "tid"),
        )
        .collect(engine="in-memory")
    )
    periods = requests.unique([ORIG, RESP, "slot"])
    usual = periods.group_by(ORIG, RESP).agg(usual_pace=pl.col("pace").quantile(0.25, "higher"))
    is_copy = (pl.col("copied_from") != pl.col(ORIG)) & (pl.col("tid") >= _FIRST_TELLING_ID)
    return (
        requests.join(_roles(requests), ORIG, maintain_order="left")
        .join(usual, [ORIG, RESP], maintain_order="left")
        .with_columns(
            surge=pl.col("pace") / pl.col("usual_pace"),
            copied_from=pl.when(is_copy).then("copied_from"),
            from_server=among(ORIG, _servers(facts)),
            inbound=pl.col("local_resp") & ~pl.col("local_orig"),
        )
    )


def _device_links(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "modbus"):
        return None
    requests = facts.frame("modbus_request", [ORIG, "role"])
    servers, masters = _servers(facts), requests.filter(pl.col("role") == "master")[ORIG].unique()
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
