"""An attack's own rule fires however its bytes are cut up, and whichever of two copies holds it."""

from random import Random

import pytest

import forensic
from samples.traffic import Capture, Host, http
from tests.capture.disguises import (
    ORDERS,
    Piece,
    chaffed,
    cut,
    emit,
    fragment_of,
    segment_of,
    send_fragments,
    send_segments,
    shuffled,
    stamp,
    transport_of,
)
from tests.capture.files import CLIENT, SERVER, SERVER6, read, rows
from tests.protocols.scripts import BY_TABLE

TARGET = "/item?id=1+UNION+SELECT+name+FROM+users"
ATTACK = http.request(TARGET)
DECOY = ATTACK.replace(b"UNION+SELECT", b"onion+relish")
WORD = ATTACK.index(b"UNION")
SWALLOWER = http.request("/", method="POST", body=bytes(5000))[: len(ATTACK)]
RESPONSE = http.response(404)


def overlaps(real, decoy, word, step):
    """Ways to give both versions, which differ in the 12 bytes from `word`; pieces start at multiples of `step`."""
    start, end = word // step * step, -(-(word + 12) // step) * step
    found = {}
    for name, one, other in (("decoy first", decoy, real), ("decoy last", real, decoy)):
        head, tail = Piece(0, one[:start]), Piece(end, one[end:])
        first, second = Piece(start, one[start:end]), Piece(start, other[start:end])
        found |= {
            f"{name}, same place": [head, first, second, tail],
            f"{name}, ahead of a gap": [first, second, tail, head],
            f"{name}, reversed": [tail, first, second, head],
            f"{name}, within": [Piece(0, one[:end]), second, tail],
            f"{name}, around": [first, Piece(0, other[: end + step]), tail],
            f"{name}, over its end": [Piece(0, one[:end]), Piece(start, other[start:])],
            f"{name}, over its start": [Piece(start, one[start:]), Piece(0, other[:end])],
            f"{name}, after all the rest": [head, first, tail, second],
            f"{name}, second waits": [first, tail, Piece(start - step, other[start - step : end]), head],
        }
    low = Piece(start, decoy[start:end], ttl=1)
    found["low TTL on either side"] = [
        Piece(0, real[:start]),
        low,
        Piece(start, real[start:end]),
        low,
        Piece(end, real[end:]),
    ]
    found["whole, low TTL"] = [*cut(decoy, 48, ttl=1), *cut(real, 48)]
    return found


FLAWS = {
    "TTL": {"ttl": 2},
    "checksum": {"damaged": True},
    "no flags": {"flags": ""},
    "old timestamp": {"options": stamp(1)},
    "MD5 option": {"options": bytes([1, 1, 19, 18]) + bytes(16)},
    "wild acknowledgement": {"ack_lead": 1 << 20},
}
CONFLICTING = overlaps(ATTACK, DECOY, WORD, 1) | {
    "whole, decoy first": [Piece(0, DECOY), Piece(0, ATTACK)],
    "whole, decoy last": [Piece(0, ATTACK), Piece(0, DECOY)],
    "decoy in one-byte segments": [*cut(DECOY, 1), *cut(ATTACK, 1)],
    "decoy with a long body": [Piece(0, SWALLOWER), *cut(ATTACK, 30)],
    "decoy of another protocol": [Piece(0, b"SSH-2.0-decoy\r\n"), Piece(0, ATTACK)],
    "decoy that no parser wants": [*cut(b"\xfe" * 20_000, 40, ttl=1), Piece(0, ATTACK)],
    "decoy longer than the journal": [*cut(http.request("/a") * 30_000, 30_000, ttl=1), Piece(0, ATTACK)],
    "decoy, then a SYN": [Piece(0, DECOY), Piece(9000, b"", flags="S"), Piece(WORD, ATTACK[WORD:])],
    "decoy on a SYN": [Piece(0, ATTACK[:WORD]), Piece(WORD - 1, DECOY[WORD:], flags="S"), Piece(WORD, ATTACK[WORD:])],
    "decoy on a FIN": [Piece(0, DECOY, flags="FA"), Piece(0, ATTACK)],
    **{
        f"chaff by {flaw}, {order}": arrange(chaffed(cut(ATTACK, 1, options=stamp(500)), **change))
        for flaw, change in FLAWS.items()
        for order, arrange in ORDERS.items()
    },
}
NEED_THE_SERVER = ("SYN", "S at", "SA at", "acknowledgement", "no parser", "journal")  # to tell what it accepted
PADDED = http.request(TARGET, headers={"Cookie": "c" * 6000})
PLAIN = {
    **{f"one-byte segments, {order}": arrange(cut(ATTACK, 1)) for order, arrange in ORDERS.items()},
    "each sent twice": shuffled(cut(ATTACK, 3) + cut(ATTACK, 5)),
    "urgent byte": [
        Piece(0, ATTACK[: WORD + 2]),
        Piece(WORD + 2, b"x", flags="UA", urgent=1),
        Piece(WORD + 3, ATTACK[WORD + 2 :]),
    ],
    **{
        f"{flags} at {offset:+} after {size} bytes": [
            Piece(0, ATTACK[:size]),
            Piece(size + offset, b"", flags=flags),
            Piece(size, ATTACK[size:]),
        ]
        for flags in ("S", "SA", "R", "RA", "FA")
        for offset in (-1 - WORD - 2, 0, 70_000, 1 << 30)
        for size in (2, WORD + 2)
    },
}


