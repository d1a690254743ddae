from base64 import b32encode, b64encode
from string import ascii_lowercase

import pytest

from samples.traffic import dns
from tests.rules.applications.cast import BOTH_VERSIONS, DESK, GATEWAY, OUTSIDE, SERVER, fetch, sleeps

KEY = 25


def labels(text):
    return ".".join(text[at : at + 60] for at in range(0, len(text), 60))


def letters(capture, count):
    return "".join(capture.rng.choices(ascii_lowercase, k=count))


@pytest.mark.parametrize("qtype", [dns.A, dns.AAAA, dns.TXT, dns.NULL, dns.MX, dns.CNAME, dns.SRV, KEY])
@pytest.mark.parametrize(("count", "size"), [(5, 100), (45, 16)])
def test_dns_tunnel_in_any_record_type(capture, verdict, qtype, count, size):
    for _ in sleeps(capture, count, 600):
        data = b32encode(capture.rng.randbytes(size)).decode().strip("=")
        dns.lookup(capture, DESK, GATEWAY, f"{labels(data)}.t.example.com", qtype=qtype)
    verdict(capture).blames(DESK.ip, "dns-tunnel")


@pytest.mark.parametrize("encode", [bytes.hex, lambda text: b64encode(text).decode().strip("=")])
def test_a_text_file_sent_through_a_resolver_blames_the_client_alone(capture, verdict, encode):
    for line in range(20):
        name = encode(f"{line},Kim Example,4111 {line:04}".encode()) + ".example.net"
        dns.lookup(capture, DESK, SERVER, name, rcode=dns.NXDOMAIN)
        dns.lookup(capture, SERVER, OUTSIDE, name, rcode=dns.NXDOMAIN)
    verdict(capture).blames(DESK.ip, "dns-tunnel")


def test_ordinary_odd_names_are_quiet(capture, verdict):
    for turn in sleeps(capture, 60, 2):
        dns.lookup(capture, DESK, GATEWAY, f"{capture.rng.randbytes(20).hex()}.edge.example.com", OUTSIDE.ip)
        dns.lookup(capture, DESK, GATEWAY, f"{turn}.2.0.192.list.example.org", qtype=dns.TXT, rcode=dns.NXDOMAIN)
        dns.lookup(capture, DESK, GATEWAY, ".".join(capture.rng.randbytes(16).hex()) + ".ip6.arpa", qtype=dns.PTR)
        dns.lookup(capture, DESK, GATEWAY, f"_ldap._tcp.{letters(capture, 30)}.corp.example", qtype=dns.SRV)
        dns.lookup(
            capture, DESK, GATEWAY, f"s{turn}._domainkey.example.org", dns.txt(b64encode(capture.rng.randbytes(160)))
        )
    fetch(capture, DESK, OUTSIDE)
    verdict(capture).is_quiet()


@pytest.mark.parametrize("suffix", ["", ".lan", ".corp.example.com", ".fritz.box"])
def test_a_browsers_random_probes_are_quiet(capture, verdict, suffix):
    for _ in sleeps(capture, 200, 60):
        dns.lookup(capture, DESK, GATEWAY, letters(capture, capture.rng.randint(7, 15)) + suffix, rcode=dns.NXDOMAIN)
    verdict(capture).is_quiet()


def test_a_command_in_a_txt_record(capture, verdict):
    dns.lookup(
        capture, DESK, GATEWAY, "news.example.com", dns.txt(b"IEX (New-Object Net.WebClient).DownloadString($u)")
    )
    verdict(capture).blames(DESK.ip, "dns-c2")


def test_a_payload_in_numbered_txt_records(capture, verdict):
    for part in range(10):
        dns.lookup(capture, DESK, GATEWAY, f"{part}.example.com", dns.txt(b64encode(capture.rng.randbytes(300))))
    verdict(capture).blames(DESK.ip, "dns-c2")


@pytest.mark.parametrize("rcode", [dns.NXDOMAIN, dns.SERVFAIL])
def test_random_domains(capture, verdict, rcode):
    for turn in sleeps(capture, 14, 60):
        dns.lookup(capture, DESK, GATEWAY, letters(capture, 12) + (".com", ".ru", ".co.uk")[turn % 3], rcode=rcode)
    verdict(capture).blames(DESK.ip, "dga")


def test_domains_made_of_words(capture, verdict):
    words = ["table", "garden", "window", "mother", "letter"]
    for name in (one + other for one in words for other in words):
        dns.lookup(capture, DESK, GATEWAY, f"{name}.net", rcode=dns.NXDOMAIN)
    verdict(capture).blames(DESK.ip, "dga")


@pytest.mark.parametrize(("client", "server"), BOTH_VERSIONS)
def test_an_encrypted_stream_in_pings(capture, verdict, client, server):
    for turn in sleeps(capture, 8, 20):
        capture.ping(client, server, capture.rng.randbytes(60 + 16 * turn), sequence=turn)
    verdict(capture).blames(client.ip, "icmp-tunnel")


def test_commands_in_echo_replies(capture, verdict):
    for turn, command in enumerate([b"", b"whoami\n", b"", b"dir\n"]):
        capture.ping(DESK, OUTSIDE, b"", reply=command, sequence=turn)
    verdict(capture).blames(DESK.ip, "icmp-tunnel")


def test_a_search_for_the_mtu_with_shortened_replies_is_quiet(capture, verdict):
    for turn in sleeps(capture, 40, 1):
        pattern = (b"abcdefghijklmnopqrstuvw" * 70)[: 1400 + turn]
        capture.ping(DESK, OUTSIDE, pattern, reply=pattern[:68], sequence=turn)
    verdict(capture).is_quiet()
