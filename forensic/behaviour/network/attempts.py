"""Connections that never became a conversation, which is what scans and floods are made of."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from forensic.behaviour.derivation import DerivedColumn
from forensic.behaviour.tabulation import NEVER_OPENED, ORIG_PORT, PORT, is_one_of, label_of, matching, padded
from forensic.tables.columns import Column, Kind

if TYPE_CHECKING:
    from forensic.behaviour.facts import Facts

# UDP services whose replies are much larger than their requests.
AMPLIFIERS = [17, 19, 53, 69, 111, 123, 137, 161, 389, 520, 1434, 1900, 3283, 3702, 5353, 5683, 11211]
NEEDS = ("proto", "conn_state", ORIG_PORT, PORT)

_PING_TYPES = [8, 13, 15, 17, 128]
_ECHO_REPLIES = [0, 129]
_LONGEST_BANNER = 2000
_MOST_STRAY_PACKETS = 3
_LARGE_DATAGRAM = 400

_SENT, _RECEIVED = pl.col("orig_pkts"), pl.col("resp_pkts")


def _attempt(_: pl.DataFrame, facts: Facts) -> pl.Series:
    amounts = ("orig_pkts", "resp_pkts", "orig_bytes", "resp_bytes", "orig_ip_bytes")
    conn = padded(facts, "conn", *NEEDS, "history", *amounts)
    histories = conn["history"].unique()

    def went(pattern: str, *states: str) -> pl.Expr:
        """By the history; where the input gives none, by the state."""
        by_state = pl.col("history").is_null() & is_one_of("conn_state", states) if states else False
        return matching(histories, pattern) | by_state

    tcp, udp, icmp = (pl.col("proto") == name for name in ("tcp", "udp", "icmp"))
    source_port, mute = pl.col(ORIG_PORT), pl.col("orig_bytes").fill_null(0) == 0
    unanswered = udp & (pl.col("conn_state") == "S0")
    is_large = pl.col("orig_ip_bytes") >= _LARGE_DATAGRAM * _SENT
    from_amplifier = source_port.is_in(AMPLIFIERS) & ((source_port != pl.col(PORT)) | is_large)
    no_history_of_data = pl.col("history").is_not_null() | mute
    cases = {
        "unasked": (tcp & went(r"^\^[hr][hrRwWt]*$")) | (~tcp & (_SENT == 0) & (_RECEIVED > 0)),
        "reply": (tcp & went(r"^[HR][HRrWT]*$"))
        | (unanswered & from_amplifier)
        | (icmp & source_port.is_in(_ECHO_REPLIES) & (_RECEIVED == 0)),
        "udp": unanswered,
        "ping": icmp & source_port.is_in(_PING_TYPES),
        "ip": (pl.col("proto") == "unknown_transport") & (_RECEIVED == 0),
        "syn": tcp & went(r"^S([^ADd]*|W?DT*r?)$", "S0", "REJ", "RSTOS0") & no_history_of_data,
        "connect": tcp
        & went(r"^S[SW]*h[^D]*$", "S1", "SF", "RSTO")
        & mute
        & (pl.col("resp_bytes").fill_null(_LONGEST_BANNER) < _LONGEST_BANNER),
        "stray": tcp
        & went(r"^[ADFIQWT]*[rw]*$", "OTH", "SH", "RSTR", "RSTRH")
        & no_history_of_data
        & _SENT.is_between(1, _MOST_STRAY_PACKETS),
    }
    return conn.lazy().select(label_of(cases)).collect(engine="in-memory").to_series()


def _failed(conn: pl.DataFrame, facts: Facts) -> pl.Series:
    unopened = is_one_of("attempt", ["syn"]) & is_one_of("conn_state", NEVER_OPENED)
    unechoed = is_one_of("attempt", ["ping"]) & _RECEIVED.eq_missing(0)
    failed = unopened | unechoed | is_one_of("attempt", ["stray", "udp", "ip"])
    return conn.hstack(padded(facts, "conn", "resp_pkts")).select(failed).to_series()


COLUMNS = (
    DerivedColumn(
        ("conn",),
        Column(
            "attempt",
            Kind.LABEL,
            "Null for a conversation. Else syn (no handshake), connect (a handshake, and no data from the originator), "
            "stray (a few TCP segments of no connection), udp or ip (unanswered), ping, reply (the originator sent "
            "only replies) or unasked (the responder did)",
        ),
        NEEDS,
        _attempt,
    ),
    DerivedColumn(
        ("conn",),
        Column("failed", Kind.FLAG, "It is an attempt that was refused or never answered"),
        ("attempt", "conn_state"),
        _failed,
    ),
)
