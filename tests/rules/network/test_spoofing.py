import struct

import pytest

from samples.traffic import BROADCAST, Host, dhcp, dns, smb
from tests.rules.network.cast import ATTACKER, DESK, GATEWAY, SERVER, browse

FAKE_GATEWAY, FAKE_DESK = Host(GATEWAY.ip, ATTACKER.mac), Host(DESK.ip, ATTACKER.mac)
ALL_NODES = Host("ff02::1")


def test_poisoning_both_ways_and_the_repair_after_it(capture, verdict):
    capture.arp(DESK, GATEWAY)
    capture.wait(10).arp_reply(FAKE_GATEWAY, DESK)
    capture.arp_reply(FAKE_DESK, GATEWAY)
    for _ in range(7):
        capture.wait(1).arp_reply(GATEWAY, DESK)
        capture.arp_reply(DESK, GATEWAY)
    verdict(capture).blames(ATTACKER.mac, "arp-spoof")


@pytest.mark.parametrize("told", [DESK, BROADCAST])
def test_poisoning_one_way(capture, verdict, told):
    if told is BROADCAST:
        capture.arp(DESK, GATEWAY)
    for _ in range(7):
        capture.wait(2).arp_reply(FAKE_GATEWAY, told)
    verdict(capture).blames(ATTACKER.mac, "arp-spoof")


def test_one_forged_reply_over_a_known_owner(capture, verdict):
    capture.arp(DESK, GATEWAY)
    capture.arp(ATTACKER, DESK)
    capture.wait(20).arp_reply(FAKE_GATEWAY, DESK)
    verdict(capture).blames(ATTACKER.mac, "arp-spoof")


def test_neighbour_poisoning(capture, verdict):
    victim, forger = Host("fe80::31"), Host("fe80::1", ATTACKER.mac)
    for _ in range(7):
        capture.wait(5).icmp(forger, victim, 136, body=b"\xa0\0\0\0" + forger.packed_ip)
    verdict(capture).blames(ATTACKER.mac, "arp-spoof")


def test_proxy_arp_is_ordinary(capture, verdict):
    for _ in range(8):
        capture.wait(2).arp(DESK, Host(SERVER.ip, GATEWAY.mac))
        capture.arp(SERVER, Host(DESK.ip, GATEWAY.mac))
    verdict(capture).is_quiet()


def test_failover_and_a_new_lease_are_ordinary(capture, verdict):
    capture.arp(DESK, GATEWAY)
    capture.arp(SERVER, DESK)
    browse(capture, DESK)
    standby, successor = Host(GATEWAY.ip, SERVER.mac), Host(DESK.ip, "02:00:00:00:00:77")
    for n in range(10):
        capture.wait(5 if n % 5 == 0 else 0).arp(standby, standby, answered=False)
    browse(capture, DESK, standby)
    capture.wait(600).arp(successor, successor, answered=False)
    capture.arp(standby, successor)
    verdict(capture).is_quiet()


def test_one_address_in_two_vlans_is_ordinary(capture, verdict):
    for vlan, gateway in ((10, GATEWAY), (20, FAKE_GATEWAY)):
        capture.vlan = vlan
        capture.arp(DESK, gateway)
        for _ in range(8):
            capture.wait(2).arp_reply(gateway, BROADCAST)
    verdict(capture).is_quiet()


def llmnr(capture, name, responder):
    port, identifier = capture.ephemeral_port(DESK), capture.rng.getrandbits(16)
    capture.wait(3).udp(DESK, Host("224.0.0.252"), 5355, dns.query(name, identifier=identifier), source_port=port)
    answer = dns.response(name, dns.A, [dns.address(responder.ip, 30)], identifier=identifier)
    capture.udp(responder, DESK, port, answer, source_port=5355)


def netbios(capture, name, responder):
    spelled = "".join(chr(65 + (octet >> 4)) + chr(65 + (octet & 15)) for octet in name.ljust(16).encode())
    record = dns.encode_name(spelled) + struct.pack("!HHIHH", 32, 1, 165, 6, 0) + responder.packed_ip
    capture.wait(3).udp(DESK, Host("192.168.1.255", BROADCAST.mac), 137, dns.query(spelled, 32), source_port=137)
    capture.udp(responder, DESK, 137, struct.pack("!6H", 1, 0x8500, 0, 1, 0, 0) + record, source_port=137)


@pytest.mark.parametrize(
    ("ask", "names"), [(llmnr, ["filez", "printr"]), (llmnr, ["wpad"]), (netbios, ["WPAD"]), (netbios, list("ABCD"))]
)
def test_name_poisoning(capture, verdict, ask, names):
    for name in names:
        ask(capture, name, ATTACKER)
    verdict(capture).blames(ATTACKER.ip, "llmnr-poisoning")


@pytest.mark.parametrize("name", ["filez", "files"])
def test_a_login_to_a_host_that_has_another_name(capture, verdict, name):
    llmnr(capture, name, SERVER)
    with capture.connect(DESK, SERVER, smb.PORT) as connection:
        smb.Session(connection).login("alice")
    verdict(capture).is_quiet() if name == "files" else verdict(capture).blames(SERVER.ip, "llmnr-poisoning")


def test_answering_for_oneself_is_ordinary(capture, verdict):
    for name in ("files", "FILES", "files.corp"):
        llmnr(capture, name, SERVER)
    for name in ("FILES", "WORKGROUP"):
        netbios(capture, name, SERVER)
    verdict(capture).is_quiet()


def race(capture, *answers):
    capture.udp(DESK, GATEWAY, 53, dns.query("bank.example"), source_port=50000)
    for sender, address in answers:
        capture.udp(sender, DESK, 50000, dns.response("bank.example", dns.A, [dns.address(address)]), source_port=53)


