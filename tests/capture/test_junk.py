"""Junk costs itself alone, is counted, and hides nothing after it."""

import struct
from random import Random

import pytest

from samples.traffic import Capture, Host, dns, http, tls
from tests.capture.disguises import ORDERS, Piece, cut, emit, fragment_of, segment_of, send_segments, transport_of
from tests.capture.files import CLIENT, SERVER, START, read, rows, timed
from tests.protocols.scripts import BY_TABLE, lines, play, record

WANTED = http.request("/wanted?a=1")
NOISE = Random(1).randbytes(3000)


def post(field, body=b""):
    return b"POST /p HTTP/1.1\r\nHost: h\r\n" + field + b"\r\n\r\n" + body


def chunked(body):
    return post(b"Transfer-Encoding: chunked", body)


JUNK = {
    "a word": b"nonsense\r\n",
    "noise": NOISE,
    "noise without a line end": NOISE.replace(b"\n", b""),
    "zeros": bytes(100),
    "negative length": post(b"Content-Length: -5", b"a=1&b"),
    "length in words": post(b"Content-Length: five", b"a=1&b"),
    "huge length": post(b"Content-Length: " + b"9" * 30, b"a=1"),
    "understated length": post(b"Content-Length: 1", b"a=1&b=2"),
    "overstated length": post(b"Content-Length: 999999999", b"a=1"),
    "chunk size in words": chunked(b"zz\r\nab\r\n0\r\n\r\n"),
    "negative chunk size": chunked(b"-2\r\nab\r\n0\r\n\r\n"),
    "huge chunk size": chunked(b"ffffffffffffffffff\r\nab\r\n"),
    "overstated chunk size": chunked(b"fffff\r\nab\r\n"),
    "no last chunk": chunked(b"2\r\nab\r\n"),
    "headers that never end": b"GET /p HTTP/1.1\r\nHost: h\r\n",
    "long target": http.request("/" + "a" * 140_000),
    "long header": http.request("/p", headers={"X": "a" * 140_000, "Y": "b"}),
}


@pytest.mark.parametrize("name", JUNK)
def test_junk_before_and_between_requests(tmp_path, name):
    junk, capture, count = JUNK[name], Capture(), 0
    for is_first in (True, False):
        for manner in ("apart", "together", "refused", *["bytewise"] * (len(junk) < 5000)):
            connection = capture.connect(CLIENT, SERVER, 80, segment_size=1 if manner == "bytewise" else 1440)
            if not is_first:
                connection.exchange(http.request("/first"), http.response())
            if manner == "refused":
                connection.send(junk).reply(http.response(400)).send(WANTED)
            elif manner == "apart":
                connection.send(junk).send(WANTED)
            else:
                connection.send(junk + WANTED)
            connection.reply(http.response(404)).close()
            count += 1
    case = read(tmp_path, capture)
    found = [
        uid
        for uid, uri, host in rows(case, "http", "uid", "uri", "host")
        if (uri, host) == ("/wanted?a=1", "www.example.com")
    ]
    assert sorted(found) == [f"C{number + 1}" for number in range(count)]
    # What the server itself refused need not be counted.
    assert count - 2 <= int(case.health.notes[-1].split()[-1][:-1]) <= count


def test_a_refused_upload_hides_no_later_request(tmp_path):
    script = [b">" + post(b"Content-Length: 999999", bytes(9000)), b"<" + http.response(413), b">" + WANTED]
    assert rows(play(tmp_path, script, 80), "http", "uri") == ["/p", "/wanted?a=1"]


def test_a_request_within_an_honest_body_stays_there(tmp_path):
    script = [b">" + post(b"Content-Length: %d" % len(WANTED)), b">" + WANTED, b"<" + http.response()]
    assert rows(play(tmp_path, script, 80), "http", "uri") == ["/p"]


def test_junk_from_the_server_hides_no_later_reply(tmp_path):
    script = [b">" + http.request("/a"), b"<" + http.response(headers={"Content-Length": "-1"}) + NOISE, b">" + WANTED]
    case = play(tmp_path, [*script, b"<" + http.response(404)], 80)
    assert rows(case, "http", "status_code") == [200, 404]


LATER = {
    "ftp": (21, lines("<220 Hi"), lines(">USER bob", "<331 Go"), "user", "bob"),
    "smtp": (25, lines("<220 Hi"), lines(">MAIL FROM:<a@x>", "<250 Ok"), "mailfrom", "a@x"),
    "irc": (6667, lines(">NICK a"), lines(">JOIN #c"), "value", "#c"),
    "telnet": (23, [b"<\xff\xfd\x18"], [b"<\r\nlogin: ", *[b">bob\r\n", b"<\r\nlogin: "] * 300], "user", "bob"),
    "ssh": (22, [], [b">SSH-2.0-Go\r\n"], "client", "SSH-2.0-Go"),
    "ssl": (443, [], [b">" + tls.client_hello("a.example")], "server_name", "a.example"),
}


@pytest.mark.parametrize(
    "junk", [b"nonsense\r\n", NOISE + b"\r\n", b"\x16\x03\x09 x\r\n", b"A" * 200_000 + b"\r\n"], ids=len
)
@pytest.mark.parametrize("table", LATER)
def test_junk_in_other_protocols(tmp_path, table, junk):
    port, before, after, column, value = LATER[table]
    assert value in rows(play(tmp_path, [*before, b">" + junk, *after], port), table, column)


