from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from samples.traffic import Capture, Host
from tests.capture.files import read

CLIENT, GATEWAY, FORGER = Host("10.0.0.5"), Host("10.0.0.1"), Host("10.0.0.66")


def machines(tmp_path, capture):
    return find_machines(Facts(read(tmp_path, capture)))


def test_a_hosts_addresses_are_joined(tmp_path):
    capture = Capture()
    capture.udp(CLIENT, GATEWAY, 9)
    for address in ("fe80::5", "2001:db8::5"):
        capture.udp(Host(address, CLIENT.mac), Host("2001:db8::1"), 9)
    assert machines(tmp_path, capture).of(CLIENT.mac) == (CLIENT.ip, "2001:db8::5", "fe80::5", CLIENT.mac)


def test_a_router_does_not_swallow_the_internet(tmp_path):
    capture = Capture()
    capture.arp(CLIENT, GATEWAY)
    capture.ping(CLIENT, GATEWAY)
    capture.ping(CLIENT, gateway_side := GATEWAY.remote("203.0.113.7"))
    capture.ping(CLIENT, GATEWAY.remote("203.0.113.8", 0))  # behind a NAT that resets the TTL
    found = machines(tmp_path, capture)
    assert (found.of(GATEWAY.mac), found.of(gateway_side.ip)) == ((GATEWAY.ip, GATEWAY.mac), (gateway_side.ip,))


def test_a_forger_is_not_joined_to_the_address_that_it_steals(tmp_path):
    capture = Capture()
    capture.ping(CLIENT, GATEWAY)
    capture.arp(FORGER, CLIENT)
    capture.arp_reply(Host(GATEWAY.ip, FORGER.mac), CLIENT)
    found = machines(tmp_path, capture)
    assert (found.of(FORGER.mac), found.of(GATEWAY.ip)) == ((FORGER.ip, FORGER.mac), (GATEWAY.ip, GATEWAY.mac))


def test_a_forger_that_relays_keeps_its_own_address(tmp_path):
    capture = Capture()
    capture.ping(CLIENT, GATEWAY)
    capture.arp(FORGER, CLIENT)
    capture.arp_reply(Host(GATEWAY.ip, FORGER.mac), CLIENT)
    capture.udp(FORGER.remote("203.0.113.7"), CLIENT, 9)
    assert machines(tmp_path, capture).of(FORGER.mac) == (FORGER.ip, FORGER.mac)


def test_claims_alone_join_nothing(tmp_path):
    capture = Capture()
    capture.arp_reply(Host(GATEWAY.ip, FORGER.mac), CLIENT)
    assert machines(tmp_path, capture).of(FORGER.mac) == (FORGER.mac,)


def test_spoofed_sources_are_not_one_machine(tmp_path):
    capture = Capture()
    for number in range(1, 30):
        capture.udp(Host(f"198.51.100.{number}", FORGER.mac), CLIENT, 9)
    assert machines(tmp_path, capture).of("198.51.100.1") == ("198.51.100.1",)


def test_one_address_on_two_vlans_joins_neither_mac(tmp_path):
    capture = Capture(vlan=1)
    capture.udp(CLIENT, GATEWAY, 9)
    capture.vlan = 2
    capture.udp(Host(CLIENT.ip, FORGER.mac), GATEWAY, 9)
    assert machines(tmp_path, capture).of(CLIENT.ip) == (CLIENT.ip,)


def test_a_crowd_behind_one_link_address_joins_nobody_and_hides_no_dispute(tmp_path):
    capture = Capture()
    capture.arp(FORGER, GATEWAY)
    capture.udp(CLIENT, GATEWAY, 9)
    capture.udp(Host("10.0.0.7"), GATEWAY, 9)
    for number in range(600):
        for address in (FORGER.ip, f"198.18.{number // 250}.{number % 250}", f"2001:db8::{number + 1:x}"):
            capture.udp(Host(address, FORGER.mac), Host("2001:db8:1::1") if ":" in address else GATEWAY, 9)
    capture.udp(Host("10.0.0.7", FORGER.mac), GATEWAY, 9)
    found = machines(tmp_path, capture)
    assert found.of(FORGER.mac) == (FORGER.ip, FORGER.mac)
    assert (found.of(CLIENT.ip), found.of("10.0.0.7")) == ((CLIENT.ip, CLIENT.mac), ("10.0.0.7",))
