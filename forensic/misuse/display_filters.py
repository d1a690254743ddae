"""Wireshark display filters that select a finding's evidence. Only checked addresses and numbers go into one."""

import numpy as np

from forensic.misuse.events import Field
from forensic.misuse.evidence import Distinct, Evidence
from forensic.misuse.logsources import Origin
from forensic.tables.codes import NULL
from forensic.tables.filter_terms import MOST_VALUES, any_address, either, one_of
from forensic.tables.schemas import TABLES

# Tables without endpoints: the column that tells their rows apart, and Wireshark's name for it.
_OWN_FIELDS = {"arp": ("sender_mac", "arp.src.hw_mac"), "dhcp": ("mac", "dhcp.hw.mac_addr")}
_PROTOCOLS = {
    "arp": "arp",
    **dict.fromkeys(("address_claim", "neighbour_search"), "(arp || icmpv6)"),
    **dict.fromkeys(("dhcp", "lease_request", "rival_offer", "usurping_offer"), "dhcp"),
    **dict.fromkeys(("dns_domain", "dns_lure", "dns_text", "rival_answer"), "dns"),
    "icmp": "(icmp || icmpv6)",
    "router_advertisement": "icmpv6.type == 134",
}
_LONGEST_EXCHANGE = 120_000_000  # microseconds that a row without an end is taken to last, as a login may


def display_filters(evidence: Evidence, frames: list[Distinct], owner: Field) -> list[str]:
    """The frames themselves, for a few messages; otherwise the addresses, ports and range of frames or times."""
    events = evidence.events
    tables = {origin.table for origin in events.origins}
    only = next(iter(tables)) if len(tables) == 1 else None
    # Frames are numbered through all the files of a capture, and Wireshark opens one.
    numbered = len(events.columns.facts.case.health.files) <= 1
    messages = numbered and all(events.names("frame")) and tables <= TABLES.keys()
    exact = [messages and each.complete for each in frames]
    clauses: list[list[str]] = []
    if not all(exact):
        if only in _PROTOCOLS:
            clauses.append([_PROTOCOLS[only]] * len(evidence))
        if only in _OWN_FIELDS:
            column, name = _OWN_FIELDS[only]
            clauses.append([_addresses(each, name) for each in evidence.distinct(column, MOST_VALUES)])
        elif all(events.names("id.orig_h")):
            clauses += [
                [_addresses(each) for each in evidence.distinct(end, MOST_VALUES)] for end in ("id.orig_h", _peer)
            ]
            clauses.append(_ports(evidence))
        elif not tables & _OWN_FIELDS.keys():
            clauses.append([_addresses(each) for each in evidence.distinct(owner, MOST_VALUES)])
        ranges = _frame_ranges(evidence) if numbered else [""] * len(evidence)
        clauses.append([known or period for known, period in zip(ranges, _periods(evidence), strict=True)])
    return [
        one_of("frame.number", sorted(frames[finding].first))
        if exact[finding]
        else " && ".join(dict.fromkeys(clause[finding] for clause in clauses if clause[finding]))
        for finding in range(len(evidence))
    ]


def _peer(origin: Origin) -> list[str]:
    # A multicast query is answered from another address than it was sent to.
    return [] if origin.table == "dns" else ["id.resp_h"]


def _addresses(addresses: Distinct, link_field: str | None = None) -> str:
    return any_address(addresses.first, link_field) if addresses.complete else ""


def _ports(evidence: Evidence) -> list[str]:
    if any(origin.table == "icmp" for origin in evidence.events.origins):
        return [""] * len(evidence)
    clauses = []
    for ports, protocols in zip(
        evidence.distinct("id.resp_p", MOST_VALUES), evidence.distinct("proto", 3), strict=True
    ):
        names = ["tcp", "udp"] if protocols.has_null else sorted(protocols.first)
        if not {*protocols.first} <= {"tcp", "udp"}:
            clauses.append("")
        elif ports.complete:
            clauses.append(either([one_of(f"{name}.port", sorted(map(int, ports.first))) for name in names]))
        else:
            clauses.append("" if protocols.has_null else either(names))
    return clauses


def _frame_ranges(evidence: Evidence) -> list[str]:
    events = evidence.events
    firsts = evidence.reduced(np.minimum, events.codes(lambda _: ["first_frame", "frame"])).tolist()
    # A row that sums up many frames may give only the first.
    lasts = events.codes(lambda origin: ["last_frame", *(["frame"] if origin.table in TABLES else [])])
    bounded = evidence.reduced(np.minimum, lasts) != NULL
    return [
        f"frame.number in {{{first}..{last}}}" if known and first != NULL else ""
        for first, last, known in zip(firsts, evidence.reduced(np.maximum, lasts).tolist(), bounded, strict=True)
    ]


def _periods(evidence: Evidence) -> list[str]:
    events = evidence.events
    has_ends = all(events.names(lambda _: ["end", "duration"]))
    starts = evidence.times[evidence.starts] // 10**6
    ends = (evidence.end_times() + (0 if has_ends else _LONGEST_EXCHANGE)) // 10**6 + 1
    return [
        f"frame.time_epoch >= {start} && frame.time_epoch <= {end}"
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
