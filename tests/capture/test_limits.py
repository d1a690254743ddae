"""Each limit of the packet loop, and what lies past it. Hostile input costs time and memory in step with its size."""

import struct
import time
from random import Random

import numpy as np
import pytest

from samples.traffic import Capture, dns, http, tls
from tests.capture.disguises import Piece, cut, emit, fragment_of, segment_of, send_segments, transport_of
from tests.capture.files import CLIENT, CLIENT6, SERVER, SERVER6, START, pcap, read, rows, timed
from tests.protocols.scripts import lines, play

REQUEST = http.request("/wanted")
LONG = "\x80" * 2000


def datagram():
    capture = Capture()
    capture.udp(CLIENT, SERVER, 9)
    return timed(capture)[0][1]


@pytest.mark.parametrize(("size", "packets"), [(4 << 20, 3), ((4 << 20) + 1, 2)])
def test_the_longest_record(tmp_path, size, packets):
    frames = [datagram(), datagram().ljust(size, b"\xff"), datagram()]
    case = read(tmp_path, [(START + 5000 * number, frame) for number, frame in enumerate(frames)])
    assert (case.health.packets, bool(case.health.notes)) == (packets, packets == 2)


@pytest.mark.parametrize(("tags", "flows"), [(30, 1), (33, 0)])
def test_tags_in_a_frame(tmp_path, tags, flows):
    case = read(tmp_path, [(START, datagram()[:12] + b"\x81\0\0\1" * tags + datagram()[12:])])
    assert (case.tables["conn"].height, len(case.health.notes)) == (flows, 1 - flows)


def test_a_million_open_flows(tmp_path):
    file, count = pcap([(START, datagram())]), 1_050_000
    records = np.tile(np.frombuffer(file[24:], np.uint8), (count, 1))
    records[:, 42:46] = np.arange(1 << 24, (1 << 24) + count, dtype=">u4").view(np.uint8).reshape(-1, 4)
    case = read(tmp_path, file[:24] + records.tobytes())
    assert case.tables["conn"].height == count
    assert "ended early" in case.health.notes[-1]


def test_a_dns_name_and_its_answers_are_cut(tmp_path):
    capture, name = Capture(), ".".join(["a" * 50] * 20)
    capture.exchange(
        CLIENT,
        SERVER,
        53,
        dns.query("a.example"),
        dns.response("a.example", 1, [dns.address("192.0.2.1")] * 300),
        source_port=5000,
    )
    capture.udp(CLIENT, SERVER, 53, dns.query(name, identifier=2), source_port=5000)
    (_, answers), (query, _) = rows(read(tmp_path, capture), "dns", "query", "answers")
    assert len(answers) == 256
    assert 512 <= len(query) < 600


def test_a_gap_is_accepted_once_too_much_waits_behind_it(tmp_path):
    def uris(waiting):
        connection = Capture().connect(CLIENT, SERVER, 80)
        later = cut(REQUEST + http.request("/later", method="POST", body=bytes(waiting)), 60_000)
        send_segments(connection, [Piece(9, later[0].data[9:]), *later[1:], Piece(0, REQUEST[:9])], 0)
        return rows(read(tmp_path, connection.capture), "http", "uri")

    assert uris(4_000_000) == ["/wanted", "/later"]
    assert "/wanted" not in uris(4_300_000)


def test_a_conflict_is_found_after_a_long_upload(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80, segment_size=30_000)
    connection.send(http.request("/up", method="POST", body=bytes(3_000_000))).send(http.request("/a") * 20)
    send_segments(connection, [Piece(0, http.request("/nobody")), Piece(0, REQUEST)], len(REQUEST))
    case = read(tmp_path, connection.capture)
    assert rows(case, "http", "uri")[-1] == "/wanted"
    assert rows(case, "conflict", "differing") == [6]


@pytest.mark.parametrize(("place", "conflicts"), [(255, 1), (256, 0)])
def test_the_start_of_a_responder_s_segment_is_compared(tmp_path, place, conflicts):
    connection, reply = Capture().connect(CLIENT, SERVER, 80).send(REQUEST), http.response(body=bytes(500))
    send_segments(connection, [Piece(0, reply), Piece(0, reply[:place] + b"x" + reply[place + 1 :])], 0, by_server=True)
    assert read(tmp_path, connection.capture).tables["conflict"].height == conflicts


@pytest.mark.parametrize(("pause", "is_whole"), [(59, True), (61, False)])
def test_fragments_wait_a_minute(tmp_path, pause, is_whole):
    connection = Capture().connect(CLIENT, SERVER, 80)
    whole = transport_of(segment_of(connection, Piece(0, REQUEST)))
    emit(connection.capture, fragment_of(CLIENT, SERVER, Piece(0, whole[:48]), True))
    emit(connection.capture.wait(pause), fragment_of(CLIENT, SERVER, Piece(48, whole[48:]), False))
    case = read(tmp_path, connection.capture)
    assert (rows(case, "http", "host") == ["www.example.com"]) == is_whole
    assert bool(case.health.notes) != is_whole


@pytest.mark.parametrize(
    ("port", "count", "is_read"), [(4444, 7, True), (4444, 8, False), (80, 249, True), (80, 250, False)]
)
def test_segments_that_no_parser_knows(tmp_path, port, count, is_read):
    case = play(tmp_path, [*[b">" + b"\xfe" * 40] * count, b">" + REQUEST], port)
    assert case.tables["http"].height == is_read


