import struct

import pytest

from samples.office import ordinary_day
from samples.traffic import Host, http, rdp
from tests.rules.network.cast import ATTACKER, BOTH_VERSIONS, DESK, GATEWAY, SERVER, browse, only_from, stranger

COMMON_PORTS = (21, 22, 23, 25, 80, 110, 139, 443, 445, 3389)


@pytest.mark.parametrize(("scanner", "victim"), BOTH_VERSIONS)
@pytest.mark.parametrize("flags", ["S", "A", "F", "", "FPU", "FA"])
def test_ten_ports_with_any_flags(capture, verdict, scanner, victim, flags):
    for port in COMMON_PORTS:
        capture.segment(scanner, victim, port, flags, source_port=40000)
        capture.segment(victim, scanner, 40000, "R" if "A" in flags else "RA", source_port=port)
    verdict(capture).blames(scanner.ip, "port-scan")
    verdict(capture, as_conn_log=True).blames(scanner.ip, "port-scan")
    verdict(only_from(capture, scanner)).blames(scanner.ip, "port-scan")


def test_a_victims_resets_alone_blame_nobody(capture, verdict):
    for port in range(1, 1200):
        capture.refused(ATTACKER, SERVER, port, source_port=40000)
    verdict(only_from(capture, SERVER)).is_quiet()


def test_slow_scan_amid_an_ordinary_day(verdict):
    capture = ordinary_day().capture
    for n, port in enumerate((*COMMON_PORTS, 53, 111, 1723, 3306, 5900)):
        capture.at(300 * n).unanswered(ATTACKER, SERVER, port)
    verdict(capture).blames(ATTACKER.ip, "port-scan")


@pytest.mark.parametrize(("scanner", "victim"), BOTH_VERSIONS)
@pytest.mark.parametrize("ports", [range(60, 75), range(20000, 20400)])
def test_udp_scan(capture, verdict, scanner, victim, ports):
    for port in ports:
        capture.port_unreachable(victim, scanner, capture.udp(scanner, victim, port, source_port=40000))
    verdict(capture).blames(scanner.ip, "port-scan")


def test_open_ports_count_too(capture, verdict):
    for port in (21, 22, 23, 25, 53, 80, 111, 445, 512, 1099, 3306):
        capture.half_open(ATTACKER, SERVER, port)
    verdict(capture).blames(ATTACKER.ip, "port-scan")


def test_protocol_scan(capture, verdict):
    for protocol in range(100, 112):
        capture.ip(ATTACKER, SERVER, protocol)
    verdict(capture).blames(ATTACKER.ip, "port-scan")


def test_operating_system_probes(capture, verdict):
    for flags in ("SEC", "", "FSPU", "A", "FPU"):
        capture.segment(ATTACKER, SERVER, 80, flags)
    verdict(capture).blames(ATTACKER.ip, "service-fingerprint")


def test_version_probe(capture, verdict):
    capture.half_open(ATTACKER, SERVER, 8081)
    with capture.wait(6).connect(ATTACKER, SERVER, 8081) as connection:
        connection.exchange(b"GET / HTTP/1.0\r\n\r\n", http.response())
    verdict(capture).blames(ATTACKER.ip, "service-fingerprint")


def test_rdp_probing(capture, verdict):
    for n in range(45):
        with capture.wait(1).connect(ATTACKER, Host(f"192.168.1.{n % 9 + 100}"), 3390) as connection:
            connection.exchange(rdp.request(), rdp.confirm())
    verdict(capture).blames(ATTACKER.ip, "rdp-probe")


SWEEPS = {
    "ping": lambda capture, source, target: capture.ping(source, target, answered=False),
    "syn": lambda capture, source, target: capture.unanswered(source, target, 4444),
    "refused": lambda capture, source, target: capture.refused(source, target, 445),
    "ack": lambda capture, source, target: capture.segment(source, target, 80, "A"),
    "udp": lambda capture, source, target: capture.udp(source, target, 161, b"\x30public"),
}


