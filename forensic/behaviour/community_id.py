"""Community ID, version 1 with a seed of zero: the name by which Zeek, Suricata and Wireshark all know a flow."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.tables.address_numbers import packed_addresses
from forensic.tables.columns import Column, Kind

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_ICMP, _TCP, _UDP, _ICMPV6, _SCTP = 1, 6, 17, 58, 132
# Types that ask, with those that answer. Any other type makes a flow of one direction.
_ICMP_PAIRS = {
    _ICMP: {8: 0, 10: 9, 13: 14, 15: 16, 17: 18},
    _ICMPV6: {128: 129, 130: 131, 133: 134, 135: 136, 139: 140, 144: 145},
}
_COUNTERPARTS = {
    protocol << 8 | one: other
    for protocol, pairs in _ICMP_PAIRS.items()
    for pair in pairs.items()
    for one, other in (pair, pair[::-1])
}


def _community_ids(conn: pl.DataFrame, facts: Facts) -> pl.Series:
    import pyarrow as pa

    from forensic.behaviour.community_hash import ID_SIZE, hash_flows

    addresses = pl.concat([conn["id.orig_h"].unique(), conn["id.resp_h"].unique()]).unique().drop_nulls()
    packed, are_addresses = packed_addresses(addresses)
    addresses = addresses.filter(are_addresses)
    ip_proto = facts.column("conn", "ip_proto") if facts.has("conn", "ip_proto") else pl.lit(None, pl.Int32)
    flows = _as_hashed(conn.with_columns(ip_proto=ip_proto), addresses)
    ids = hash_flows(packed[are_addresses].tobytes() or bytes(16), *(each.fill_null(0).to_numpy() for each in flows))
    texts = pa.Array.from_buffers(pa.binary(ID_SIZE), conn.height, [None, pa.py_buffer(ids)])
    is_known = flows.select(pl.all_horizontal(pl.all().is_not_null())).to_series()
    return pl.select(pl.when(is_known).then(pl.Series(texts).cast(pl.String))).to_series()


def _as_hashed(conn: pl.DataFrame, addresses: pl.Series) -> pl.DataFrame:
    """The columns that `hash_flows` takes, with a null where a flow cannot be named."""
    numbers = pl.int_range(addresses.len(), dtype=pl.UInt32, eager=True)
    ipv6 = addresses.filter(addresses.cast(pl.String).str.contains(":"))
    proto, protocol, kind = pl.col("proto"), pl.col("protocol"), pl.col("id.orig_p")
    icmp = pl.when(pl.col("id.orig_h").is_in(ipv6.implode())).then(_ICMPV6).otherwise(_ICMP)
    named = pl.when(proto == "tcp").then(_TCP).when(proto == "udp").then(_UDP).when(proto == "icmp").then(icmp)
    is_icmp = protocol.is_in(list(_ICMP_PAIRS))
    counterpart = pl.when(is_icmp).then((protocol * 256 + kind).replace_strict(_COUNTERPARTS, default=None))
    has_ports = is_icmp | protocol.is_in([_TCP, _UDP])
    return (
        conn.with_columns(protocol=pl.coalesce(named, "ip_proto").cast(pl.Int32))
        .with_columns(counterpart=counterpart.cast(pl.Int32))
        .select(
            pl.col("id.orig_h", "id.resp_h").replace_strict(addresses, numbers, default=None, return_dtype=pl.UInt32),
            source_port=pl.when(has_ports).then(kind).otherwise(-1).cast(pl.Int32),
            target_port=pl.when(has_ports).then(pl.coalesce("counterpart", "id.resp_p")).otherwise(-1).cast(pl.Int32),
            # SCTP's id takes in its ports, which `conn` does not have.
            protocol=pl.when(protocol != _SCTP).then(protocol),
            one_way=(is_icmp & pl.col("counterpart").is_null()).cast(pl.UInt8),
        )
    )


COLUMNS = (
    DerivedColumn(
        ("conn",),
        Column("community_id", Kind.TEXT, "Community ID, by which other tools know the same flow"),
        ("id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto"),
        _community_ids,
    ),
)