def scripts():
    query = dns.query("a.example.com")
    return {
        **BY_TABLE,
        "http": [
            b">" + post(b"Content-Length: 3", b"a=1") + WANTED,
            b"<" + http.response(body=b"x" * 50, chunk_size=9) * 2,
        ],
        "dns": [b">" + struct.pack("!H", len(query)) + query],
        "ssl": [b">" + tls.client_hello("a.example")],
    }


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("table", scripts())
def test_one_byte_segments_change_no_row(tmp_path, table, order):
    port = {"dns": 53, "modbus": 502}.get(table, 4444)
    connection = Capture().connect(CLIENT, SERVER, port)
    for turn in scripts()[table]:
        send_segments(connection, ORDERS[order](cut(turn[1:], 1)), len(turn) - 1, by_server=turn[:1] == b"<")
    tables = [read(tmp_path, capture).tables[table] for capture in (record(scripts()[table], port), connection.capture)]
    whole, bytewise = (frame.drop("ts", "frame", "rtt", strict=False) for frame in tables)
    assert whole.height
    assert bytewise.rows() == whole.rows()


def halves(connection):
    """A request whose second half comes first."""
    return [segment_of(connection, Piece(20, WANTED[20:])), segment_of(connection, Piece(0, WANTED[:20]))]


def test_junk_that_fills_the_memory_for_segments_crowds_out_no_request(tmp_path):
    capture = Capture()
    second, first = halves(capture.connect(CLIENT, SERVER, 80))
    emit(capture, second)
    for _ in range(40):
        frame = segment_of(capture.connect(Host("10.0.0.66"), SERVER, 80), Piece(9, bytes(60_000)))
        for _ in range(60):
            emit(capture, frame)
    emit(capture, first)
    for frame in halves(capture.connect(CLIENT, SERVER, 80)):
        emit(capture, frame)
    assert rows(read(tmp_path, capture), "http", "uri", "host") == [("/wanted?a=1", "www.example.com")] * 2


def test_junk_that_fills_the_memory_for_fragments_crowds_out_no_later_request(tmp_path):
    capture, junk = Capture(), Piece(8, bytes(60_000))
    for number in range(60):
        connection = capture.connect(CLIENT, SERVER, 80)
        whole = transport_of(segment_of(connection, Piece(0, WANTED)))
        emit(capture, fragment_of(CLIENT, SERVER, Piece(0, whole[:32]), True, number))
        for more in range(20):
            emit(capture, fragment_of(Host("2001:db8::66"), Host("2001:db8::1"), junk, True, 20 * number + more))
        emit(capture, fragment_of(CLIENT, SERVER, Piece(32, whole[32:]), False, number))
    case = read(tmp_path, capture)
    assert rows(case, "http", "uri") == ["/wanted?a=1"] * 60
    assert "parts missing: 1,200." in case.health.notes[-1]


BROKEN = {
    "IP version": lambda frame: frame[:14] + b"\x75" + frame[15:],
    "IP header length": lambda frame: frame[:14] + b"\x41" + frame[15:],
    "IP length": lambda frame: frame[:16] + b"\0\x05" + frame[18:],
    "TCP header length": lambda frame: frame[:46] + b"\x10" + frame[47:],
    "cut in the TCP header": lambda frame: frame[:40],
    "cut in the link header": lambda frame: frame[:9],
    "fragment past 64 KiB": lambda frame: frame[:20] + b"\x1f\xff" + frame[22:],
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_malformed_packet_within_a_request(tmp_path, name):
    connection = Capture().connect(CLIENT, SERVER, 80).send(WANTED[:9])
    emit(connection.capture, BROKEN[name](segment_of(connection, Piece(0, b"other bytes"))))
    case = read(tmp_path, connection.exchange(WANTED[9:], http.response()).capture)
    assert rows(case, "http", "uri", "status_code") == [("/wanted?a=1", 200)]
    assert [note[-4:] for note in case.health.notes] == [": 1."]


@pytest.mark.parametrize("time", [0, START - 10**14, START + 10**14, (2**32 - 1) * 10**6])
@pytest.mark.parametrize("place", [0, 1, 3, 5, -1])
def test_a_wild_timestamp_within_a_request(tmp_path, time, place):
    packets = timed(
        Capture().connect(CLIENT, SERVER, 80).send(WANTED[:9]).exchange(WANTED[9:], http.response()).capture
    )
    packets[place] = time, packets[place][1]
    case = read(tmp_path, packets)
    assert rows(case, "http", "uri", "status_code") == [("/wanted?a=1", 200)]
    assert (case.health.end - case.health.start).total_seconds() < 1
    assert case.health.notes == ("Lone packets with a time far from their neighbours', given a neighbour's time: 1.",)


@pytest.mark.parametrize(
    ("seconds", "expected"),
    [
        ([0, 1, 900, 2, 3], [0, 1, 1, 2, 3]),
        ([0, 1, 900, 901, 2], [0, 1, 900, 901, 2]),
        ([0, 900, 1800, 90_000], [0, 900, 1800, 90_000]),
        ([0, 1, 900, 901, 2, 902, 3, 903], [0, 1, 900, 901, 2, 902, 3, 903]),
    ],
    ids=["lone", "spliced", "sparse", "two clocks"],
)
def test_only_a_lone_jump_is_disbelieved(tmp_path, seconds, expected):
    capture = Capture()
    for second in seconds:
        capture.at(second).udp(CLIENT, SERVER, 9)
    times = rows(read(tmp_path, capture), "conn", "ts")
    assert [round(time.timestamp()) - START // 10**6 for time in times] == expected
