"""Connections, and captures as they come."""

import random

import pytest

from samples.traffic import Capture, Host, dns, http, tls
from tests.capture.files import (
    CLIENT,
    CLIENT6,
    FLOW,
    SERVER,
    SERVER6,
    START,
    contents,
    pcap,
    read,
    rows,
    timed,
    web_visit,
)

REQUEST, RESPONSE = http.request("/page"), http.response(body=b"x" * 3000)


def opened(capture, port=9000):
    return capture.connect(CLIENT, SERVER, port, source_port=50000)


@pytest.mark.parametrize(
    ("play", "state", "history"),
    [
        (lambda c: c.unanswered(CLIENT, SERVER, 9000), "S0", "S"),
        (lambda c: c.refused(CLIENT, SERVER, 9000), "REJ", "Sr"),
        (lambda c: c.half_open(CLIENT, SERVER, 9000), "RSTO", "ShR"),
        (opened, "S1", "ShA"),
        (lambda c: opened(c).send(b"a").reply(b"b").close(), "SF", "ShADadFf"),
        (lambda c: opened(c).send(b"a").reset(by_server=True), "RSTR", "ShADar"),
        (lambda c: c.segment(CLIENT, SERVER, 9000, "FPU"), "SH", "F"),
        (lambda c: c.segment(CLIENT, SERVER, 9000, ""), "OTH", None),
        (lambda c: c.udp(CLIENT, SERVER, 9000, b"a"), "S0", "D"),
        (lambda c: c.exchange(CLIENT, SERVER, 9000, b"a", b"b"), "SF", "Dd"),
    ],
)
def test_state_and_history(tmp_path, play, state, history):
    play(capture := Capture())
    assert rows(read(tmp_path, capture), "conn", "id.orig_h", "conn_state", "history") == [(CLIENT.ip, state, history)]


def test_frames_and_statistics(tmp_path):
    capture = Capture(vlan=30)
    for time, size in ((0, 72), (1, 72), (4, 372)):
        capture.at(time).udp(CLIENT, SERVER, 9000, bytes(size), source_port=50000)
    case = read(tmp_path, capture)
    columns = [
        "first_frame",
        "last_frame",
        "vlan",
        "duration",
        "size_mean",
        "size_max",
        "gap_mean",
        "gap_std",
        "gap_max",
    ]
    assert rows(case, "conn", *columns) == [(1, 3, 30, 4, 200, 400, 2, 1, 3)]
    assert rows(case, "conn", "size_std") == [pytest.approx(141.42, abs=0.01)]
    assert rows(case, "burst", "interval", "size", "frame") == [(1, 72, 2), (3, 372, 3)]


@pytest.mark.parametrize(("port", "idle", "flows"), [(9000, 290, 1), (9000, 310, 2), (22, 3500, 1), (22, 3700, 2)])
def test_tcp_times_out_as_in_zeek(tmp_path, port, idle, flows):
    opened(capture := Capture(), port).wait(idle).send(b"late")
    assert read(tmp_path, capture).tables["conn"].height == flows


@pytest.mark.parametrize(("idle", "flows"), [(59, 1), (61, 2)])
def test_udp_times_out_as_in_zeek(tmp_path, idle, flows):
    capture = Capture()
    for time in (0, idle):
        capture.at(time).udp(CLIENT, SERVER, 9000, source_port=50000)
    assert read(tmp_path, capture).tables["conn"].height == flows


def test_a_syn_after_a_refusal_is_a_new_attempt(tmp_path):
    capture = Capture()
    capture.refused(CLIENT, SERVER, 9000, source_port=50000)
    retried = [(time + 500_000 * turn, frame) for turn in range(3) for time, frame in timed(capture)]
    assert rows(read(tmp_path, retried), "conn", "conn_state") == ["REJ"] * 3


def test_sequence_numbers_wrap_and_sizes_pass_four_gibibytes(tmp_path):
    connection = opened(capture := Capture())
    for _ in range(6):
        connection.client.seq += (1 << 30) - 1
        connection.send(b"x")
    assert rows(read(tmp_path, capture), "conn", "orig_bytes", "missed_bytes") == [(6 << 30, (6 << 30) - 6)]