@pytest.mark.parametrize("order", [1, -1])
def test_forged_dns_answer(capture, verdict, order):
    race(capture, *[(FAKE_GATEWAY, ATTACKER.ip), (GATEWAY, "203.0.113.5")][::order])
    verdict(capture).blames(ATTACKER.mac, "dns-spoof")


def test_a_load_balanced_name_is_ordinary(capture, verdict):
    race(capture, (GATEWAY, "203.0.113.5"), (GATEWAY, "203.0.113.6"))
    verdict(capture).is_quiet()


def offer_twice(capture, *messages):
    capture.udp(Host("0.0.0.0", DESK.mac), BROADCAST, 67, dhcp.message(dhcp.DISCOVER, DESK), source_port=68)
    for server, message in messages:
        capture.udp(server, BROADCAST, 68, message, source_port=67)


@pytest.mark.parametrize("order", [1, -1])
def test_rogue_dhcp(capture, verdict, order):
    if order < 0:  # the slower one is the rogue only if the other is known as the gateway
        browse(capture, SERVER)
    offer_twice(capture, *[(each, dhcp.message(dhcp.OFFER, DESK, each)) for each in (ATTACKER, GATEWAY)[::order]])
    verdict(capture).blames(ATTACKER.mac, "rogue-dhcp")


def test_redundant_dhcp_is_ordinary(capture, verdict):
    offer = dhcp.message(dhcp.OFFER, DESK, GATEWAY)
    second = offer.replace(b"\x36\x04" + GATEWAY.packed_ip, b"\x36\x04" + SERVER.packed_ip)
    offer_twice(capture, (GATEWAY, offer), (SERVER, second))
    verdict(capture).is_quiet()


def advertise(capture, ip, mac, lifetime=1800):
    capture.icmp(Host(ip, mac, ttl=255), ALL_NODES, 134, body=struct.pack("!BBH8x", 64, 0, lifetime))


def test_a_host_that_advertises(capture, verdict):
    browse(capture, ATTACKER)
    advertise(capture, "fe80::66", ATTACKER.mac)
    verdict(capture).blames(ATTACKER.mac, "rogue-router")


def test_an_insistent_second_router(capture, verdict):
    advertise(capture, "fe80::1", GATEWAY.mac)
    for _ in range(6):
        advertise(capture.wait(5), "fe80::66", ATTACKER.mac)
    verdict(capture).blames(ATTACKER.mac, "rogue-router")


def test_a_host_that_takes_over_dns_by_dhcpv6(capture, verdict):
    browse(capture, DESK)
    capture.arp(ATTACKER, GATEWAY)
    advertise(capture, "fe80::66", ATTACKER.mac, lifetime=0)
    capture.udp(Host("fe80::66", ATTACKER.mac), Host("fe80::31", DESK.mac), 546, b"\x02abc", source_port=547)
    verdict(capture).blames(ATTACKER.mac, "rogue-router")


def test_advertisement_flood(capture, verdict):
    for n in range(60):
        advertise(capture, f"fe80::{n + 1}", f"02:00:00:00:01:{n:02x}")
    verdict(capture).shows_victim(BROADCAST.mac, "router-advertisement-flood")


def test_two_routers_and_a_home_hub_are_ordinary(capture, verdict):
    browse(capture, DESK)
    for n in range(12):
        advertise(capture.wait(4), "fe80::1", GATEWAY.mac)
        advertise(capture, "fe80::31", DESK.mac, lifetime=0)
        if n % 6 == 0:
            advertise(capture, "fe80::2", SERVER.mac)
    verdict(capture).is_quiet()


@pytest.mark.parametrize(
    ("names", "resolver_is_heard", "flagged"),
    [
        (["bank.example"], True, True),
        (["a.example", "b.example", "c.example"], False, True),
        (["a.example"], False, False),
    ],
)
def test_forged_answer_that_replaces_the_true_one(capture, verdict, names, resolver_is_heard, flagged):
    capture.arp(DESK, ATTACKER)
    if resolver_is_heard:
        dns.lookup(capture, DESK, GATEWAY, "news.example", "198.51.100.80")
    for name in names:
        dns.lookup(capture, DESK, FAKE_GATEWAY, name, ATTACKER.ip)
    if flagged:
        verdict(capture).blames(ATTACKER.mac, "dns-spoof")
    else:
        verdict(capture).is_quiet()


def test_resolver_that_leads_blocked_names_to_itself_or_a_neighbour(capture, verdict):
    capture.arp(DESK, SERVER)
    capture.arp(DESK, GATEWAY)
    for number in range(8):
        dns.lookup(capture, DESK, SERVER, f"ads{number}.example", (SERVER, GATEWAY)[number % 2].ip)
    verdict(capture).is_quiet()


@pytest.mark.parametrize("true_server_is_heard", [True, False])
def test_rogue_dhcp_server_with_no_race(capture, verdict, true_server_is_heard):
    if true_server_is_heard:
        dhcp.lease(capture, SERVER, GATEWAY)
    else:
        capture.arp(SERVER, GATEWAY)
    browse(capture, SERVER)
    dhcp.lease(capture.wait(60), DESK, ATTACKER)
    browse(capture, DESK, ATTACKER)
    dhcp.lease(capture.wait(60), SERVER, GATEWAY)
    verdict(capture).blames(ATTACKER.mac, "rogue-dhcp")


@pytest.mark.parametrize("second", [Host("192.168.2.1"), Host(GATEWAY.ip, "02:00:00:00:00:02")])
def test_client_that_moves_to_another_network(capture, verdict, second):
    dhcp.lease(capture, DESK, GATEWAY)
    browse(capture, DESK)
    dhcp.lease(capture.wait(60), Host(f"{second.ip}7", DESK.mac), second)
    verdict(capture).is_quiet()
