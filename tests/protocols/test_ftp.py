import pytest

from tests.capture.files import SERVER, read, rows
from tests.protocols.scripts import FTP, lines, play, record, service


def test_every_command_has_its_final_reply(tmp_path):
    case = play(tmp_path, FTP)
    assert service(case) == "ftp"
    assert rows(case, "ftp", "user", "password", "command", "arg", "reply_code") == [
        ("bob", None, "USER", "bob", 331),
        ("bob", "wrong", "PASS", None, 530),
        ("eve", None, "USER", "eve", 331),
        ("eve", "s3cret", "PASS", None, 230),
        ("eve", "s3cret", "RETR", "a b.txt", 226),
        ("eve", "s3cret", "NOOP", None, 200),
        ("eve", "s3cret", "unknown", None, 500),
    ]


@pytest.mark.parametrize("port", [21, 2121])
def test_a_capture_that_starts_at_a_reply(tmp_path, port):
    case = play(tmp_path, lines("<331 Password?", ">PASS x", "<530 No."), port, handshake=False)
    assert rows(case, "ftp", "id.resp_h", "command", "reply_code") == [(SERVER.ip, "PASS", 530)]


def test_a_client_that_does_not_wait_for_the_greeting(tmp_path):
    case = play(tmp_path, lines(">USER a\r\nPASS b", "<220 Hello\r\n331 More\r\n230 In"))
    assert rows(case, "ftp", "command", "reply_code") == [("USER", 331), ("PASS", 230)]


def test_a_lost_reply_does_not_shift_the_others(tmp_path):
    capture = record(lines("<220 Hello", ">USER a", "<331 More", ">PASS b", "<530 No"), 21)
    capture.packets = [packet for packet in capture.packets if b"331 More" not in packet[1]]
    assert rows(read(tmp_path, capture), "ftp", "command", "reply_code") == [("USER", None), ("PASS", 530)]
