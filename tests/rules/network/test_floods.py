import pytest

from samples.traffic import BROADCAST, Host, dhcp, dns, http
from tests.rules.network.cast import ATTACKER, BOTH_VERSIONS, DESK, GATEWAY, SERVER, browse, only_from, stranger


def syn(capture, source, victim):
    capture.connect(source, victim, 80, handshake=False).syn().syn_ack()


def udp(capture, source, victim):
    capture.port_unreachable(victim, source, capture.udp(source, victim, 9999, bytes(200)))


FLOODS = {
    "syn-flood": (syn, 250),
    "udp-flood": (udp, 600),
    "icmp-flood": (lambda capture, source, victim: capture.ping(source, victim, capture.rng.randbytes(8)), 500),
    "tcp-flood": (lambda capture, source, victim: capture.segment(source, victim, 80, "A"), 1100),
}


@pytest.mark.parametrize(("source", "victim"), BOTH_VERSIONS)
@pytest.mark.parametrize("behaviour", FLOODS)
def test_one_source_is_the_actor(capture, verdict, source, victim, behaviour):
    send, count = FLOODS[behaviour]
    for _ in range(count):
        send(capture, source, victim)
    verdict(capture).blames(source.ip, behaviour)
    verdict(capture, as_conn_log=True).blames(source.ip, behaviour)


@pytest.mark.parametrize("behaviour", FLOODS)
def test_spoofed_sources_make_one_finding_on_the_victim(capture, verdict, behaviour):
    send, count = FLOODS[behaviour]
    for n in range(count):
        send(capture.at(n / 500), stranger(capture), SERVER)
    verdict(capture).shows_victim(SERVER.ip, behaviour)
    assert all(each.role == "target" for node in verdict(only_from(capture, SERVER)).flagged for each in node.evidence)


def test_a_victim_named_as_the_source_is_not_blamed(capture, verdict):
    for _ in range(1100):
        capture.segment(Host(SERVER.ip, ATTACKER.mac), SERVER, 80, "S")
    verdict(capture).shows_victim(SERVER.ip, "syn-flood")


@pytest.mark.parametrize(
    ("port", "size", "count"), [(53, 1400, 150), (11211, 1400, 150), (123, 440, 1100), (1900, 320, 1100)]
)
def test_reflectors_are_not_blamed(capture, verdict, port, size, count):
    reflectors = [stranger(capture) for _ in range(2)]
    for n in range(count):
        capture.udp(reflectors[n % 2], SERVER, 40000, bytes(size), source_port=port)
    verdict(capture).shows_victim(SERVER.ip, "reflection-flood")


def test_reflection_with_its_forged_requests(capture, verdict):
    for _ in range(150):
        capture.udp(Host(DESK.ip, ATTACKER.mac), SERVER, 53, dns.query("example.com", dns.ANY), source_port=40000)
        answer = dns.response("example.com", dns.ANY, [dns.txt(bytes(1300))])
        capture.udp(SERVER, DESK, 40000, answer, source_port=53)
    verdict(capture).shows_victim(DESK.ip, "reflection-flood")


@pytest.mark.parametrize("kind", ["udp", "gre"])
def test_a_moment_of_a_botnets_flood(capture, verdict, kind):
    bots = [stranger(capture) for _ in range(30)]
    for n in range(1500):
        bot = bots[n % 30 if n % 4 else 0]
        capture.udp(bot, SERVER, 7777, source_port=37810) if kind == "udp" else capture.ip(bot, SERVER, 47, bytes(40))
    verdict(capture).shows_victim(SERVER.ip, "udp-flood")


def test_smurf(capture, verdict):
    for n in range(1200):
        capture.icmp(Host(f"192.168.1.{100 + n % 6}"), DESK, 0, body=bytes(60))
    verdict(capture).shows_victim(DESK.ip, "reflection-flood")


def test_slow_http(capture, verdict):
    connections = [capture.connect(ATTACKER, SERVER, 80).send(b"GET /?1 HTTP/1.1\r\nHost: a\r\n") for _ in range(60)]
    verdict(capture).blames(ATTACKER.ip, "slow-http")
    for _ in range(3):
        capture.wait(15)
        for connection in connections:
            connection.send(b"X-a: 1\r\n")
    for connection in connections:
        connection.reply(http.response(408)).close(by_server=True)
    verdict(capture).blames(ATTACKER.ip, "slow-http")


def test_request_flood(capture, verdict):
    with capture.connect(ATTACKER, SERVER, 80) as connection:
        for n in range(650):
            connection.exchange(http.request(f"/?{n}"), http.response())
    verdict(capture).blames(ATTACKER.ip, "http-flood")


def test_a_busy_server_is_ordinary(capture, verdict):
    for n in range(400):
        client = stranger(capture.at(n / 100))
        with capture.connect(client, SERVER, 80) as connection:
            connection.exchange(http.request(), http.response())
        dns.lookup(capture, client, SERVER, "www.example.com", SERVER.ip)
        capture.udp(client, SERVER, 514, b"<13>a line of a log")
    verdict(capture).is_quiet()


@pytest.mark.parametrize(("receiver", "port"), [(SERVER, 5004), (SERVER, 443), (Host("239.1.1.1"), 1000)])
def test_a_one_way_stream_is_ordinary(capture, verdict, receiver, port):
    for _ in range(2500):
        capture.wait(0.001).udp(DESK, receiver, port, bytes(100), source_port=50000)
    verdict(capture).is_quiet()


def made_up(capture, ip="0.0.0.0"):
    return Host(ip, (b"\x02" + capture.rng.randbytes(5)).hex(":"))


def test_mac_flood(capture, verdict):
    for _ in range(300):
        capture.segment(made_up(capture, stranger(capture).ip), made_up(capture, stranger(capture).ip), 1000, "S")
    verdict(capture).shows_victim(BROADCAST.mac, "mac-flood")


def discover(capture, client, sender):
    message = dhcp.message(dhcp.DISCOVER, client, identifier=capture.rng.getrandbits(32))
    capture.wait(0.5).udp(Host("0.0.0.0", sender.mac), BROADCAST, 67, message, source_port=68)


def test_dhcp_starvation_from_one_station(capture, verdict):
    for _ in range(25):
        discover(capture, made_up(capture), ATTACKER)
    verdict(capture).blames(ATTACKER.mac, "dhcp-starvation")


def test_dhcp_starvation_with_forged_frames(capture, verdict):
    for n in range(40):
        dhcp.lease(capture, made_up(capture, f"192.168.1.{100 + n}"), GATEWAY)
    verdict(capture).shows_victim(GATEWAY.ip, "dhcp-starvation")


def test_an_office_starting_up_is_ordinary(capture, verdict):
    for n in range(60):
        host = Host(f"192.168.1.{100 + n}")
        dhcp.lease(capture, host, GATEWAY)
        capture.arp(host, GATEWAY)
        browse(capture, host)
        discover(capture, made_up(capture), GATEWAY)  # relayed from another floor
    verdict(capture).is_quiet()
