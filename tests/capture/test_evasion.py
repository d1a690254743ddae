"""Packets that the server ignores must not hide the requests that it serves."""

import pytest

from samples.traffic import Capture, http
from tests.capture.files import CLIENT, SERVER, read, rows

REQUEST, RESPONSE = http.request("/wanted?a=1"), http.response(404)


@pytest.fixture
def connection():
    return Capture().connect(CLIENT, SERVER, 80)


def forge(connection, flags, offset, payload=b""):
    client, server = connection.client, connection.server
    connection.capture.segment(
        CLIENT, SERVER, 80, flags, payload, source_port=client.port, seq=client.seq + offset, ack=server.seq
    )


def served(folder, connection):
    requests = rows(read(folder, connection.capture), "http", "uri", "host", "status_code")
    return [(uri, host) for uri, host, status in requests if status == 404] == [("/wanted?a=1", "www.example.com")]


@pytest.mark.parametrize("flags", ["S", "SA", "R", "RA", "FA", "A"])
@pytest.mark.parametrize("offset", [-(1 << 30), -5000, 10, 5000, 1 << 30])
@pytest.mark.parametrize("pause", [0, 6])
def test_a_forged_control_segment(tmp_path, connection, flags, offset, pause):
    connection.exchange(http.request("/first"), http.response())
    forge(connection, flags, offset)
    assert served(tmp_path, connection.wait(pause).exchange(REQUEST, RESPONSE))


def test_a_forged_syn_hides_no_upload(tmp_path, connection):
    forge(connection, "S", 1 << 30)
    connection.send(bytes(50_000))
    assert sum(rows(read(tmp_path, connection.capture), "conn", "orig_bytes")) == 50_000


def test_a_forged_syn_within_the_handshake(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80, handshake=False).syn()
    forge(connection, "S", 1 << 20)
    assert served(tmp_path, connection.syn_ack().ack().exchange(REQUEST, RESPONSE))


@pytest.mark.parametrize("offset", [-1, 0, 5000, 1 << 30])
def test_a_forged_reset_and_a_pause_within_a_request(tmp_path, connection, offset):
    connection.send(REQUEST[:8])
    forge(connection, "R", offset)
    assert served(tmp_path, connection.wait(100).exchange(REQUEST[8:], RESPONSE))


def test_forged_fins_and_a_pause_within_a_request(tmp_path, connection):
    client, server = connection.send(REQUEST[:8]).client, connection.server
    forge(connection, "FA", 0)
    connection.capture.segment(SERVER, CLIENT, client.port, "FA", source_port=80, seq=server.seq, ack=client.seq)
    assert served(tmp_path, connection.wait(100).exchange(REQUEST[8:], RESPONSE))


def test_a_slow_request_seen_in_one_direction_only(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80, handshake=False).syn()
    for offset, octet in enumerate(REQUEST):
        forge(connection.wait(1), "PA", offset, bytes([octet]))
    case = read(tmp_path, connection.capture)
    assert (rows(case, "conn", "orig_bytes"), rows(case, "http", "uri")) == ([len(REQUEST)], ["/wanted?a=1"])


def test_more_segments_beyond_the_window_than_can_be_held(tmp_path, connection):
    for number in range(1100):
        forge(connection, "A", (1 << 24) + number, b"x")
    assert served(tmp_path, connection.exchange(REQUEST, RESPONSE))


def test_a_packet_that_claims_more_than_it_holds(tmp_path, connection):
    forge(connection, "A", 0)
    time, frame = connection.capture.packets.pop()
    connection.capture.packets.append((time, frame[:16] + b"\xff\xff" + frame[18:]))
    assert served(tmp_path, connection.exchange(REQUEST, RESPONSE))


@pytest.mark.parametrize("size", [1, 7, 40])
def test_blank_lines_before_a_request(tmp_path, connection, size):
    assert served(tmp_path, connection.send(b"\r\n" * 500 + REQUEST, segment_size=size).reply(RESPONSE))


@pytest.mark.parametrize("size", [1, 3])
def test_small_segments_after_a_gap(tmp_path, connection, size):
    connection.exchange(http.request("/first"), http.response())
    connection.client.seq += 100
    assert served(tmp_path, connection.ack(by_server=True).send(REQUEST, segment_size=size).reply(RESPONSE))


@pytest.mark.parametrize("start", [b"GET " + b" " * 50, b"GET https://a.test", b"GET ftp://a.test", b"GET a", b"get "])
def test_an_odd_request_line_in_one_byte_segments(tmp_path, connection, start):
    connection.send(start + b"/folder" * 9 + REQUEST[4:], segment_size=1)
    assert rows(read(tmp_path, connection.capture), "http", "host") == ["www.example.com"]