class Trial:
    """One capture in which every attempt has a client of its own."""

    def __init__(self, ipv6=False):
        self.capture, self.names, self.ipv6 = Capture(), {}, ipv6

    def connect(self, name, first_seq=None):
        number = len(self.names) + 1
        client = Host(f"2001:db8:1::{number:x}" if self.ipv6 else f"10.1.{number // 200}.{number % 200 + 1}")
        self.names[client.ip] = name
        connection = self.capture.connect(client, SERVER6 if self.ipv6 else SERVER, 80, handshake=False)
        if first_seq is not None:
            connection.client.seq = first_seq
        return connection.syn().syn_ack().ack()

    def verdicts(self, folder):
        """The attempts that the injection rule missed, those blamed for a conflict, and the notes."""
        scan = forensic.scan(self.capture.write(folder / "trial.pcap"), engine="misuse")
        found = scan.findings.select("behaviour", "actor").rows()
        missed = {name for client, name in self.names.items() if ("sqli", client) not in found}
        return missed, {self.names[actor] for kind, actor in found if kind == "evasion"}, " ".join(scan.notes)


def finish(connection):
    connection.ack(by_server=True).reply(RESPONSE).close()


@pytest.mark.parametrize(
    "setting", ["first request", "later request", "IPv6", "sequence wrap", "mirrored", "one-sided"]
)
def test_segments(tmp_path, setting):
    trial = Trial(setting == "IPv6")
    for name, pieces in (CONFLICTING | PLAIN).items():
        if setting == "one-sided" and any(word in name for word in NEED_THE_SERVER):
            continue
        connection = trial.connect(name, 2**32 - WORD - 4 if setting == "sequence wrap" else None)
        if setting == "later request":
            connection.exchange(http.request("/first"), http.response())
        finish(send_segments(connection, pieces, len(ATTACK) + (name == "urgent byte")))
    if setting == "mirrored":
        trial.capture.packets *= 2
    elif setting == "one-sided":
        trial.capture.packets = [
            (time, frame) for time, frame in trial.capture.packets if frame[26:30] != SERVER.packed_ip
        ]
    missed, blamed, notes = trial.verdicts(tmp_path)
    assert missed == set()
    assert blamed == set(CONFLICTING) & set(trial.names.values())
    assert "conflicting copies" in notes


@pytest.mark.parametrize("ipv6", [False, True])
def test_fragments(tmp_path, ipv6):
    trial, conflicting = Trial(ipv6), set()

    def attempts(real, decoy):
        plain = {f"8-byte fragments, {order}": arrange(cut(real, 8)) for order, arrange in ORDERS.items()}
        plain["tiny first"] = [Piece(0, real[:8]), Piece(8, real[8:])]
        plain["early last fragment"] = [Piece(0, real[:24]), Piece(24, real[24:32], is_last=True), Piece(32, real[32:])]
        decoyed = overlaps(real, decoy, 20 + WORD, 8)
        decoyed["other port"] = [Piece(0, real[:2] + b"\0\x09" + real[4:8]), *cut(real, 8)]
        for order, arrange in ORDERS.items():
            decoyed[f"chaff by TTL, {order}"] = arrange(chaffed(cut(real, 8), ttl=2))
            if not ipv6:
                decoyed[f"chaff by checksum, {order}"] = arrange(chaffed(cut(real, 8), damaged=True))
        conflicting.update(decoyed)
        return plain | decoyed

    for name in attempts(bytes(20) + ATTACK, bytes(20) + DECOY):
        connection = trial.connect(name)
        real = transport_of(segment_of(connection, Piece(0, ATTACK)))
        finish(send_fragments(connection, attempts(real, real[:20] + DECOY)[name], len(real)))
    missed, blamed, _ = trial.verdicts(tmp_path)
    assert (missed, blamed) == (set(), conflicting)


