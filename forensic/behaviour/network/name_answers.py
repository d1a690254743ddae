"""Who answers for which names: on the local link, where one DNS query got two answers, and in another's name."""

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
    tabulated,
)
from forensic.tables.addresses import within
from forensic.tables.columns import Column, Kind, Table

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

_LLMNR, _NETBIOS, _DNS = 5355, 137, 53
_ADDRESS_TYPES = [1, 28, 32]  # A, AAAA, and NetBIOS's
_NETBIOS_LENGTH = 15
_IS_ADDRESS = r"^(\d+\.){3}\d+$|^[0-9a-f]*:[0-9a-f:]+$"


def _short_name(column: str) -> pl.Expr:
    return pl.col(column).str.to_lowercase().str.extract(r"^([^. ]+)").str.head(_NETBIOS_LENGTH)


def _link_answers(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "dns"):
        return None
    dns = padded(
        facts, "dns", "ts", "frame", "vlan", ORIG, RESP, PORT, "qtype", "opcode", "query", "answers", "answered_by"
    )
    port = pl.col(PORT)
    is_answer = pl.col("qtype").is_in(_ADDRESS_TYPES) & pl.col("answers").is_not_null()
    dns = dns.filter(port.is_in([_LLMNR, _NETBIOS]), is_answer, pl.col("opcode").fill_null(0) == 0)
    if dns.is_empty():
        return None
    name, given = pl.col("name"), pl.col("answers").list.first().cast(pl.Categorical)
    answers = (
        dns.with_columns(
            sender=pl.coalesce("answered_by", given),
            given=given,
            name=_short_name("query"),
            protocol=label_of({"LLMNR": port == _LLMNR, "NetBIOS": port == _NETBIOS}),
        )
        # A WINS server answers for other hosts.
        .filter((port == _LLMNR) | (pl.col("given") == pl.col("sender")), ~name.str.contains(r"^\*|msbrowse"))
        .with_columns(
            receiver=pl.when(pl.col(ORIG) == pl.col("sender")).then(RESP).otherwise(ORIG),
            names=name.n_unique().over("vlan", "sender", "protocol"),
        )
    )
    ntlm = padded(facts, "ntlm", "ts", ORIG, RESP, "server_nb_computer_name").drop_nulls("server_nb_computer_name")
    logins = ntlm.group_by(receiver=ORIG, given=RESP).agg(
        login_at=pl.max("ts"), own_name=_short_name("server_nb_computer_name").first()
    )
    answers = answers.join(logins, ["receiver", "given"], "left", maintain_order="left")
    never_its_own = ~(name == pl.col("own_name")).any().over("sender")
    return answers.with_columns(lured=((pl.col("login_at") >= pl.col("ts")) & never_its_own).fill_null(False))


def _rival_answers(facts: Facts) -> pl.DataFrame | None:
    if not is_filled(facts, "dns") or not facts.column("dns", "conflicting").any():
        return None
    names = ("ts", "frame", ORIG, RESP, PORT, "uid", "trans_id", "query", "answers", "answered_by_mac", "conflicting")
    dns = padded(facts, "dns", *names).filter(pl.col(PORT) == _DNS)
    dns = dns.filter(
        among("uid", dns["uid"].filter(dns["conflicting"])), pl.col("answers").is_not_null() | "conflicting"
    )
    addresses = pl.col("answers").list.filter(pl.element().str.contains(_IS_ADDRESS))
    dns = dns.with_columns(addresses=addresses.fill_null([])).with_columns(given=pl.col("addresses").list.first())
    dns = dns.with_columns(is_local=within(dns["given"], facts.local_networks))
    query = ["uid", "trans_id", "query"]
    firsts = dns.filter(~pl.col("conflicting")).unique(query, keep="first")
    both = dns.filter("conflicting").join(firsts, query, suffix="_first", maintain_order="left")
    # A forgery has to come first to work, but one that came late is still known by where it points.
    is_late = pl.col("is_local") & ~pl.col("is_local_first")

    def odd_and_other(column: str) -> tuple[pl.Expr, pl.Expr]:
        first = f"{column}_first"
        return pl.when(is_late).then(column).otherwise(first), pl.when(is_late).then(first).otherwise(column)

    (mac, other_mac), (given, other) = odd_and_other("answered_by_mac"), odd_and_other("given")
    return (
        both.filter(pl.col("addresses").list.set_intersection("addresses_first").list.len() == 0)
        .with_columns(
            given=given,
            other=other,
            src_mac=pl.when(mac != other_mac).then(mac),
            points_inside=pl.col("is_local") != pl.col("is_local_first"),
        )
        .drop_nulls("given")
    )


