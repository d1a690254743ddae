"""Which addresses are one machine. When in doubt they stay apart: a wrong join would blame a victim."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl

from forensic.behaviour.facts import Facts
from forensic.behaviour.groups import amounts
from forensic.behaviour.mesh import same_nodes
from forensic.behaviour.tabulation import is_one_of
from forensic.tables.addresses import NO_ADDRESS, UNROUTED_TTLS
from forensic.tables.codes import codes_of
from forensic.tables.grouping import number_pairs, order_by_group
from forensic.tables.texts import holds_for

_MOST_IPV6_ADDRESSES = 16
_MOST_FLEETING_STATIONS = 50_000
_SIGNS = ("direct", "routed", "asked", "answered", "leased")


class Machines:
    """A machine is the tuple of its addresses, the best known first."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._groups: dict[str, set[str]] = defaultdict(set)
        for one, other in pairs:
            small, large = sorted((self._groups[one], self._groups[other]), key=len)
            large |= small | {one, other}
            for address in (*small, one, other):
                self._groups[address] = large

    def of(self, address: str) -> tuple[str, ...]:
        return tuple(sorted(self._groups[address], key=_preference)) if address in self._groups else (address,)


def find_machines(facts: Facts) -> Machines:
    proofs = [_owned_addresses(facts), same_nodes(facts)]
    return Machines(pair for proof in proofs for pair in proof.iter_rows())


def _preference(address: str) -> tuple[int, str]:
    if "." in address:
        return address.startswith("169.254."), address
    is_link = "::" not in address and all(len(group) == 2 for group in address.split(":"))
    return 4 if is_link else 3 if address.startswith("fe80:") else 2, address


def _owned_addresses(facts: Facts) -> pl.DataFrame:
    """Pairs of a link address and an IP address of its own: not one that it routes for, or merely claims."""
    sightings = list(_sightings(facts))
    if not sightings:
        return pl.DataFrame()
    seen = pl.concat(sightings)
    if seen.is_empty():
        return pl.DataFrame()
    seen = (
        _without_crowds(seen)
        .lazy()
        .group_by("mac", "ip")
        .agg(*((pl.col("sign") == index).any().alias(sign) for index, sign in enumerate(_SIGNS)), pl.col("vlan").min())
        .filter(~is_one_of("ip", NO_ADDRESS))
        .collect(engine="in-memory")
    )
    text = seen["ip"].cast(pl.String)
    on_link = _is_on_link(text)
    seen = seen.with_columns(ipv6=_is_ipv6(text), on_link=on_link, used=seen["direct"] | seen["leased"] | on_link)
    used, claimed = pl.col("used"), pl.col("asked") | pl.col("answered")
    # What another link address has used as its own is not this one's, whatever ARP says.
    seen = seen.filter(used | ~used.any().over("ip"))
    undisputed = pl.when(used).then(used.sum().over("ip")).otherwise((claimed | pl.col("routed")).sum().over("ip")) == 1
    ipv4 = ~pl.col("ipv6") & ~pl.col("on_link")
    vouched = ipv4 & pl.col("direct") & claimed
    # One that routes, rightly or as a man in the middle, still asks from its own address.
    asker = ipv4 & pl.col("asked")
    owns_ipv4 = (
        (asker & (asker.sum().over("mac") == 1) & ((ipv4 & (claimed | used)).sum().over("mac") == 1))
        | pl.col("leased")
        | (vouched & (vouched.sum().over("mac") == 1))
        | (ipv4 & (pl.col("direct") | pl.col("asked")) & (ipv4.sum().over("mac") == 1))
    )
    routes = (pl.col("routed") & ~used).any().over("mac")
    owns_others = (
        ~ipv4 & (pl.col("on_link") | (used & ~routes)) & ((~ipv4 & used).sum().over("mac") <= _MOST_IPV6_ADDRESSES)
    )
    one_vlan = (pl.col("vlan").min() == pl.col("vlan").max()).over("mac").fill_null(True)
    return seen.filter(undisputed & one_vlan & (owns_ipv4 | owns_others)).select(pl.col("mac", "ip").cast(pl.String))


def _sightings(facts: Facts) -> Iterable[pl.DataFrame]:
    def sighted(table: str, mac: str, ip: str, witness: str, sign: pl.Expr) -> Iterable[pl.DataFrame]:
        if facts.has(table, mac, ip, witness) and len(facts.column(table, mac)):
            frame = facts.frame(table, [mac, ip, witness, *(["vlan"] if facts.has(table, "vlan") else [])])
            vlan = pl.col("vlan") if "vlan" in frame.columns else pl.lit(None, pl.Int32)
            seen = frame.drop_nulls([mac, ip, witness]).select(mac=mac, ip=ip, vlan=vlan, sign=sign.cast(pl.UInt8))
            _, firsts = number_pairs(None, codes_of(seen.hash_rows()))
            yield seen if 2 * len(firsts) > seen.height else seen[firsts]

    def either(condition: pl.Expr, if_so: str, if_not: str) -> pl.Expr:
        return pl.when(condition).then(_SIGNS.index(if_so)).otherwise(_SIGNS.index(if_not))

    for side in ("orig", "resp"):
        unrouted = pl.col(f"{side}_ttl").is_in(UNROUTED_TTLS)
        yield from sighted(
            "conn", f"{side}_l2_addr", f"id.{side}_h", f"{side}_ttl", either(unrouted, "direct", "routed")
        )
    asked = pl.col("operation") == "request"
    yield from sighted("arp", "sender_mac", "sender_ip", "operation", either(asked, "asked", "answered"))
    yield from sighted("dhcp", "mac", "assigned_addr", "assigned_addr", pl.lit(_SIGNS.index("leased")))


def _without_crowds(seen: pl.DataFrame) -> pl.DataFrame:
    """Of the addresses that one link address merely sends from, a few more than it could own say as much as all."""
    mac, ip = (seen[name].to_physical().to_numpy() for name in ("mac", "ip"))
    last_row = np.zeros(ip.max() + 1, np.uint32)
    last_row[ip] = every = np.arange(len(ip), dtype=np.uint32)
    is_last = last_row[ip] == every
    is_kept = np.zeros(len(last_row), np.bool_)
    is_kept[ip[(mac[last_row[ip]] != mac) | (seen["sign"] > _SIGNS.index("routed")).to_numpy()]] = True
    if np.count_nonzero(is_fleeting := (np.bincount(mac) == 1)[mac]) > _MOST_FLEETING_STATIONS:
        is_last &= ~is_fleeting  # link addresses are being forged too, and one sighting proves nothing
    others = seen.filter(is_last & ~is_kept[ip])
    kind = amounts(others["vlan"]).astype(np.int64) << 3
    kind += others["sign"].to_numpy() + np.uint8(2) * holds_for(others["ip"], _is_ipv6)
    kind += np.uint8(4) * holds_for(others["ip"], _is_on_link)
    crowd, _ = number_pairs(codes_of(others["mac"]), kind)
    sizes, order = np.bincount(crowd), order_by_group(crowd)
    starts, ips = sizes.cumsum() - sizes, others["ip"].to_physical().to_numpy()
    for place in range(_MOST_IPV6_ADDRESSES + 2):
        is_kept[ips[order[starts[sizes > place] + place]]] = True
    return seen.filter(is_kept[ip])


def _is_ipv6(addresses: pl.Series) -> pl.Series:
    return addresses.str.contains(":", literal=True)


def _is_on_link(addresses: pl.Series) -> pl.Series:
    return addresses.str.starts_with("fe80:") | addresses.str.starts_with("169.254.")