def test_data_on_a_syn(tmp_path):
    trial = Trial()
    for name, early, late in (("accepted", ATTACK, b""), ("ignored", DECOY, ATTACK), ("split", ATTACK[:WORD], b"")):
        trial.names[ip := f"10.1.0.{len(trial.names) + 1}"] = name
        connection = trial.capture.connect(Host(ip), SERVER, 80, handshake=False)
        send_segments(connection, [Piece(0, early, flags="S")], 1 if late else 1 + len(early)).syn_ack()
        finish(connection.send(late or ATTACK[len(early) :]))
    assert trial.verdicts(tmp_path)[:2] == (set(), {"ignored"})


def test_a_long_request_in_one_byte_segments(tmp_path):
    trial = Trial()
    for order, arrange in ORDERS.items():
        finish(send_segments(trial.connect(order), arrange(cut(PADDED, 1)), len(PADDED)))
    assert trial.verdicts(tmp_path)[:2] == (set(), set())


def test_each_version_has_its_frame_and_the_reply_and_the_next_request_is_read_once(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80)
    send_segments(connection, [Piece(0, DECOY, ttl=3), Piece(0, ATTACK)], len(ATTACK)).reply(RESPONSE)
    case = read(tmp_path, connection.exchange(http.request("/next"), http.response()).capture)
    assert [(uri[-21:], *more) for uri, *more in rows(case, "http", "uri", "frame", "status_code")] == [
        ("elish+name+FROM+users", 4, 404),
        ("ELECT+name+FROM+users", 5, 404),
        ("/next", 8, 200),
    ]
    assert rows(case, "conflict", "frame", "sender", "differing", "ttl_gap") == [(5, CLIENT.ip, 11, 61)]


def test_a_second_version_is_read_with_what_the_session_knows(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 21).reply(b"220 Hi\r\n").exchange(b"USER bob\r\n", b"331 Go\r\n")
    send_segments(connection, [Piece(0, b"NOOP   \r\n"), Piece(0, b"PASS ab\r\n")], 9).reply(b"230 In\r\n")
    case = read(tmp_path, connection.capture)
    assert rows(case, "ftp", "command", "user", "password", "reply_code")[-1] == ("PASS", "bob", "ab", 230)


def test_an_injected_reply_is_a_conflict(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80).send(http.request("/"))
    send_segments(connection, [Piece(0, http.response(302), ttl=99), Piece(0, RESPONSE)], 0, by_server=True)
    case = read(tmp_path, connection.capture)
    assert rows(case, "conflict", "sender") == [SERVER.ip]
    assert rows(case, "http", "status_code") == [302, 404]


@pytest.mark.parametrize("one_sided", [False, True])
def test_keep_alives_repeats_and_padding_are_no_conflicts(tmp_path, one_sided):
    connection = Capture().connect(CLIENT, SERVER, 80)
    send_segments(connection, [*cut(DECOY, 50), Piece(0, DECOY)], len(DECOY)).reply(RESPONSE)
    for byte in (b"\0", b"G"):
        send_segments(connection.wait(45), [Piece(-1, byte, flags="A")], 0).ack(by_server=True)
    send_segments(connection, [Piece(0, bytes(6), flags="A")], 0)  # the link's padding, within a wrong IP length
    connection.exchange(http.request("/next"), RESPONSE)
    packets = [(round(time * 1e6), frame) for time, frame in connection.capture.packets]
    case = read(tmp_path, [packet for packet in packets if not one_sided or packet[1][26:30] == CLIENT.packed_ip])
    assert rows(case, "conflict", "frame") == []
    assert rows(case, "http", "uri")[-1] == "/next"


