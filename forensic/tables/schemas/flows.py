"""Connections, and the protocols below them."""

from forensic.tables.columns import Column, Kind, Secrecy, Table
from forensic.tables.schemas.common import ENDPOINTS, FRAME, MESSAGE, ORIG_MAC, PROTO, RESP_MAC, TS, VLAN

CONN = Table(
    "conn",
    "One row for each connection, as Zeek defines one",
    (
        TS,
        *ENDPOINTS,
        PROTO,
        Column("service", Kind.LABEL, "Protocols recognised by content, joined by commas"),
        Column("duration", Kind.REAL, "Seconds from the first packet to the last before both sides closed"),
        Column("orig_bytes", Kind.COUNT, "Payload bytes from the originator; for TCP, by sequence numbers"),
        Column("resp_bytes", Kind.COUNT, "Payload bytes from the responder"),
        Column("conn_state", Kind.LABEL, "Zeek's state: S0, S1, SF, REJ, RSTO, RSTR, OTH, ..."),
        Column("missed_bytes", Kind.COUNT, "Bytes that were sent but are not in the capture"),
        Column("history", Kind.LABEL, "Zeek's letters for what each side did; capitals for the originator"),
        Column("orig_pkts", Kind.COUNT, "Packets from the originator"),
        Column("orig_ip_bytes", Kind.COUNT, "IP bytes from the originator"),
        Column("resp_pkts", Kind.COUNT, "Packets from the responder"),
        Column("resp_ip_bytes", Kind.COUNT, "IP bytes from the responder"),
        Column("ip_proto", Kind.SMALL, "IP protocol number"),
        ORIG_MAC,
        RESP_MAC,
        VLAN,
        Column("first_frame", Kind.COUNT, "Its first frame"),
        Column("last_frame", Kind.COUNT, "Its last frame"),
        Column("first_flags", Kind.LABEL, "TCP flags of the first packet, from FSRPAU, or `none`"),
        Column("orig_ttl", Kind.SMALL, "TTL of the originator's first packet"),
        Column("resp_ttl", Kind.SMALL, "TTL of the responder's first packet"),
        Column("orig_data_pkts", Kind.COUNT, "Packets with a payload from the originator"),
        Column("resp_data_pkts", Kind.COUNT, "Packets with a payload from the responder"),
        Column("size_mean", Kind.REAL, "Mean IP packet size, both ways"),
        Column("size_std", Kind.REAL, "Standard deviation of the IP packet size"),
        Column("size_max", Kind.SMALL, "Largest IP packet"),
        Column("gap_mean", Kind.REAL, "Mean seconds between packets, both ways"),
        Column("gap_std", Kind.REAL, "Standard deviation of those gaps"),
        Column("gap_max", Kind.REAL, "Longest gap"),
    ),
)

BURST = Table(
    "burst",
    "One row each time that data flows again in a connection, after half a second or more without any",
    (
        *MESSAGE,
        Column("interval", Kind.REAL, "Seconds since the burst before it began"),
        Column("is_orig", Kind.FLAG, "The originator broke the silence"),
        Column("size", Kind.SMALL, "Payload bytes in its first packet"),
    ),
)

CONFLICT = Table(
    "conflict",
    "One row for each TCP exchange or fragmented datagram in which a sender gave different bytes for the same place",
    (
        TS,
        Column("frame", Kind.COUNT, "The first frame that contradicts another"),
        Column("sender", Kind.ADDRESS, "The source of both copies"),
        Column("receiver", Kind.ADDRESS, "Their destination"),
        Column("pieces", Kind.LABEL, "segments or fragments"),
        Column("differing", Kind.COUNT, "Bytes that differ from the copy first read"),
        Column("ttl_gap", Kind.SMALL, "Between the highest and the lowest TTL of the pieces"),
    ),
)

ARP = Table(
    "arp",
    "One row for each ARP message",
    (
        TS,
        FRAME,
        VLAN,
        Column("operation", Kind.LABEL, "request or reply"),
        Column("src_mac", Kind.ADDRESS, "The frame's source"),
        Column("dst_mac", Kind.ADDRESS, "The frame's destination"),
        Column("sender_mac", Kind.ADDRESS, "The link address that the message claims"),
        Column("sender_ip", Kind.ADDRESS, "The IP address that it claims it for"),
        Column("target_mac", Kind.ADDRESS, "The link address that a reply is meant for"),
        Column("target_ip", Kind.ADDRESS, "The address asked about, or answered to"),
    ),
)

ICMP = Table(
    "icmp",
    "One row for each ICMP or ICMPv6 message; an echo reply completes its request's row",
    (
        *MESSAGE,
        VLAN,
        Column("sender", Kind.ADDRESS, "Who sent it"),
        Column("receiver", Kind.ADDRESS, "To whom"),
        Column("sender_mac", Kind.ADDRESS, "The frame's source"),
        Column("version", Kind.SMALL, "4 or 6"),
        Column("type", Kind.SMALL, "ICMP type"),
        Column("code", Kind.SMALL, "ICMP code"),
        Column("type_name", Kind.LABEL, "echo-request, unreachable, router-advertisement, ..."),
        Column("payload_len", Kind.SMALL, "Bytes after the 8-byte header"),
        Column("echo_id", Kind.SMALL, "Echo identifier"),
        Column("echo_seq", Kind.SMALL, "Echo sequence number"),
        Column(
            "payload_kind",
            Kind.LABEL,
            "Echo data: empty, filler (a ping program's pattern), text, packet (an IP packet) or binary",
        ),
        Column("payload", Kind.TEXT, "The start of echo data that is text", Secrecy.EMBEDDED),
        Column("replied", Kind.FLAG, "Whether the echo request was answered"),
        Column("reply_len", Kind.SMALL, "Bytes of data in the reply"),
        Column("reply_differs", Kind.FLAG, "Whether the reply's data is not the request's"),
        Column("quoted_dst", Kind.ADDRESS, "In an error: where the offending packet was going"),
        Column("quoted_proto", Kind.SMALL, "In an error: its IP protocol"),
        Column("quoted_port", Kind.SMALL, "In an error: its destination port"),
        Column("target", Kind.ADDRESS, "The address of a neighbour message, or the gateway of a redirect"),
        Column("router_lifetime", Kind.SMALL, "Seconds that a router advertisement is good for"),
    ),
)