def form(body):
    return http.request(method="POST", headers={"Content-Type": "application/x-www-form-urlencoded"}, body=body)


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(("size", "kept"), [(2049, 2049), (65_536, 65_536), (65_537, 65_536), (200_000, 65_536)])
def test_a_form_is_read_further_than_other_bodies(tmp_path, size, kept, is_chunked):
    body = (b"state=" + b"0123456789" * 20_000)[:size]
    request = form(body)
    if is_chunked:
        chunks = [body[start : start + 1024] for start in range(0, size + 1024, 1024)]
        request = request[:-size].replace(b"Content-Length: %d" % size, b"Transfer-Encoding: chunked")
        request += b"".join(b"%x\r\n%s\r\n" % (len(chunk), chunk) for chunk in chunks)
    case = play(tmp_path, [b">" + request, b">" + REQUEST])
    assert rows(case, "http", "request_body", "request_body_len") == [(body[:kept].decode(), size), (None, 0)]
    assert ("read only in part: 1." in " ".join(case.health.notes)) == (kept < size)


def test_long_forms_cannot_fill_the_memory(tmp_path):
    case = play(tmp_path, [b">" + form(b"a" * 65_536)] * 515)
    assert list(map(len, rows(case, "http", "request_body"))) == [65_536] * 512 + [2048] * 3
    assert "read only in part: 3." in " ".join(case.health.notes)


def test_a_body_and_the_list_of_header_names_are_cut(tmp_path):
    request = http.request(method="POST", headers={f"X{number}": "a" for number in range(300)}, body=b"b" * 3000)
    case = play(tmp_path, [b">" + request])
    [(body, size, names)] = rows(case, "http", "request_body", "request_body_len", "client_header_names")
    assert (len(body), size, len(names)) == (2048, 3000, 256)
    assert rows(case, "http", "other_headers")[0].endswith("X299: a")


def test_replies_are_paired_with_512_waiting_requests(tmp_path):
    def first_status(count):
        return rows(play(tmp_path, [b">" + REQUEST * count, b"<" + http.response()]), "http", "status_code")[0]

    assert (first_status(512), first_status(513)) == (200, None)


def test_a_long_line_is_cut_and_counted(tmp_path):
    case = play(tmp_path, lines("<220 ready", ">RETR " + "a" * 5000), 21)
    assert rows(case, "ftp", "arg") == ["a" * 4091]
    assert "read only in part: 1." in case.health.notes[-1]


def test_certificates_of_one_connection(tmp_path):
    chain = tls.certificate(*(bytes([number]) for number in range(100)))
    case = play(tmp_path, [b">" + tls.client_hello("a"), b"<" + tls.server_hello(version=tls.TLS12) + chain])
    assert case.tables["x509"].height == 64
    assert "read only in part: 1." in case.health.notes[-1]


@pytest.mark.parametrize(
    ("table", "port", "script", "columns"),
    [
        ("ftp", 21, lines(f">USER {LONG}", f">PASS {LONG}", *[">PWD"] * 3), ["user", "password"]),
        ("irc", 6667, lines(f">NICK {LONG}", f">USER {LONG} a b c", *[">LIST"] * 3), ["nick", "user"]),
        ("smtp", 25, lines(f">EHLO {LONG}", *[">MAIL"] * 3), ["helo"]),
        ("telnet", 23, [b"<login: ", *lines(">" + "\x80" * 100), *[b"<\r\nPassword: ", b">a\r\n"] * 3], ["user"]),
    ],
    ids=["ftp", "irc", "smtp", "telnet"],
)
def test_a_value_that_rows_repeat_is_short(tmp_path, table, port, script, columns):
    last = play(tmp_path, script, port).tables[table].row(-1, named=True)
    assert all(0 < len(last[column].encode()) <= 83 for column in columns)


def segments(places):
    connection = Capture().connect(CLIENT, SERVER, 80).send(b"GET /")
    header = segment_of(connection, Piece(0, b"xy"))[:-2]
    for number, place in enumerate(places):
        sequence = struct.pack("!I", (connection.client.seq + place) % 2**32)
        emit(connection.capture, header[:38] + sequence + header[42:] + bytes([97 + number % 2]) * 2)
    return connection.capture


def fragments(places):
    capture = Capture()
    for number, place in enumerate(places):
        piece = Piece(8 * place, bytes([number % 251]) * 8)
        emit(capture, fragment_of(CLIENT6, SERVER6, piece, place < 7999, protocol=17))
    return capture


COUNT = 40_000
HOSTILE = {
    "one line": lambda: segments(range(0, 2 * COUNT, 2)),
    "shuffled": lambda: segments(Random(1).sample(range(COUNT), COUNT)),
    "scattered": lambda: segments(Random(1).sample(range(1 << 30), COUNT)),
    "one place": lambda: segments([0] * COUNT),
    "fragments": lambda: fragments(Random(1).choices(range(8000), k=COUNT)),
    "pipelined": lambda: Capture().connect(CLIENT, SERVER, 80).send(b"GET / HTTP/1.1\n\n" * COUNT).capture,
}


@pytest.mark.parametrize("name", HOSTILE)
def test_no_order_of_pieces_is_slow(tmp_path, name):
    capture = HOSTILE[name]()
    began = time.process_time()
    assert read(tmp_path, capture).health.packets == len(capture.packets)
    assert time.process_time() - began < 1.5
