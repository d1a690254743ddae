"""Link addresses that come in crowds and send only once, as when a switch's table is flooded."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from forensic.behaviour.network.sifting import heavy
from forensic.behaviour.tabulation import EVERY_STATION, SPAN, borrowed, is_filled, packed, padded, tabulated
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_PERIOD = 10  # seconds
_FEWEST_STATIONS = 100
_SLOT = (pl.col("ts").to_physical() // (_PERIOD * 10**6)).alias("slot")


def _station_bursts(facts: Facts) -> pl.DataFrame | None:
    sightings = [
        padded(facts, table, "ts", "vlan", frame, mac).rename({frame: "frame", mac: "mac"})
        for table, frame, mac in (("conn", "first_frame", "orig_l2_addr"), ("arp", "frame", "src_mac"))
        if is_filled(facts, table, mac)
    ]
    if sum(each.height for each in sightings) < _FEWEST_STATIONS:
        return None
    seen = pl.concat(sightings).drop_nulls("mac")
    macs = seen["mac"].to_physical().to_numpy()
    once = seen.filter((np.bincount(macs) == 1)[macs])
    once = once.filter(heavy(once.select(packed(pl.col("vlan").fill_null(0), _SLOT)).to_series(), _FEWEST_STATIONS))
    if once.is_empty():
        return None
    return (
        once.group_by("vlan", _SLOT, maintain_order=True)
        .agg(
            pl.min("ts"),
            end=pl.max("ts"),
            first_frame=pl.min("frame"),
            last_frame=pl.max("frame"),
            stations=pl.len(),
            makers=pl.col("mac").cast(pl.String).str.head(8).n_unique(),
        )
        .filter(pl.col("stations") >= _FEWEST_STATIONS)
        .with_columns(segment=pl.lit(EVERY_STATION))
    )


_STATION_BURST = Table(
    "station_burst",
    f"The link addresses that sent only once, in {_PERIOD} seconds of one VLAN, if they are {_FEWEST_STATIONS}",
    (
        *SPAN,
        *borrowed("conn", "vlan"),
        Column("segment", Kind.ADDRESS, "The broadcast address, which stands for the whole segment"),
        Column("stations", Kind.COUNT, "How many"),
        Column("makers", Kind.COUNT, "Distinct first three bytes among them"),
    ),
)
TABLES = (tabulated(_STATION_BURST, {"conn": ("ts", "orig_l2_addr")}, _station_bursts),)