@pytest.mark.parametrize("port", [80, 31337])
def test_the_server_is_worked_out_without_a_handshake(tmp_path, port):
    capture = Capture()
    capture.connect(CLIENT, SERVER, port, handshake=False).reply(RESPONSE).exchange(REQUEST, http.response(404))
    case = read(tmp_path, capture)
    assert rows(case, "conn", "id.orig_h", "id.resp_p", "service") == [(CLIENT.ip, port, "http")]
    assert rows(case, "http", "uri", "status_code") == [(None, 200), ("/page", 404)]


def test_a_low_port_is_the_server_when_the_content_tells_nothing(tmp_path):
    capture = Capture()
    capture.connect(CLIENT, SERVER, 873, handshake=False).reply(bytes(50))
    assert rows(read(tmp_path, capture), "conn", "id.resp_p") == [873]


def test_a_request_after_a_body_joined_midway_is_found(tmp_path):
    capture = Capture()
    capture.connect(CLIENT, SERVER, 80, handshake=False).reply(bytes(40_000)).exchange(REQUEST, RESPONSE)
    assert rows(read(tmp_path, capture), "http", "uri", "status_code") == [("/page", 200)]


@pytest.mark.parametrize(("kept", "row"), [(CLIENT, ("/page", None)), (SERVER, (None, 200))])
def test_one_direction_alone_is_read_and_reported(tmp_path, kept, row):
    case = read(tmp_path, [packet for packet in timed(web_visit()) if packet[1][6:12] == kept.packed_mac])
    assert rows(case, "http", "uri", "status_code") == [row]
    assert rows(case, "conn", "id.orig_h") == [CLIENT.ip]
    assert "one direction only: 1" in case.health.notes[0]


def test_a_short_snap_length_keeps_counts_and_the_start_of_messages(tmp_path):
    packets = timed(web_visit())
    case = read(tmp_path, pcap(packets, snap=96))
    assert rows(case, "conn", *FLOW) == rows(read(tmp_path, packets), "conn", *FLOW)
    assert rows(case, "http", "uri", "status_code") == [("/page", 200)]
    assert "snap length" in case.health.notes[0]


def test_checksums_are_ignored(tmp_path):
    packets = timed(web_visit())
    wrong = [(time, frame[:24] + b"no" + frame[26:50] + b"no" + frame[52:]) for time, frame in packets]
    assert contents(read(tmp_path, wrong)) == contents(read(tmp_path, packets))


def test_an_offloaded_giant_frame_has_no_ip_length(tmp_path):
    opened(capture := Capture()).send(REQUEST, segment_size=9999)
    *handshake, (time, frame), _ = timed(capture)
    case = read(tmp_path, [*handshake, (time, frame[:16] + bytes(2) + frame[18:] + bytes(100_000))])
    assert rows(case, "conn", "orig_bytes") == [len(REQUEST) + 100_000]
    assert rows(case, "http", "uri") == ["/page"]


@pytest.mark.parametrize("hosts", [(CLIENT, SERVER), (CLIENT6, SERVER6)])
@pytest.mark.parametrize("rerouted", [False, True])
def test_a_mirror_ports_copies_are_left_out(tmp_path, hosts, rerouted):
    capture = web_visit(*hosts)
    dns.lookup(capture, *hosts, "www.example.com", "192.0.2.1")
    capture.arp(CLIENT, SERVER)
    packets = timed(capture)

    def copy(frame):
        at = {b"\x08\x00": 22, b"\x86\xdd": 21}.get(frame[12:14])
        return frame[:12] + b"\x81\0\0\7" + frame[12:at] + b"\x3f" + frame[at + 1 :] if rerouted and at else frame

    case, plain = read(tmp_path, sorted(packets + [(t + 100, copy(f)) for t, f in packets])), read(tmp_path, packets)
    columns = [*FLOW, "orig_pkts", "resp_pkts", "history"]
    assert rows(case, "conn", *columns) == rows(plain, "conn", *columns)
    assert [case.tables[name].height for name in ("dns", "http", "arp")] == [1, 1, 2]
    assert f"left out: {len(packets)}" in case.health.notes[0]


