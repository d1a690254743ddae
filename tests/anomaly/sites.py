"""Small networks for the model's tests."""

from functools import cache

from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.families import HOST
from forensic.behaviour.windows.gathering import windows_of
from forensic.inputs import read_case
from forensic.scanning.detectors import Detectors
from forensic.scanning.options import Engine, Entry, ScanOptions
from samples.traffic import Capture, Host, dns, http

GATEWAY, SERVER, ODD = Host("10.0.0.1"), Host("10.0.0.2"), Host("10.0.0.66")


def office(seed=0, hosts=6, **options):
    """Each host looks up a few sites and reads a page of each."""
    capture = Capture(seed, **options)
    for number in range(hosts):
        host = Host(f"10.0.0.{10 + number}")
        for site in range(2 + number % 3):
            remote, name = GATEWAY.remote(f"198.51.100.{site + 1}"), f"www.site{site}.example"
            dns.lookup(capture.wait(capture.rng.uniform(0, 3)), host, GATEWAY, name, remote.ip)
            with capture.connect(host, remote, 80) as connection:
                connection.exchange(http.request("/", host=name), http.response(body=b"hello"))
    return capture


def probe(capture, ports, prober=ODD, target=SERVER):
    for port in range(1, ports + 1):
        capture.wait(0.01).refused(prober, target, port)
    return capture


def case_of(capture, folder):
    return read_case([capture.write(folder / "site.pcap")])


def host_windows(facts):
    return [windows for windows in windows_of(facts) if windows.family is HOST]


def features_of(case):
    """Of each host's first window, by address and name."""
    (windows,) = host_windows(Facts(case))
    return {
        address: dict(zip(windows.family.names, windows.values[windows.of(address)[0]].tolist(), strict=True))
        for address in windows.addresses
    }


@cache
def detectors(engine="hybrid", allow=(), **options):
    return Detectors(ScanOptions(engine=Engine(engine), allow=tuple(Entry(each, "test") for each in allow), **options))


def model_findings(report):
    return [
        each.finding
        for node in report.nodes
        for each in node.evidence
        if each.role == "actor" and each.finding.engine == "anomaly"
    ]


def flagged(report):
    return [node.id for node in report.flagged]
