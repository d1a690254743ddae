"""What must hold for every stream parser that the scripts cover."""

from random import Random

import pytest

from samples.traffic import Capture, tls
from tests.capture.files import CLIENT, SERVER, read
from tests.protocols.scripts import BY_TABLE, lines, play, service


def timeless(case, table):
    return case.tables[table].drop("ts", "frame", "uid", "rtt", strict=False).rows()


@pytest.mark.parametrize("table", BY_TABLE)
def test_rows_do_not_depend_on_where_segments_end(tmp_path, table):
    whole = play(tmp_path, BY_TABLE[table])
    assert timeless(whole, table)
    rng = Random(1)
    cuttings = [play(tmp_path, BY_TABLE[table], segment_size=size) for size in (1, 2, 3, 7, 31)]
    for _ in range(5):
        cuts = [(turn, rng.randint(1, len(turn))) for turn in BY_TABLE[table]]
        cuttings.append(play(tmp_path, [part for turn, at in cuts for part in (turn[:at], turn[:1] + turn[at:])]))
    for case in cuttings:
        assert service(case) == service(whole)
        assert all(timeless(case, name) == timeless(whole, name) for name in BY_TABLE)


def mutated(rng, data, donors):
    data = bytearray(data)
    for _ in range(rng.choice([0, 0, 1, 3])):
        at = rng.randrange(len(data) + 1)
        filler = rng.choice([b"", b"\n", b"\xff" * 4, b"\0" * 4, b"a" * 5000, rng.randbytes(3), rng.choice(donors)[1:]])
        data[at : at + rng.choice([0, 1, 4, 40])] = filler
    return bytes(data)


@pytest.mark.parametrize("table", BY_TABLE)
def test_damaged_conversations_are_read_to_the_end(tmp_path, table):
    rng, capture, count = Random(2), Capture(), 80
    donors = [turn for script in BY_TABLE.values() for turn in script]
    for _ in range(count):
        port = rng.choice([21, 22, 23, 25, 110, 143, 502, 4444, 6667])
        with capture.connect(CLIENT, SERVER, port, handshake=rng.random() < 0.7) as connection:
            for turn in BY_TABLE[table]:
                from_client = (turn[:1] == b">") ^ (rng.random() < 0.05)
                (connection.client if from_client else connection.server).seq += rng.random() < 0.05
                (connection.send if from_client else connection.reply)(mutated(rng, turn[1:], donors), acked=False)
    case = read(tmp_path, capture)
    assert case.tables["conn"].height == count
    assert case.tables[table].height


@pytest.mark.parametrize(
    ("script", "name"),
    [
        (lines("<220 ready", ">AUTH TLS", "<234 Go"), "ftp"),
        (lines("<220 ready", ">EHLO pc", "<250 hi", ">STARTTLS", "<220 Go"), "smtp"),
        (lines("<+OK ready", ">STLS", "<+OK Go"), "pop3"),
        (lines("<* OK ready", ">a STARTTLS", "<a OK Go"), "imap"),
        (lines(">CAP LS", ">STARTTLS", "<:irc 670 * :Go"), "irc"),
    ],
)
@pytest.mark.parametrize("size", [1, 1440])
def test_starttls_hands_over(tmp_path, script, name, size):
    case = play(
        tmp_path, [*script, b">" + tls.client_hello("mail.example"), b"<" + tls.server_hello()], segment_size=size
    )
    assert service(case) == f"{name},ssl"
    assert case.tables["ssl"]["server_name"].to_list() == ["mail.example"]
    assert case.tables["smtp"]["tls"].to_list() == [True] * (name == "smtp")


def test_an_endless_line_does_not_hide_the_next(tmp_path):
    case = play(tmp_path, lines("<220 ready", ">USER " + "A" * 200_000, "<500 No", ">USER bob", "<331 Yes"))
    assert case.tables["ftp"].select("user", "reply_code").rows() == [("A" * 80, 500), ("bob", 331)]
