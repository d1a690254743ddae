"""Features of the connections that a host began. They use only what Zeek and Argus logs give too."""

import numpy as np

from forensic.behaviour.windows.features import Feature, How, Source
from forensic.behaviour.windows.rows import PERIOD, Array, Mask, Rows, paired
from forensic.tables.addresses import GROUP_ADDRESS
from forensic.tables.grouping import Indices, number_pairs, order_by_group

_LOW_PORTS = 1024
KINDS_OF_PORT = {
    "web": (80, 443, 8000, 8080, 8443),
    "names": (53, 137, 853, 5353, 5355),
    "upkeep": (67, 68, 123, 138, 161, 162, 514, 546, 547, 1900, 3702),
    "mail": (25, 110, 143, 465, 587, 993, 995),
    "domain": (88, 389, 464, 636, 3268, 3269),
    "management": (135, 139, 445, 5985, 5986),
    "login": (21, 22, 23, 2222, 2323, 3389, 5900),
    "database": (1433, 1521, 3306, 5432, 6379, 27017),
    "plant": (102, 502, 20000, 44818, 47808),
}
SERVICES = (*KINDS_OF_PORT, "other low port", "other high port", "no port")
_SERVICE_OF_PORT = np.full(2**16, SERVICES.index("other high port"), np.int8)
_SERVICE_OF_PORT[:_LOW_PORTS] = SERVICES.index("other low port")
for _kind, _ports in KINDS_OF_PORT.items():
    _SERVICE_OF_PORT[list(_ports)] = SERVICES.index(_kind)

_ECHO_REQUESTS = (8, 128)
_ICMP_QUESTIONS = (*_ECHO_REQUESTS, 13, 15, 17)
_STEADY_WITHIN = 0.15
_LEAST_STEADY_GAP_US = 500_000


def is_tcp(rows: Rows) -> Mask:
    return rows.is_one_of("proto", ["tcp"])


def is_udp(rows: Rows) -> Mask:
    return rows.is_one_of("proto", ["udp"])


def _is_icmp(rows: Rows) -> Mask:
    return rows.is_one_of("proto", ["icmp"])


def _has_ports(rows: Rows) -> Mask:
    return rows[is_tcp] | rows[is_udp]


def _is_own_doing(rows: Rows) -> Mask:
    """Not a reply whose question the capture lacks, such as a victim's to a forged one."""
    alone, source = rows["resp_pkts"] == 0, rows["id.orig_p"]
    from_service = rows[_has_ports] & (source < _LOW_PORTS) & (rows["id.resp_p"] >= _LOW_PORTS) & (source > 0)
    bare = rows[is_tcp] & (rows["orig_bytes"] == 0) & rows.is_one_of("conn_state", ["OTH", "RSTO"])  # ACKs or resets
    icmp_answer = rows[_is_icmp].copy()
    icmp_answer[icmp_answer] = ~np.isin(source[icmp_answer], _ICMP_QUESTIONS)
    return (rows["orig_pkts"] > 0) & ~icmp_answer & ~(alone & (from_service | bare))


def service(rows: Rows) -> Array:
    """Its place in SERVICES."""
    return np.where(rows[_has_ports], _SERVICE_OF_PORT.take(rows["id.resp_p"], mode="clip"), len(SERVICES) - 1)


def _serves(rows: Rows, name: str) -> Mask:
    return rows[service] == SERVICES.index(name)


def _port(rows: Rows) -> Array:
    return np.where(rows[_has_ports], rows["id.resp_p"] * 2 + rows[is_tcp], -1)


def _channel(rows: Rows) -> Indices:
    return paired(rows["id.resp_h"], rows[_port])


def _to_one(rows: Rows) -> Mask:
    return ~rows.matches("id.resp_h", GROUP_ADDRESS)


def _failed(rows: Rows) -> Mask:
    """Refused or never answered. A TCP flow that carried data was answered, whether or not the capture shows it."""
    silent = (rows["resp_pkts"] == 0) & ~(rows[is_tcp] & (rows["orig_bytes"] > 0))
    refused = (rows["resp_pkts"] == 1) & rows.is_one_of("conn_state", ["RSTR"]) | rows.is_one_of("conn_state", ["REJ"])
    return (silent | refused) & rows[_to_one]


def _failed_tcp(rows: Rows) -> Mask:
    return rows[_failed] & rows[is_tcp]


def _failed_local(rows: Rows) -> Mask:
    return rows[_failed] & rows["local_resp"]


def _failed_service(rows: Rows) -> Mask:
    return rows[_failed] & ~_serves(rows, "other high port") & ~_serves(rows, "web")


def _talked(rows: Rows) -> Mask:
    return rows[is_tcp] & (rows["resp_pkts"] > 0) & (rows["orig_bytes"] + rows["resp_bytes"] > 0)


def _said_nothing(rows: Rows) -> Mask:
    return rows[is_tcp] & ~rows[_failed] & (rows["orig_bytes"] == 0)


def _login(rows: Rows) -> Mask:
    return rows[is_tcp] & _serves(rows, "login")


def _management(rows: Rows) -> Mask:
    return rows[_talked] & _serves(rows, "management")


def _talked_on_odd_port(rows: Rows) -> Mask:
    return rows[_talked] & _serves(rows, "other high port")


def _echo(rows: Rows) -> Mask:
    return rows[_is_icmp] & ((rows["id.orig_p"] == _ECHO_REQUESTS[0]) | (rows["id.orig_p"] == _ECHO_REQUESTS[1]))


def _within_period(rows: Rows) -> Array:
    """The share of a connection that fits in a window, so that a long one weighs no more in a long capture."""
    return 1 / np.maximum(1, rows["duration"] / PERIOD.total_seconds())


