"""ARP and IPv6 neighbour discovery: who looks for whom, and who claims which address."""

from __future__ import annotations

from datetime import timedelta
from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.network.sifting import heavy, varied
from forensic.behaviour.network.stations import heard, routers
from forensic.behaviour.tabulation import (
    ORIG,
    RESP,
    among,
    block_of,
    borrowed,
    is_filled,
    is_one_of,
    label_of,
    matching,
    packed,
    padded,
    tabulated,
)
from forensic.tables.addresses import NO_ADDRESS, UNICAST_MAC, UNROUTED_TTLS
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_FEWEST_SOUGHT = 20
_FEWEST_REPEATS = 6
_ENDS = ("sender_ip", "target_ip")
_LONGEST_WAIT = timedelta(seconds=5)  # for the reply to a request
_SOLICITATION, _ADVERTISEMENT = 135, 136
_SHARED = ("ts", "frame", "vlan", "src_mac", "sender_mac", "sender_ip", "target_ip")

_LAN = pl.col("vlan").fill_null(0)
_ASKS = pl.col("asks")
_MANNER = pl.col("manner")


def _messages(facts: Facts) -> pl.DataFrame | None:
    """Neighbour discovery in ARP's terms. `to_all` is true of a broadcast or multicast."""
    parts = []
    if is_filled(facts, "arp"):
        arp = padded(facts, "arp", *_SHARED, "operation", "dst_mac")
        to_all = ~matching(arp["dst_mac"], UNICAST_MAC)
        parts.append(arp.select(*_SHARED, asks=pl.col("operation") == "request", to_all=to_all))
    if is_filled(facts, "icmp", "type", "target", "sender_mac"):
        icmp = padded(facts, "icmp", "ts", "frame", "vlan", "sender_mac", "sender", "receiver", "type", "target")
        icmp, asks = (
            icmp.filter(icmp["type"].is_between(_SOLICITATION, _ADVERTISEMENT)),
            pl.col("type") == _SOLICITATION,
        )
        if icmp.height:
            discovery = icmp.select(
                *("ts", "frame", "vlan", pl.col("sender_mac").alias("src_mac"), "sender_mac"),
                sender_ip=pl.when(asks).then("sender").otherwise("target"),
                target_ip=pl.when(asks).then("target").otherwise("receiver"),
                asks=asks,
                to_all=matching(icmp["receiver"], "^ff"),
            )
            parts.append(discovery)
    return pl.concat(parts).drop_nulls("src_mac") if parts else None


def _searches(facts: Facts) -> pl.DataFrame | None:
    asked = padded(facts, "arp", "src_mac", "target_ip"), padded(facts, "icmp", "sender_mac", "target")
    askers = pl.concat([varied(each[:, 0], each[:, 1], _FEWEST_SOUGHT) for each in asked])
    if askers.is_empty() or (messages := _messages(facts)) is None:
        return None
    requests = messages.filter(_ASKS, among("src_mac", askers))
    present = pl.concat([heard(requests["target_ip"], facts), messages["sender_ip"].unique()])
    return requests.with_columns(
        absent=~among("target_ip", present),
        block=block_of("target_ip"),
        from_router=among("src_mac", routers(askers, facts)["mac"]),
        own_addresses=pl.col("sender_ip").n_unique().over("src_mac", "vlan"),
    )


def _with_manners(messages: pl.DataFrame) -> pl.DataFrame:
    question = pl.when(_ASKS).then(packed("sender_ip", "target_ip")).otherwise(packed("target_ip", "sender_ip"))
    messages = messages.with_columns(lan=_LAN, question=question).sort("lan", "question", "ts", maintain_order=True)
    asked_at, asked = (pl.when(_ASKS).then(name).forward_fill() for name in ("ts", "question"))
    was_asked = (asked == pl.col("question")) & (pl.col("ts") - asked_at <= _LONGEST_WAIT)
    manners = {
        "announcement": pl.col("to_all")
        & ((pl.col("sender_ip") == pl.col("target_ip")) | (~_ASKS & ~was_asked.fill_null(False))),
        "request": _ASKS & pl.col("to_all"),
        "poll": _ASKS,
        "answer": was_asked,
        "push": ~_ASKS,
    }
    claims = messages.with_columns(manner=label_of(manners), place=packed("lan", "sender_ip"))
    return claims.filter(~is_one_of("sender_ip", NO_ADDRESS))


def _owners(claims: pl.DataFrame, facts: Facts) -> pl.DataFrame:
    """For each place, the first link address to use it as any host uses its own, before it pushed any claim to it."""
    uses = [claims.lazy().filter(is_one_of("manner", ["request", "answer"])).select("place", "ts", mac="sender_mac")]
    addresses = claims["sender_ip"].unique()
    for side, address in (("orig", ORIG), ("resp", RESP)):
        mac, ttl = f"{side}_l2_addr", f"{side}_ttl"
        if is_filled(facts, "conn", mac, ttl):
            conn = padded(facts, "conn", "ts", "vlan", address, mac, ttl)
            sent = conn.lazy().filter(among(address, addresses) & pl.col(ttl).is_in(UNROUTED_TTLS))
            uses.append(sent.select(packed(_LAN, address).alias("place"), "ts", mac=mac))
    pushes = claims.lazy().filter(_MANNER == "push").group_by("place", mac="sender_mac").agg(pushed=pl.min("ts"))
    return (
        pl.concat(uses)
        .drop_nulls()
        .group_by("place", "mac")
        .agg(since=pl.min("ts"), owner_until=pl.max("ts"))
        .join(pushes, ["place", "mac"], "left")
        .filter(pl.col("pushed").is_null() | (pl.col("since") < pl.col("pushed")))
        .sort("since", pl.col("mac").cast(pl.String))
        .unique("place", keep="first")
        .select("place", "owner_until", owner="mac")
        .collect(engine="in-memory")
    )