def test_a_flood_of_identical_packets_is_not_halved(tmp_path):
    (capture := Capture()).ping(CLIENT6, SERVER6, answered=False)
    case = read(tmp_path, [(START + 50 * number, capture.packets[0][1]) for number in range(500)])
    assert rows(case, "conn", "orig_pkts") == [499]


def test_repeats_later_in_a_flow_are_the_senders_own(tmp_path):
    connection = (capture := Capture()).connect(CLIENT6, SERVER6, 9000)
    connection.ack().ack().ack()
    assert rows(read(tmp_path, capture), "conn", "orig_pkts") == [5]


@pytest.mark.parametrize("seed", range(20))
def test_reordered_and_repeated_segments_give_the_same_messages(tmp_path, seed):
    dice, capture = random.Random(seed), Capture(seed)
    with capture.connect(CLIENT, SERVER, 8081, segment_size=dice.choice([1, 13, 100])) as connection:
        for number in range(3):
            connection.send(http.request(f"/{number}", method="POST", body=b"a=1")).reply(http.response(200 + number))
    times, frames = zip(*timed(capture), strict=True)
    middle = [*enumerate(frames[3:-3])]
    middle += dice.sample(middle, 3)
    middle.sort(key=lambda numbered: numbered[0] + dice.uniform(0, 6))
    frames = [*frames[:3], *(frame for _, frame in middle), *frames[-3:]]
    case = read(tmp_path, [(times[0] + 100 * number, frame) for number, frame in enumerate(frames)])
    assert rows(case, "http", "uri", "request_body", "status_code") == [(f"/{n}", "a=1", 200 + n) for n in range(3)]


@pytest.mark.parametrize("lagging", [CLIENT, SERVER])
def test_one_direction_may_lag_behind_the_other(tmp_path, lagging):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 443) as connection:
        tls.handshake(connection)
    with capture.connect(CLIENT, SERVER, 80) as connection:
        connection.exchange(REQUEST, RESPONSE)
    late = sorted((time + 20_000 * (frame[6:12] == lagging.packed_mac), frame) for time, frame in timed(capture))
    case = read(tmp_path, late)
    assert rows(case, "ssl", "id.orig_h", "server_name", "version") == [(CLIENT.ip, "www.example.com", "TLSv13")]
    assert rows(case, "http", "id.orig_h", "uri", "status_code") == [(CLIENT.ip, "/page", 200)]


def test_a_lost_segment_costs_no_later_message(tmp_path):
    with opened(capture := Capture(), 80) as connection:
        connection.exchange(REQUEST, http.response(body=bytes(5000)))
        del capture.packets[-3]
        connection.client.seq += 100
        connection.exchange(http.request("/next"), http.response(404))
    case = read(tmp_path, capture)
    assert rows(case, "http", "uri", "status_code") == [("/page", 200), ("/next", 404)]
    assert rows(case, "conn", "missed_bytes") == [1540]


def test_time_may_start_at_zero_and_step_back(tmp_path):
    packets = timed(web_visit())
    stepped = [
        (time - START + (30_000_000 if number < 4 else 0), frame) for number, (time, frame) in enumerate(packets)
    ]
    case = read(tmp_path, stepped)
    assert rows(case, "conn", *FLOW) == rows(read(tmp_path, packets), "conn", *FLOW)
    assert case.health.start.year == 1970
    assert "stepped back" in case.health.notes[0]


def test_one_wild_timestamp_ends_no_other_flow(tmp_path):
    capture = Capture()
    capture.udp(CLIENT, SERVER, 9000)
    capture.udp(Host("10.0.0.9"), SERVER, 9000)
    (_, usual), (_, wild) = capture.packets
    packets = [(START + 2000 * number, usual) for number in range(40_000)]
    packets[32_767] = (2 * START, wild)
    assert rows(read(tmp_path, packets), "conn", "orig_pkts") == [39_999, 1]
