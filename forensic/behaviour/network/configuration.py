"""How hosts are told their address and gateway: DHCP's clients and servers, and router advertisements."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.network.sifting import varied
from forensic.behaviour.network.stations import heard, routers
from forensic.behaviour.tabulation import (
    EVERY_STATION,
    ORIG,
    ORIG_PORT,
    RESP,
    among,
    block_of,
    borrowed,
    is_filled,
    padded,
    tabulated,
)
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_FEWEST_CLIENTS = 20
_ROUTER_ADVERTISEMENT = 134
_DHCP6_SERVER_PORT = 547
_ETHERNET_ADDRESS_LENGTH = 17
_OFFERED = ("servers", "server_macs", "routers", "name_servers")
_WHERE = ("ts", "frame", "vlan")


def _lease_requests(facts: Facts) -> pl.DataFrame | None:
    dhcp = padded(facts, "dhcp", *_WHERE, "mac", "src_mac", "server_addr", "assigned_addr", "msg_types")
    if dhcp.height < _FEWEST_CLIENTS:
        return None
    dhcp = dhcp.with_columns(lan=pl.col("vlan").fill_null(0))
    crowded = varied(dhcp["lan"], dhcp["mac"], _FEWEST_CLIENTS)
    if crowded.is_empty():
        return None
    kinds = pl.col("msg_types").list
    dhcp = dhcp.filter(among("lan", crowded), kinds.contains("DISCOVER") | kinds.contains("REQUEST"))
    speaks_for_others = (pl.col("src_mac") != pl.col("mac")) & (pl.col("mac").n_unique().over("src_mac") > 1)
    is_relay = among("src_mac", routers(dhcp["src_mac"], facts)["mac"])
    return dhcp.with_columns(
        src_mac=pl.when(speaks_for_others & ~is_relay).then("src_mac"),
        relayed=speaks_for_others.fill_null(False) & is_relay,
        server_addr=pl.col("server_addr").drop_nulls().first().over("lan").fill_null(EVERY_STATION),
        used=among("assigned_addr", heard(dhcp["assigned_addr"], facts)).any().over("mac"),
    )


def _rival_offers(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "dhcp") or not (facts.column("dhcp", "servers").list.len() > 1).any():
        return None
    dhcp = padded(facts, "dhcp", *_WHERE, "mac", *_OFFERED).with_row_index("transaction")
    whole = pl.all_horizontal(pl.col(name).list.len() == pl.col("servers").list.len() for name in _OFFERED)
    offers = dhcp.filter(whole).explode(_OFFERED).with_row_index("order").filter(pl.col("routers") != "-")
    offers = offers.with_columns(server_mac=pl.col("server_macs").replace("-", None).cast(pl.Categorical))
    offers = offers.join(routers(offers["server_mac"], facts), how="left", left_on="server_mac", right_on="mac")
    gateways, resolvers = pl.col("routers").str.split(" "), pl.col("name_servers").str.split(" ")
    standing = (
        pl.min_horizontal(pl.col("ts").min().over("vlan", "servers"), "routes_since"),
        pl.col("routes_since").fill_null(pl.col("ts").max() + pl.duration(days=1)),
        gateways.list.contains(pl.col("servers")),
        resolvers.list.contains(pl.col("servers")),
        -pl.col("order").cast(pl.Int64),  # a rogue has to be the quicker
    )
    usual = {
        f"usual_{name}": pl.col(name).first().over("transaction") for name in ("servers", "routers", "name_servers")
    }

    def shares_none(name: str) -> pl.Expr:
        return pl.col(name).str.split(" ").list.set_intersection(pl.col(f"usual_{name}").str.split(" ")).list.len() == 0

    return (
        offers.sort(standing)
        .with_columns(**usual)
        .filter(pl.col("servers") != pl.col("usual_servers"))
        .sort("order")
        .with_columns(
            server_addr="servers",
            usual_server="usual_servers",
            other_router=shares_none("routers"),
            other_resolver=shares_none("name_servers"),
        )
    )


def _usurping_offers(facts: Facts) -> pl.DataFrame | None:
    if not (is_filled(facts, "dhcp") and is_filled(facts, "conn")):
        return None
    offers = padded(facts, "dhcp", *_WHERE, "mac", "server_addr", "server_mac", "servers", "routers")
    is_alone = pl.col("servers").list.len() == 1
    offers = offers.filter(is_alone & (pl.col("routers").list.first() == pl.col("server_addr").cast(pl.String)))
    if offers.is_empty():
        return None
    server = ["vlan", "server_mac", "server_addr"]
    servers = offers.lazy().group_by(server).agg(began=pl.min("ts")).with_columns(block=block_of("server_addr"))
    # A station's own addresses are those that it serves from, or uses in ARP.
    arp = padded(facts, "arp", "vlan", "sender_mac", "sender_ip").lazy().unique()
    own = pl.concat(
        [
            servers.select("vlan", station="server_mac", gateway="server_addr"),
            arp.select("vlan", station="sender_mac", gateway="sender_ip"),
        ]
    )
    conn = facts.frame("conn", ["ts", "resp_l2_addr", "local_orig", "local_resp"]).lazy()
    routing = conn.filter("local_orig", ~pl.col("local_resp")).group_by(station="resp_l2_addr").agg(since=pl.min("ts"))
    routing = routing.collect(engine="in-memory").lazy()
    gateways = own.join(routing, "station").with_columns(block=block_of("gateway"))
    is_the_server = (pl.col("station") == pl.col("server_mac")) | (pl.col("gateway") == pl.col("server_addr"))
    usurped = (
        servers.join(routing.rename({"station": "server_mac", "since": "server_since"}), "server_mac", "left")
        .join(gateways, ["vlan", "block"], nulls_equal=True)
        .filter(
            ~is_the_server.any().over(*server, "station"), pl.col("since") < pl.min_horizontal("began", "server_since")
        )
        .collect(engine="in-memory")
    )
    if usurped.is_empty():
        return None
    first = usurped.sort("since", pl.col("gateway").cast(pl.String)).unique(server, keep="first")
    return offers.join(first, server, nulls_equal=True, maintain_order="left")


def _beside_a_gateway(adverts: pl.DataFrame, facts: Facts) -> pl.Series:
    """Those of the advertisers in whose VLAN some station routes."""
    if adverts.is_empty():
        return adverts["sender_mac"]
    conn = padded(facts, "conn", "vlan", "resp_l2_addr").join(adverts.select("vlan"), "vlan", "semi", nulls_equal=True)
    routed = conn.filter(among("resp_l2_addr", routers(conn["resp_l2_addr"], facts)["mac"]))
    return adverts.join(routed, "vlan", "semi", nulls_equal=True)["sender_mac"]


def _advertisements(facts: Facts) -> pl.DataFrame | None:
    icmp = padded(facts, "icmp", *_WHERE, "type", "sender", "sender_mac", "router_lifetime")
    adverts = icmp.filter(icmp["type"] == _ROUTER_ADVERTISEMENT)
    if adverts.is_empty():
        return None
    # In a radio mesh every node may be a router.
    adverts = adverts.filter(pl.col("sender_mac").cast(pl.String).str.len_bytes() == _ETHERNET_ADDRESS_LENGTH)
    conn = padded(facts, "conn", ORIG_PORT, "orig_l2_addr", "resp_l2_addr")
    conn = conn.filter(among("orig_l2_addr", adverts["sender_mac"].unique()))
    gateways = routers(pl.concat([adverts["sender_mac"], conn["resp_l2_addr"]]), facts)
    mac, ts = pl.col("sender_mac"), pl.col("ts")
    is_default = pl.col("router_lifetime") > 0
    adverts = adverts.join(gateways, how="left", left_on="sender_mac", right_on="mac", maintain_order="left")
    clients = conn.filter(among("resp_l2_addr", gateways["mac"]))["orig_l2_addr"]
    adverts = adverts.with_columns(since=pl.min_horizontal(ts.min().over("vlan", "sender_mac"), "routes_since"))
    first_default = mac.sort_by(~is_default, "since").first().over("vlan")
    serves_dhcp = among("sender_mac", conn.filter(pl.col(ORIG_PORT) == _DHCP6_SERVER_PORT)["orig_l2_addr"])
    bystanders = adverts.filter(serves_dhcp, pl.col("routes_since").is_null())
    return adverts.with_columns(
        serves_dhcp=among("sender_mac", _beside_a_gateway(bystanders, facts)),
        segment=pl.lit(EVERY_STATION),
        advertisers=mac.n_unique().over("vlan"),
        insistence=pl.len().over("sender_mac", ts.dt.truncate("1m")),
        newcomer=(mac != first_default) & is_default.any().over("vlan"),
        borrowed=mac != mac.sort_by("since").first().over("vlan", "sender"),
        is_host=among("sender_mac", clients)
        & ~(pl.col("routes_since") <= ts.min().over("sender_mac")).fill_null(False),
    )


_LEASE_REQUEST = Table(
    "lease_request",
    f"One row for each request for a DHCP lease, in a VLAN with at least {_FEWEST_CLIENTS} clients",
    (
        *borrowed("dhcp", *_WHERE, "mac"),
        Column("src_mac", Kind.ADDRESS, "The frame's source, if it asks for several clients and is no router"),
        Column("relayed", Kind.FLAG, "It came through a router"),
        Column("server_addr", Kind.ADDRESS, "The VLAN's first server; if none answers, the broadcast address"),
        Column("used", Kind.FLAG, "The client is heard from an address that it was given"),
    ),
)
_RIVAL_OFFER = Table(
    "rival_offer",
    "One row for each DHCP server that answered a client beside the usual server",
    (
        *borrowed("dhcp", *_WHERE, "mac", "server_addr", "server_mac"),
        Column("routers", Kind.TEXT, "The gateways that it gave"),
        Column("name_servers", Kind.TEXT, "The resolvers that it gave"),
        Column(
            "usual_server", Kind.ADDRESS, "The first to serve or route; else one that names others; else the slower"
        ),
        Column("usual_routers", Kind.TEXT, "The gateways that the usual server gave"),
        Column("other_router", Kind.FLAG, "The two have no gateway in common"),
        Column("other_resolver", Kind.FLAG, "The two have no resolver in common"),
    ),
)
_USURPING_OFFER = Table(
    "usurping_offer",
    "One row for each DHCP offer, with no rival, of the server itself as gateway in a /24 that already had another",
    (
        *borrowed("dhcp", *_WHERE, "mac", "server_addr", "server_mac"),
        Column("gateway", Kind.ADDRESS, "A station in the /24 that routed before the server first served or routed"),
    ),
)
_ADVERTISEMENT = Table(
    "router_advertisement",
    "One row for each IPv6 router advertisement on Ethernet",
    (
        *borrowed("icmp", *_WHERE, "sender", "sender_mac", "router_lifetime"),
        Column("segment", Kind.ADDRESS, "The broadcast address, which stands for the whole segment"),
        Column("advertisers", Kind.COUNT, "Link addresses that advertise in the VLAN"),
        Column("insistence", Kind.COUNT, "The sender's advertisements in this minute"),
        Column("newcomer", Kind.FLAG, "Another default router advertised or routed there first"),
        Column("borrowed", Kind.FLAG, "Another link address advertised from this IPv6 address first"),
        Column("is_host", Kind.FLAG, "The sender uses a gateway itself, and did not route before it advertised"),
        Column("serves_dhcp", Kind.FLAG, "It answers DHCPv6 too, and does not route, while another station does"),
    ),
)
TABLES = (
    tabulated(_LEASE_REQUEST, {"dhcp": ("mac", "msg_types")}, _lease_requests),
    tabulated(_RIVAL_OFFER, {"dhcp": _OFFERED}, _rival_offers),
    tabulated(_USURPING_OFFER, {"dhcp": _OFFERED, "conn": (ORIG, RESP, "resp_l2_addr")}, _usurping_offers),
    tabulated(_ADVERTISEMENT, {"icmp": ("type", "sender", "sender_mac", "router_lifetime")}, _advertisements),
)