def _claims(facts: Facts) -> pl.DataFrame | None:
    messages = _messages(facts)
    if messages is None:
        return None
    every = _with_manners(messages)
    insistent = every["place"].filter(every["manner"].is_in(["announcement", "poll"]))
    of_interest = (
        varied(every["place"], every["sender_mac"], 2),
        insistent.filter(heavy(insistent, _FEWEST_REPEATS)),
        every["place"].filter(every["manner"] == "push"),
    )
    claims = every.filter(among("place", pl.concat(of_interest)))
    if claims.is_empty():
        return None
    ts, address = pl.col("ts"), pl.col("sender_ip").cast(pl.String)
    is_ipv4 = address.str.contains(".", literal=True) & ~address.str.starts_with("169.254.")
    own = every.lazy().filter(among("sender_mac", claims["sender_mac"].unique())).unique(["sender_mac", "place"])
    addresses = own.group_by("lan", "sender_mac").agg(addresses=is_ipv4.sum())
    pushed, contested = _MANNER == "push", pl.col("contested")
    told, crossed = (pl.struct("sender_mac", one=one, other=other) for one, other in (_ENDS, _ENDS[::-1]))
    return (
        claims.lazy()
        .join(_owners(claims, facts).lazy(), "place", "left")
        .join(addresses, ["lan", "sender_mac"], "left")
        .with_columns(contested=(pl.col("owner") != pl.col("sender_mac")).fill_null(False))
        .with_columns(
            second=ts.to_physical() // 10**6,
            owner_stays=(contested & (pl.col("owner_until") > ts.min().over("place", "sender_mac"))).fill_null(False),
            both_ways=pushed & pl.col(_ENDS[0]).ne(pl.col(_ENDS[1])) & told.is_in(crossed.filter(pushed).implode()),
        )
        .collect(engine="in-memory")
        .pipe(_with_diversions, facts)
        .sort("ts", "frame")
    )


def _with_diversions(claims: pl.DataFrame, facts: Facts) -> pl.DataFrame:
    told = claims.filter(_MANNER == "push")["target_ip"]
    if told.is_empty() or not is_filled(facts, "conn", ORIG, RESP, "resp_l2_addr"):
        return claims.with_columns(diverts=False)
    conn = padded(facts, "conn", "ts", "vlan", ORIG, "resp_l2_addr", "local_resp")
    outbound = conn.filter(among(ORIG, told.unique()), ~pl.col("local_resp"))
    outbound = outbound.filter(matching(outbound["resp_l2_addr"], UNICAST_MAC))
    gateways = outbound.group_by(lan=_LAN, target_ip=ORIG, sender_mac="resp_l2_addr").agg(since=pl.min("ts"))
    later = gateways.filter(pl.col("since") > pl.col("since").min().over("lan", "target_ip"))
    claims = claims.join(later, ["lan", "target_ip", "sender_mac"], "left")
    return claims.with_columns(diverts=((_MANNER == "push") & (pl.col("ts") <= pl.col("since"))).fill_null(False))


_NEIGHBOUR_SEARCH = Table(
    "neighbour_search",
    f"One row for each ARP request or neighbour solicitation of a station that sought {_FEWEST_SOUGHT} addresses",
    (
        *borrowed("arp", *_SHARED),
        Column("absent", Kind.FLAG, "The address sought is never heard"),
        Column("block", Kind.LABEL, "Its /24 or /112"),
        Column("from_router", Kind.FLAG, "The station is handed packets for other networks"),
        Column("own_addresses", Kind.COUNT, "Addresses that it asks from"),
    ),
)
_ADDRESS_CLAIM = Table(
    "address_claim",
    "One row for each ARP or neighbour message from an address that is disputed, pushed, or often claimed unasked",
    (
        *borrowed("arp", *_SHARED),
        Column(
            "manner",
            Kind.LABEL,
            "request (to all), poll (to one), answer, announcement (to all, unasked) or push (to one, unasked)",
        ),
        Column("second", Kind.COUNT, "`ts` in whole seconds, by which a burst counts once"),
        Column("owner", Kind.ADDRESS, "The first link address in the VLAN to use `sender_ip` in the ordinary way"),
        Column("contested", Kind.FLAG, "That is another than `sender_mac`"),
        Column("owner_stays", Kind.FLAG, "And it still used the address after this claimant began"),
        Column("addresses", Kind.COUNT, "IPv4 addresses that `sender_mac` claims"),
        Column("both_ways", Kind.FLAG, "It pushes each of two hosts the other's address"),
        Column("diverts", Kind.FLAG, "After this push, the target sent outbound traffic to it, not to its gateway"),
    ),
)
TABLES = (tabulated(_NEIGHBOUR_SEARCH, {"arp": ()}, _searches), tabulated(_ADDRESS_CLAIM, {"arp": ()}, _claims))
