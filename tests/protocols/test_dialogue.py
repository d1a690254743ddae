from random import Random

import pytest

from samples.traffic import http
from tests.capture.files import rows
from tests.protocols.scripts import SHELL, lines, play, service


def test_a_shell(tmp_path):
    case = play(tmp_path, SHELL)
    ((sent, received, orig_first, turns),) = rows(case, "dialogue", "orig_text", "resp_text", "orig_first", "turns")
    assert sent.replace("\\x0a", "\n") == ("sh-5.1$ " + "some words\n" * 90)[:512]
    assert received.replace("\\x0a", "\n") == "cat notes\n" + "id\n" * 20
    assert (orig_first, turns, service(case)) == (True, 43, None)


@pytest.mark.parametrize(
    ("script", "connect", "name"),
    [
        (lines("<+OK ready", ">USER bob", "<+OK", ">PASS s3cret", "<+OK"), {}, "pop3"),
        (lines(">USER bob", "<+OK", ">PASS s3cret", "<+OK"), {"port": 110, "handshake": False}, "pop3"),
        (lines("<* OK ready", ">a LOGIN bob s3cret", "<a OK"), {}, "imap"),
        ([b">" + http.request("/")], {"segment_size": 1}, "http"),
        ([b"<" + b"<p>the end of a page</p>\n" * 900, b">" + http.request("/")], {"handshake": False}, "http"),
        ([b">" + Random(0).randbytes(300), b"<" + Random(1).randbytes(3000)], {}, None),
    ],
)
def test_protocols_and_binary_data_stay_out(tmp_path, script, connect, name):
    case = play(tmp_path, script, **connect)
    assert service(case) == name
    assert case.tables["dialogue"].is_empty()
    assert case.tables["ftp"].is_empty()


def test_a_false_greeting_does_not_hide_a_shell(tmp_path):
    case = play(tmp_path, [b"<220 ready\n", b">whoami\n", b"<root\n"])
    assert rows(case, "dialogue", "orig_text", "resp_text") == [("whoami\\x0a", "root\\x0a")]
