from random import Random
from statistics import median, quantiles

import polars as pl
import pytest

from forensic.behaviour.applications.name_shapes import NO_DOMAIN, shapes_of
from forensic.behaviour.catalogue import SCHEMAS
from forensic.behaviour.facts import Facts
from forensic.inputs import read_case
from samples.traffic import Capture, Host, dns

DESK, GATEWAY = Host("10.0.0.20"), Host("10.0.0.1")
OUTSIDE = GATEWAY.remote("203.0.113.9")


@pytest.fixture
def rows(tmp_path):
    def derived(capture, table):
        facts = Facts(read_case([capture.write(tmp_path / "traffic.pcap")]))
        return facts.frame(table, SCHEMAS[table].by_name).to_dicts()

    return derived


@pytest.mark.parametrize(
    ("name", "domain", "length"),
    [
        ("example.com", "example.com", 0),
        ("a.bc.example.com", "example.com", 4),
        ("www.example.co.uk", "example.co.uk", 3),
        ("co.uk", "co.uk", 0),
        ("printer", NO_DOMAIN, 7),
        ("tool.3d8701f5", NO_DOMAIN, 13),
        ("", NO_DOMAIN, 0),
        ("é.é.org", "é.org", 1),
    ],
)
def test_registered_domains(name, domain, length):
    shapes = shapes_of(pl.Series([name])).to_dict(as_series=False)
    assert (shapes["domain"], shapes["length"]) == ([domain], [length])


def test_words_are_less_random_than_noise():
    words, noise = shapes_of(pl.Series(["weatherstation.com", "xkqzjvwpfhgd.com"]))["domain_randomness"]
    assert words < 0.1 < 0.8 < noise


@pytest.mark.parametrize("seed", range(4))
def test_a_rhythm_agrees_with_plain_statistics(rows, seed):
    capture, dice = Capture(), Random(seed)
    gaps = [dice.uniform(5, 40) for _ in range(dice.randint(6, 30))]
    for turn in range(len(gaps) + 1):
        with capture.at(sum(gaps[:turn])).connect(DESK, OUTSIDE, 7000) as connection:
            connection.exchange(bytes(100), bytes(7))
    (beacon,) = rows(capture, "beacon")
    low, _, high = quantiles(gaps, method="inclusive")
    steady = sum(0.5 <= gap / median(gaps) <= 1.5 for gap in gaps) / len(gaps)
    measured = [beacon[name] for name in ("beats", "interval", "jitter", "steadiness", "size", "same_size")]
    assert measured == pytest.approx([len(gaps) + 1, median(gaps), (high - low) / median(gaps), steady, 100, 1], 1e-4)


def test_a_channel_sums_its_connections_and_ignores_udp_beside_it(rows):
    capture = Capture()
    dns.lookup(capture, DESK, GATEWAY, "feed.example.com", OUTSIDE.ip)
    capture.refused(DESK, OUTSIDE, 7001)
    capture.connect(DESK, OUTSIDE, 7001).reply(bytes(10)).send(bytes(30)).wait(2).reply(bytes(10)).close()
    for _ in range(9):
        capture.wait(1).udp(DESK, OUTSIDE, 7001, bytes(50), source_port=7002)
    (channel,) = rows(capture, "channel")
    expected = {"connections": 2, "failures": 1, "orig_bytes": 30, "resp_bytes": 20, "server_first": True}
    expected |= {"server_turn_share": 1, "server_name": "feed.example.com", "outbound": True, "requests": None}
    assert {name: channel[name] for name in expected} == expected
    assert not rows(capture, "beacon")


def test_a_domain_counts_each_name_once(rows):
    capture = Capture()
    for name, qtype in [("aa", dns.A), ("aa", dns.TXT), ("bbbb", dns.A), ("_sip._tcp", dns.SRV)]:
        dns.lookup(capture, DESK, GATEWAY, f"{name}.example.com", qtype=qtype, rcode=dns.NXDOMAIN)
    (domain,) = rows(capture, "dns_domain")
    counts = [domain[name] for name in ("queries", "names", "data_names", "subdomain_bytes", "nonexistent", "relayed")]
    assert counts == [3, 2, 1, 6, True, False]


def test_only_left_out_names_give_no_rows(rows):
    capture = Capture()
    dns.lookup(capture, DESK, GATEWAY, "1.0.0.10.in-addr.arpa", qtype=dns.PTR)
    assert not rows(capture, "dns_domain")
