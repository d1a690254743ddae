"""Who serves whom, and who asks which controller for what: the facts that a baseline keeps and compares."""

import numpy as np
import polars as pl

from forensic.anomaly.plain import Floats
from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.connections import SERVICES, service
from forensic.behaviour.windows.gathering import Windows

LINK = pl.Schema({"client": pl.String, "server": pl.String, "proto": pl.String, "port": pl.Int64})
REQUEST = pl.Schema(
    {"client": pl.String, "server": pl.String} | dict.fromkeys(("unit", "function", "first", "last"), pl.Int64)
)
DYNAMIC = 0
"""Stands for all the ports that systems hand out at random."""

_FIRST_DYNAMIC_PORT = 32_768
_ENDS = ("id.orig_h", "id.resp_h")


def links_in(facts: Facts) -> pl.DataFrame | None:
    """Each connection that a local server answered with data, with its `row`. None if the input cannot tell."""
    columns = (*_ENDS, "id.orig_p", "id.resp_p", "proto", "resp_bytes", "local_resp", "ts")
    if not facts.has("conn", *columns):
        return None
    port = pl.col("id.resp_p")
    backwards = (pl.col("id.orig_p") < 1024) & (port >= 1024)  # the capture began in mid-conversation
    served = pl.col("local_resp") & (pl.col("resp_bytes") > 0) & pl.col("proto").is_in(["tcp", "udp"]) & ~backwards
    rows = facts.frame("conn", columns).with_row_index("row").filter(served).drop_nulls()
    port = pl.when(port < _FIRST_DYNAMIC_PORT).then(port).otherwise(DYNAMIC)
    return rows.select("row", "proto", client=_ENDS[0], server=_ENDS[1], port=port).cast(LINK)


def requests_in(facts: Facts) -> pl.DataFrame | None:
    """Each Modbus request, with its `row`. What the input does not give is null."""
    if not facts.has("modbus", *_ENDS, "func_code", "ts"):
        return None
    optional = [name for name in ("unit", "address", "quantity", "asked") if facts.has("modbus", name)]
    rows = facts.frame("modbus", [*_ENDS, "func_code", "ts", *optional]).with_row_index("row")
    unit, first, quantity = (
        pl.col(name) if name in optional else pl.lit(None, pl.Int64) for name in ("unit", "address", "quantity")
    )
    if "asked" in optional:
        rows = rows.filter(pl.col("asked").fill_null(True))
    last = first + quantity.fill_null(1).clip(1) - 1
    rows = rows.drop_nulls([*_ENDS, "func_code", "ts"])
    return rows.select(
        "row", client=_ENDS[0], server=_ENDS[1], unit=unit, function="func_code", first=first, last=last
    ).cast(REQUEST)


def service_counts(hosts: Windows) -> Floats:
    """For each window, its connections to each of SERVICES."""
    counts = np.zeros((len(hosts), len(SERVICES)))
    if (rows := hosts.rows.get("conn")) and rows.facts.has("conn", "proto", "id.resp_p"):
        np.add.at(counts, (rows.window, rows[service]), 1)
    return counts
