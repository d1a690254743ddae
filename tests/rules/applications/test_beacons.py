from base64 import b64encode

import pytest

from samples.traffic import dns, http, tls
from tests.rules.applications.cast import (
    BOTH_VERSIONS,
    DESK,
    GATEWAY,
    INTRUDER,
    LANGUAGE,
    OLD_BROWSER,
    OUTSIDE,
    SERVER,
    fetch,
    sleeps,
)


def bare_handshake(connection):
    """As a script's TLS library makes it: no name and no application protocol."""
    hello = tls.client_hello(None, alpn=(), random=connection.capture.rng.randbytes(32))
    connection.exchange(hello, tls.server_hello() + tls.application_data(bytes(900)))


@pytest.mark.parametrize(("client", "server"), [*BOTH_VERSIONS, (DESK, INTRUDER)])
@pytest.mark.parametrize(("count", "interval", "jitter"), [(7, 60, 0), (12, 3600, 0.5), (30, 1, 0.2)])
def test_http_beacon_to_an_address(capture, verdict, client, server, count, interval, jitter):
    host = f"[{server.ip}]:81" if server.is_ipv6 else server.ip
    for _ in sleeps(capture, count, interval, jitter):
        fetch(capture, client, server, "/pixel", port=81, host=host, user_agent=OLD_BROWSER)
    verdict(capture).blames(client.ip, "c2-beacon")


def test_http_beacon_behind_a_name_and_a_false_referrer_in_a_connection_joined_midway(capture, verdict):
    connection = capture.connect(DESK, OUTSIDE, 80, handshake=False)
    for turn in sleeps(capture, 15, 20, 0.3):
        request = http.request(f"/lib.js?v={turn}", headers={"Referer": "http://www.example.com/"})
        connection.exchange(request, http.response(body=bytes(5000)))
    verdict(capture).blames(DESK.ip, "c2-beacon")


@pytest.mark.parametrize(("client", "server"), BOTH_VERSIONS)
def test_tls_beacon_that_reconnects(capture, verdict, client, server):
    for _ in sleeps(capture, 9, 300):
        with capture.connect(client, server, 443) as connection:
            bare_handshake(connection)
            tls.exchange(connection, 400, 120)
    verdict(capture).blames(client.ip, "c2-beacon")


@pytest.mark.parametrize(("size", "flagged"), [(300, True), (30, False)])
def test_requests_inside_one_tls_connection_are_not_keep_alives(capture, verdict, size, flagged):
    connection = capture.connect(DESK, INTRUDER, 4443)
    bare_handshake(connection)
    for _ in sleeps(capture, 25, 5, 0.2):
        tls.exchange(connection, size, 100)
    assert bool(verdict(capture).flagged) == flagged


@pytest.mark.parametrize(("jitter", "flagged"), [(0.3, True), (0, False)])
def test_a_named_server_needs_random_jitter(capture, verdict, jitter, flagged):
    for _ in sleeps(capture, 30, 60, jitter):
        with capture.connect(DESK, OUTSIDE, 443) as connection:
            tls.handshake(connection)
            tls.exchange(connection, 400, 120)
    assert bool(verdict(capture).flagged) == flagged
    assert bool(verdict(capture, as_conn_log=True).flagged) == flagged


def test_beacon_in_an_unknown_protocol(capture, verdict):
    for _ in sleeps(capture, 12, 120):
        with capture.connect(DESK, OUTSIDE, 7712) as connection:
            connection.exchange(capture.rng.randbytes(80), capture.rng.randbytes(16))
    verdict(capture).blames(DESK.ip, "c2-beacon")
    verdict(capture, as_conn_log=True).blames(DESK.ip, "c2-beacon")


def test_ordinary_polling_is_quiet(capture, verdict):
    broker = capture.connect(DESK, OUTSIDE, 8883)
    bare_handshake(broker)
    for _ in sleeps(capture, 40, 10):
        tls.exchange(broker, 200, 30)
        fetch(capture, DESK, SERVER, "/status", host=SERVER.ip, headers=LANGUAGE | {"Referer": "http://10.0.0.30/"})
        fetch(capture, DESK, GATEWAY, "/api/lights", host=GATEWAY.ip, user_agent="Dalvik/2.1.0")
        fetch(capture, SERVER, OUTSIDE, "/ip", host="whatismyip.example.com", user_agent="curl/8.5")
        with capture.connect(SERVER, DESK, 12489) as agent:
            agent.exchange(b"\x01\x02\x03\x04", b"\x00\x07")
    verdict(capture).is_quiet()


@pytest.mark.parametrize(("client", "server"), BOTH_VERSIONS)
def test_a_dead_controller(capture, verdict, client, server):
    for _ in sleeps(capture, 30, 20):
        capture.unanswered(client, server, 666 + 1024)
    verdict(capture, as_conn_log=True).blames(client.ip, "botnet")


def test_dead_peers_and_a_dead_web_server_are_quiet(capture, verdict):
    for _ in sleeps(capture, 30, 60):
        capture.unanswered(SERVER, OUTSIDE, 443)
        for peer in range(12):
            capture.refused(DESK, GATEWAY.remote(f"198.51.100.{peer}"), 40000 + peer)
    verdict(capture).is_quiet()


def test_a_bare_heartbeat(capture, verdict):
    connection = capture.connect(DESK, OUTSIDE, 23)
    for _ in sleeps(capture, 60, 60):
        connection.send(b"\0\0").reply(b"\0\0")
    verdict(capture, as_conn_log=True).blames(DESK.ip, "botnet")


def test_an_unknown_protocol_at_a_dynamic_name(capture, verdict):
    dns.lookup(capture, DESK, GATEWAY, "office7.duckdns.org", OUTSIDE.ip)
    capture.connect(DESK, OUTSIDE, 2405).exchange(capture.rng.randbytes(300), capture.rng.randbytes(40))
    verdict(capture).blames(DESK.ip, "rat")


@pytest.mark.parametrize(("encode", "flagged"), [(b64encode, True), (bytes, False)])
def test_agent_on_the_lan_that_posts_encoded_reports(capture, verdict, encode, flagged):
    for _ in sleeps(capture, 8, 60, 0.5):
        body = encode(capture.rng.randbytes(300))
        fetch(capture, DESK, INTRUDER, "/in", method="POST", host=INTRUDER.ip, user_agent="Agent/1.1", body=body)
    if flagged:
        verdict(capture).blames(DESK.ip, "c2-beacon")
    else:
        verdict(capture).is_quiet()