@pytest.mark.parametrize("probe", SWEEPS)
@pytest.mark.parametrize("network", ["10.2.0.", "fd00:2::"])
def test_small_slow_sweep(capture, verdict, probe, network):
    scanner = Host(f"{network}99")
    for n in range(1, 15):
        SWEEPS[probe](capture.wait(120), scanner, Host(f"{network}{n}"))
    verdict(capture).blames(scanner.ip, "host-sweep")


@pytest.mark.parametrize(("port", "count"), [(445, 25), (23, 25), (80, 220), (31337, 220)])
def test_worm(capture, verdict, port, count):
    for _ in range(count):
        capture.wait(0.2).unanswered(DESK, stranger(capture), port)
    verdict(capture, as_conn_log=True).blames(DESK.ip, "host-sweep")


def search_link(capture, asker):
    for n in range(100, 130):
        capture.wait(1).arp(asker, Host(f"192.168.1.{n}"), answered=n % 10 == 0)


def test_arp_sweep(capture, verdict):
    search_link(capture, ATTACKER)
    verdict(capture).blames(ATTACKER.mac, "host-sweep")


def test_neighbour_sweep(capture, verdict):
    scanner = Host("fd00::99")
    for n in range(1, 30):
        capture.icmp(scanner, Host(f"ff02::1:ff00:{n}"), 135, body=bytes(4) + Host(f"fd00::{n}").packed_ip)
    verdict(capture).blames(scanner.mac, "host-sweep")


def test_a_gateways_arp_is_ordinary(capture, verdict):
    browse(capture, DESK)
    search_link(capture, GATEWAY)
    verdict(capture).is_quiet()


def test_file_sharing_is_ordinary(capture, verdict):
    for n in range(600):
        port = 6881 if n % 2 else capture.rng.randint(1025, 65000)
        capture.wait(0.1).unanswered(DESK, stranger(capture), port)
        capture.udp(DESK, stranger(capture), port, b"d1:ad2:id20:" + bytes(40), source_port=51413)
    verdict(capture).is_quiet()


def test_sending_to_many_groups_is_ordinary(capture, verdict):
    for n in range(1, 40):
        capture.udp(DESK, Host(f"239.255.0.{n}"), 5568, bytes(100))
        capture.ip(DESK, Host(f"239.255.0.{n}"), 2, bytes(8))
    for port in (53, 123, 137, 192, 1900, 5353):
        capture.udp(DESK, GATEWAY, port, bytes(40))
    verdict(capture).is_quiet()


def test_traceroute_and_hole_punching_are_ordinary(capture, verdict):
    peer = stranger(capture)
    for n in range(256):
        capture.wait(0.05).udp(DESK, peer, 33434 + n)
        capture.udp(DESK, peer, 50000 + n, struct.pack("!HHI12x", 1, 0, 0x2112A442), source_port=41641)
    verdict(capture).is_quiet()


def test_monitoring_a_dead_host_is_ordinary(capture, verdict):
    for _ in range(10):
        for port in (21, 22, 25, 80, 443, 3306, 5432):
            capture.wait(8).unanswered(DESK, SERVER, port)
        for n in range(40):
            capture.ping(DESK, Host(f"10.2.0.{n + 1}"), answered=n % 8 > 0)
    verdict(capture).is_quiet()


def test_passive_ftp_is_ordinary(capture, verdict):
    for n in range(80):
        with capture.wait(0.3).connect(DESK, SERVER, 50000 + n) as connection:
            connection.reply(b"a small file")
    verdict(capture).is_quiet()
    verdict(only_from(capture, DESK)).is_quiet()


def test_one_direction_of_browsing_is_ordinary(capture, verdict):
    for n in range(1, 250):
        with capture.connect(DESK, GATEWAY.remote(f"198.51.100.{n}"), 80) as connection:
            connection.exchange(http.request(), http.response(body=bytes(3000)))
    packets = capture.packets
    for side in (DESK, GATEWAY):
        capture.packets = packets
        verdict(only_from(capture, side)).is_quiet()
