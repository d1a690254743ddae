from tests.capture.files import SERVER, rows
from tests.protocols.scripts import IRC, lines, play, service


def test_commands_and_orders_without_passwords(tmp_path):
    case = play(tmp_path, IRC)
    assert service(case) == "irc"
    assert rows(case, "irc", "nick", "user", "command", "value", "addl", "is_orig") == [
        (None, None, "NICK", "bot1", None, True),
        ("bot1", None, "USER", "u", "h s Real Name", True),
        ("bot1", "u", "JOIN", "#c", None, True),
        ("bot1", "u", "TOPIC", "#c", "!scan", False),
        ("bot1", "u", "PRIVMSG", "#c", "!udp 10.0.0.9", False),
        ("bot1", "u", "PRIVMSG", "NickServ", None, True),
    ]


def test_a_capture_that_starts_at_an_order(tmp_path):
    case = play(tmp_path, lines("<:boss!b@h PRIVMSG #c :go"), handshake=False)
    assert rows(case, "irc", "id.resp_h", "addl") == [(SERVER.ip, "go")]
