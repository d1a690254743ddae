import random

import pytest

from samples.traffic import Capture
from tests.capture.files import CLIENT, CLIENT6, SERVER, SERVER6, read, rows

HOSTS = [(CLIENT, SERVER), (CLIENT6, SERVER6)]


@pytest.mark.parametrize("hosts", HOSTS)
def test_an_echo_pairs_with_its_reply(tmp_path, hosts):
    capture = Capture()
    capture.ping(*hosts, sequence=1)
    capture.ping(*hosts, sequence=2, answered=False)
    capture.ping(*hosts, sequence=3, reply=b"root")
    assert rows(read(tmp_path, capture), "icmp", "type_name", "replied", "reply_differs") == [
        ("echo-request", True, False),
        ("echo-request", False, None),
        ("echo-request", True, True),
    ]


@pytest.mark.parametrize(
    ("payload", "kind"),
    [
        (b"", "empty"),
        (b"abcdefghijklmnopqrstuvwabcdefghi", "filler"),
        (random.Random(0).randbytes(16) + bytes(range(16, 56)), "filler"),
        (bytes(1400), "filler"),
        (b"uid=0(root) gid=0(root)\n", "text"),
        (b"\x45\0\0\x28" + random.Random(0).randbytes(36), "packet"),
        (random.Random(0).randbytes(200), "binary"),
    ],
)
def test_echo_data_is_classed(tmp_path, payload, kind):
    (capture := Capture()).ping(CLIENT, SERVER, payload)
    assert rows(read(tmp_path, capture), "icmp", "payload_kind") == [kind]


@pytest.mark.parametrize(("client", "server"), HOSTS)
def test_an_error_names_the_packet_that_caused_it(tmp_path, client, server):
    capture = Capture()
    capture.port_unreachable(server, client, capture.udp(client, server, 161))
    assert rows(read(tmp_path, capture), "icmp", "sender", "quoted_dst", "quoted_port") == [(server.ip, server.ip, 161)]


def test_arp(tmp_path):
    (capture := Capture(vlan=7)).arp(CLIENT, SERVER)
    assert rows(read(tmp_path, capture), "arp", "operation", "sender_ip", "sender_mac", "target_ip", "vlan") == [
        ("request", CLIENT.ip, CLIENT.mac, SERVER.ip, 7),
        ("reply", SERVER.ip, SERVER.mac, CLIENT.ip, 7),
    ]