def _sent(rows: Rows) -> Array:
    """Sequence numbers can claim more than was ever on the wire."""
    return np.minimum(rows["orig_bytes"], rows["orig_ip_bytes"]) * rows[_within_period]


def _surplus(rows: Rows) -> Array:
    return (rows[_sent] - rows["resp_bytes"] * rows[_within_period]).clip(0)


def _packets(rows: Rows) -> Array:
    return rows["orig_pkts"] * rows[_within_period]


def _packet_size(rows: Rows) -> Array:
    return rows["orig_ip_bytes"] / rows["orig_pkts"]


def _size_class(rows: Rows) -> Array:
    return np.frexp(rows["orig_bytes"].astype(np.float32))[1]


def _exchange(rows: Rows) -> Indices:
    return paired(paired(rows[_channel], rows["orig_bytes"] >> 4), rows["resp_bytes"] >> 4)


def _is_steady(rows: Rows) -> Mask:
    """It came as long after the last one to the same service as that did after the one before."""
    tcp = np.flatnonzero(rows[is_tcp] & ~_serves(rows, "plant"))  # a plant polls
    channels, _ = number_pairs(rows["id.orig_h"][tcp], rows[_channel][tcp])
    order = order_by_group(channels, rows["ts"][tcp])
    tcp, channels = tcp[order], channels[order]
    gaps = np.diff(rows["ts"][tcp])
    alike = (np.abs(np.diff(gaps)) <= _STEADY_WITHIN * gaps[1:]) & (gaps[1:] >= _LEAST_STEADY_GAP_US)
    steady = np.zeros(len(rows.window), np.bool_)
    steady[tcp[2:][alike & (channels[2:] == channels[:-2])]] = True
    return steady


def _outward(rows: Rows) -> Mask:
    return ~rows["local_resp"] & rows[_to_one]


def _of_other_protocol(rows: Rows) -> Mask:
    return ~rows[_has_ports] & ~rows[_is_icmp] & rows[_to_one]


_PEER = "id.resp_h"


CONNECTIONS = Source(
    "conn",
    (
        Feature("connections", "{} connections begun", floor=10),
        Feature("peers", "{} hosts contacted", key=_PEER, floor=5),
        Feature("local_peers", "{} local hosts contacted", "local_resp", _PEER, floor=2),
        Feature("ports", "{} ports of one host tried", _has_ports, _channel, per=_PEER, floor=2),
        Feature("failed_ports", "{} ports of one host tried in vain", _failed, _channel, per=_PEER),
        Feature("failed_peers", "{} hosts tried in vain on one port", _failed, _channel, per=_port),
        Feature("failed_local_peers", "{} local hosts tried in vain", _failed_local, _PEER),
        Feature("failed_services", "{} well-known services tried in vain", _failed_service, _channel),
        Feature("failed_tcp", "{} TCP connections to one host refused or unanswered", _failed_tcp, per=_PEER, floor=3),
        Feature("unanswered_packets", "{} unanswered packets to one host", _failed, None, _packets, _PEER, floor=100),
        Feature(
            "empty_connections", "{} connections to one host with nothing sent", _said_nothing, per=_PEER, floor=10
        ),
        Feature("repeats", "{} connections to one service", _talked, per=_channel, floor=20),
        Feature("like_repeats", "{} connections of the same size to one service", _talked, per=_exchange, floor=10),
        Feature("steady_repeats", "{} evenly spaced connections to one service", _is_steady, per=_channel, floor=10),
        Feature("logins", "{} connections to one login service", _login, per=_channel),
        Feature("managed_peers", "{} hosts reached over SMB, RPC or WinRM", _management, _PEER),
        Feature("odd_port_repeats", "{} connections to one uncommon port", _talked_on_odd_port, per=_channel, floor=2),
        Feature(
            "upload",
            "{} more bytes sent than received, to one outside host",
            _outward,
            None,
            _surplus,
            _PEER,
            floor=50_000_000,
        ),
        Feature("echo_bytes", "{} bytes of pings to one host", _echo, None, _sent, _PEER, floor=20_000),
        Feature("echo_size", "pings of {} bytes", _echo, value=_packet_size, how=How.HIGHEST, floor=100),
        Feature("other_protocols", "{} flows that are not TCP, UDP or ICMP", _of_other_protocol),
        Feature("port_entropy", "{} bits of entropy in its ports", key=_port, how=How.ENTROPY),
        Feature("peer_entropy", "{} bits of entropy in whom it contacts", key=_PEER, how=How.ENTROPY),
        Feature("size_entropy", "{} bits of entropy in its flows' sizes", key=_size_class, how=How.ENTROPY),
        Feature("service_divergence", "a mix of services {} bits from the others'", key=service, how=How.DIVERGENCE),
        Feature("size_divergence", "flow sizes {} bits from the others'", key=_size_class, how=How.DIVERGENCE),
    ),
    counts=_is_own_doing,
    activity="orig_pkts",
    needs=("id.orig_p", "id.resp_p", "proto", "conn_state", "orig_pkts", "resp_pkts", "orig_bytes"),
)


def _is_arp_request(rows: Rows) -> Mask:
    return rows.is_one_of("operation", ["request"]) & ~rows.is_one_of("sender_ip", ["0.0.0.0"])


ADDRESS_SEARCHES = Source(
    "arp",
    (Feature("arp_targets", "{} addresses sought by ARP", key="target_ip", floor=3),),
    node="sender_ip",
    peer="target_ip",
    counts=_is_arp_request,
    needs=("operation",),
)