def test_a_reused_fragment_id_is_no_conflict(tmp_path):
    capture = Capture()
    for number in range(5):
        for piece in cut(b"\xc3\x50\x27\x0f\0\x30\0\0" + bytes([number]) * 40, 16):
            emit(capture, fragment_of(CLIENT, SERVER, piece, piece.at < 32, protocol=17))
        capture.wait(0.01)
    case = read(tmp_path, capture)
    assert (rows(case, "conn", "orig_pkts"), case.health.notes) == ([5], ())


def test_a_syn_in_mid_message_that_is_answered_opens_a_new_connection(tmp_path):
    capture = Capture()
    capture.connect(CLIENT, SERVER, 80, source_port=4000).send(b"GET /old")
    capture.connect(CLIENT, SERVER, 80, source_port=4000).exchange(ATTACK, RESPONSE)
    assert rows(read(tmp_path, capture), "http", "uid", "uri", "status_code") == [
        ("C1", "/old", None),
        ("C2", TARGET, 404),
    ]


@pytest.mark.parametrize("by_server", [False, True])
def test_a_forged_reset_from_either_end_and_a_pause_between_headers(tmp_path, by_server):
    line = ATTACK.index(b"\n") + 1
    connection = Capture().connect(CLIENT, SERVER, 80).send(ATTACK[:line]).reset(by_server=by_server)
    case = read(tmp_path, connection.wait(30).ack(by_server=True).exchange(ATTACK[line:], RESPONSE).capture)
    assert rows(case, "http", "host", "status_code") == [("www.example.com", 404)]


def test_a_given_up_datagram_is_followed_into_its_tunnel(tmp_path):
    connection = Capture().connect(CLIENT, SERVER, 80)
    inner = segment_of(connection, Piece(0, PADDED))[14:]
    emit(connection.capture, fragment_of(Host("192.0.2.1"), Host("192.0.2.2"), Piece(0, inner[:400]), True, protocol=4))
    assert rows(read(tmp_path, connection.capture), "http", "uri") == [TARGET]


def test_ipv6_fragments_within_fragments(tmp_path):
    connection = Trial(True).connect("nested")
    client, whole = connection.client.host, transport_of(segment_of(connection, Piece(0, ATTACK)))
    for number, piece in enumerate(cut(whole, 64)):
        inner = transport_of(fragment_of(client, SERVER6, piece, piece.at + 64 < len(whole)))
        for part in cut(inner, 16):
            emit(connection.capture, fragment_of(client, SERVER6, part, part.at + 16 < len(inner), 100 + number, 44))
    assert rows(read(tmp_path, connection.capture), "http", "uri") == [TARGET]


@pytest.mark.parametrize("seed", range(3))
def test_random_pieces_do_no_harm_to_the_next_connection(tmp_path, seed):
    dice, capture = Random(seed), Capture(seed)
    for script in BY_TABLE.values():
        for _ in range(8):
            connection = capture.connect(CLIENT, SERVER, dice.choice([21, 80, 4444]), handshake=dice.random() < 0.8)
            for turn in [*script[:8], b">" + ATTACK][:: dice.choice([1, -1])]:
                pieces = cut(turn[1:200], dice.choice([3, 30, 200])) * 2
                for place in dice.sample(range(len(pieces)), min(3, len(pieces))):
                    at = pieces[place].at + dice.choice([0, 0, 1, -5, 70_000, 1 << 21])
                    flags = dice.choice(["A", "A", "UA", "S", "SA", "R", "FA"])
                    pieces[place] = Piece(at, ATTACK[: dice.randrange(60)], flags=flags, urgent=dice.randrange(9))
                send_segments(connection, shuffled(pieces), len(turn[1:200]), by_server=turn[:1] == b"<")
                piece = Piece(8 * dice.randrange(4), dice.randbytes(dice.randrange(30)), ttl=dice.randrange(256))
                emit(capture, fragment_of(CLIENT, SERVER, piece, dice.random() < 0.7, dice.randrange(9)))
    capture.connect(Host("10.0.0.6"), SERVER, 80).exchange(http.request("/after"), RESPONSE)
    assert rows(read(tmp_path, capture), "http", "uri", "status_code").count(("/after", 404)) == 1