def _lures(facts: Facts) -> pl.DataFrame | None:
    if not (is_filled(facts, "dns") and is_filled(facts, "arp")):
        return None
    stations = facts.frame("arp", ["sender_mac", "sender_ip"]).unique()
    known = facts.frame("resolution", ["query", "answer"])
    known = known.filter(among("answer", stations["sender_ip"].cast(pl.String)))
    if known.is_empty():
        return None
    dns = padded(facts, "dns", "ts", "frame", "vlan", ORIG, RESP, PORT, "query", "answers", "answered_by_mac")
    given, mac = pl.col("answers").list.last().cast(pl.Categorical), pl.col("answered_by_mac")
    lures = (
        dns.filter(dns[PORT] == _DNS, among("query", known["query"].unique()))
        .with_columns(given=given, src_mac=mac)
        .filter(pl.col("given") != pl.col(RESP))
        .join(stations, how="semi", left_on=["src_mac", "given"], right_on=stations.columns, maintain_order="left")
    )
    if lures.is_empty():
        return None
    speakers = dns.filter(dns[PORT] == _DNS, mac.is_not_null()).group_by("vlan", RESP).agg(stations=mac.n_unique())
    domain = pl.col("query").str.extract(r"([^.]+\.[^.]+)$")
    return lures.join(speakers, ["vlan", RESP], nulls_equal=True, maintain_order="left").with_columns(
        domains=domain.drop_nulls().n_unique().over("src_mac")
    )


_LINK_ANSWER = Table(
    "link_answer",
    "One row for each LLMNR or NetBIOS reply in which a host claims a name",
    (
        *borrowed("dns", "ts", "frame", "vlan"),
        Column("sender", Kind.ADDRESS, "Who answered; in Zeek's logs, the address given"),
        Column("receiver", Kind.ADDRESS, "Who had asked"),
        Column("protocol", Kind.LABEL, "LLMNR or NetBIOS"),
        Column("name", Kind.TEXT, "The first label, in lower case and cut to NetBIOS's length"),
        Column("names", Kind.COUNT, "Distinct names that the sender claims in this protocol"),
        Column("own_name", Kind.TEXT, "What it calls itself in NTLM"),
        Column("lured", Kind.FLAG, "The asker then logged in to it, although it never claims that name of its own"),
    ),
)
_RIVAL_ANSWER = Table(
    "rival_answer",
    "One row for each DNS query that got two replies with no address in common",
    (
        *borrowed("dns", "ts", "frame", ORIG, RESP, PORT, "query"),
        Column("given", Kind.ADDRESS, "The address in the first reply, or in the only one that gives a local address"),
        Column("other", Kind.ADDRESS, "The address in the other"),
        Column("src_mac", Kind.ADDRESS, "The source of the reply with `given`, unless both had the same"),
        Column("points_inside", Kind.FLAG, "Only `given` is local"),
    ),
)
_LURE = Table(
    "dns_lure",
    "One row for each DNS reply, sent in a resolver's name, that gives another address of the station that sent it",
    (
        *borrowed("dns", "ts", "frame", ORIG, RESP, PORT, "query"),
        Column("src_mac", Kind.ADDRESS, "The reply frame's source"),
        Column("given", Kind.ADDRESS, "The address in the reply, which that station uses in ARP"),
        Column("stations", Kind.COUNT, "Link addresses that reply in this resolver's name"),
        Column("domains", Kind.COUNT, "Second-level domains that the station leads to itself"),
    ),
)
TABLES = (
    tabulated(
        _LURE,
        {"dns": (PORT, "query", "answers", "qtype", "answered_by_mac"), "arp": ("sender_mac", "sender_ip")},
        _lures,
    ),
    tabulated(_LINK_ANSWER, {"dns": (PORT, "query", "answers")}, _link_answers),
    tabulated(_RIVAL_ANSWER, {"dns": ("conflicting", "uid", "trans_id")}, _rival_answers),
)
