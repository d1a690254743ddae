import pytest

from samples.traffic import ftp
from tests.rules.applications.cast import BOTH_VERSIONS, DESK, INTRUDER, LANGUAGE, OLD_BROWSER, OUTSIDE, SERVER, fetch

# What the shell says first, then a command and its output.
SHELLS = [
    (b"Microsoft Windows [Version 6.1.7601]\r\n\r\nC:\\Temp>", b"dir\n", b"dir\r\n Volume in drive C\r\n"),
    (b"", b"id\n", b"uid=33(www-data) gid=33(www-data)\n"),
    (b"", b"whoami\r\n", b"corp\\kim\r\nPS C:\\Users\\kim> "),
    (b"\x1b]0;kim@desk: ~\x07\x1b[01;32mkim@desk\x1b[00m:\x1b[01;34m~\x1b[00m$ ", b"ls\n", b"ls\nnotes\n"),
    (b"", b"pwd\nls\n", b"/var/www\nindex.php\n"),
]


@pytest.mark.parametrize(("greeting", "command", "output"), SHELLS)
@pytest.mark.parametrize(("client", "server", "port"), [(*BOTH_VERSIONS[1], 443), (DESK, INTRUDER, 9001)])
def test_reverse_shell(capture, verdict, client, server, port, greeting, command, output):
    capture.connect(client, server, port).send(greeting).wait(4).reply(command).send(output)
    verdict(capture).blames(client.ip, "reverse-shell")


@pytest.mark.parametrize(("greeting", "command", "output"), SHELLS)
def test_a_bind_shell_ranks_its_host_above_its_user(capture, verdict, greeting, command, output):
    capture.connect(INTRUDER, SERVER, 4444).reply(greeting).wait(4).send(command).reply(output)
    assert [node.addresses[0] for node in verdict(capture).flagged] == [SERVER.ip, INTRUDER.ip]


@pytest.mark.parametrize(("stage", "order", "answer"), [(180_000, 200, 300), (0, 48, 900)])
def test_encrypted_reverse_shell(capture, verdict, stage, order, answer):
    noise = capture.rng.randbytes
    connection = capture.connect(DESK, INTRUDER, 4444).reply(noise(stage))
    for pause in (3, 11, 2, 40, 7):
        connection.wait(pause).reply(noise(order)).send(noise(answer))
    verdict(capture).blames(DESK.ip, "reverse-shell")


def test_a_feed_that_its_server_pushes_is_quiet(capture, verdict):
    connection = capture.connect(DESK, OUTSIDE, 9878).send(capture.rng.randbytes(300))
    for pause in (3, 11, 2, 40, 7):
        connection.wait(pause).reply(capture.rng.randbytes(20_000)).send(bytes(8))
    verdict(capture).is_quiet()


@pytest.mark.parametrize(
    ("nick", "order", "port", "flagged"),
    [
        ("{USA|W7}qhzkd", "hello", 6667, True),
        ("qhzkd", "!* UDP 198.51.100.7 80 120", 6667, True),
        ("qhzkd", "hello", 8080, True),
        ("kim", "!seen ann", 6667, False),
    ],
)
def test_irc(capture, verdict, nick, order, port, flagged):
    connection = capture.connect(DESK, OUTSIDE, port)
    connection.exchange(f"NICK {nick}\r\nUSER a 0 * :a\r\n".encode(), f":irc.example 001 {nick} :Hi\r\n".encode())
    connection.exchange(b"JOIN #room\r\n", f":op!op@example PRIVMSG #room :{order}\r\n".encode())
    assert bool(verdict(capture).flagged) == flagged


@pytest.mark.parametrize(
    ("uri", "host", "agent"),
    [
        ("/a/index.php", OUTSIDE.ip, None),
        ("/img/x.php", "bakery.example.com", OLD_BROWSER),
        ("/", "qz.top", OLD_BROWSER),
    ],
)
def test_a_single_check_in(capture, verdict, uri, host, agent):
    fetch(capture, DESK, OUTSIDE, uri, method="POST", host=host, user_agent=agent, body=capture.rng.randbytes(200))
    verdict(capture).blames(DESK.ip, "c2-http")


def test_a_check_in_on_the_lan(capture, verdict):
    fetch(capture, DESK, INTRUDER, "/news.php", method="POST", user_agent=OLD_BROWSER, body=capture.rng.randbytes(200))
    verdict(capture).blames(DESK.ip, "c2-http")


def test_a_script_host_that_fetches_a_program_on_the_lan(capture, verdict):
    fetch(capture, DESK, INTRUDER, "/a", host=INTRUDER.ip, user_agent="CertUtil URL Agent", reply=b"MZ" + bytes(200))
    verdict(capture).blames(DESK.ip, "malware-download")


def test_forms_and_telemetry_are_quiet(capture, verdict):
    form = LANGUAGE | {"Referer": f"http://{OUTSIDE.ip}/"}
    fetch(capture, DESK, OUTSIDE, "/login.php", method="POST", host=OUTSIDE.ip, headers=form, body=b"user=kim")
    fetch(capture, DESK, OUTSIDE, "/log", method="POST", host=OUTSIDE.ip, user_agent="Chat/8", body=bytes(range(200)))
    fetch(capture, DESK, OUTSIDE, "/setup.exe", reply=b"MZ" + bytes(200))
    verdict(capture).is_quiet()


def test_a_program_named_as_a_picture(capture, verdict):
    fetch(capture, DESK, OUTSIDE, "/logo.png", reply=b"MZ" + bytes(200))
    verdict(capture).blames(DESK.ip, "malware-download")


@pytest.mark.parametrize(("name", "flagged"), [("PW_kim-DESK_2024_05_01.html", True), ("index.html", False)])
def test_ftp_upload(capture, verdict, name, flagged):
    with capture.connect(DESK, OUTSIDE, 21) as connection:
        ftp.login(connection, "site", "secret")
        ftp.command(connection, f"STOR {name}", "226 Done")
    with capture.connect(DESK, OUTSIDE, 50021, segment_size=30_000) as data:
        data.send(capture.rng.randbytes(1_100_000))
    assert bool(verdict(capture).flagged) == flagged


def test_a_large_upload_in_an_unknown_protocol(capture, verdict):
    with capture.connect(DESK, OUTSIDE, 50021, segment_size=30_000) as data:
        data.send(capture.rng.randbytes(1_100_000))
    verdict(capture, as_conn_log=True).blames(DESK.ip, "exfiltration")


@pytest.mark.parametrize(("subject", "flagged"), [("Keystrokes | DESK", True), ("Minutes of the meeting", False)])
def test_mail(capture, verdict, subject, flagged):
    connection = capture.connect(DESK, OUTSIDE, 587).reply(b"220 mail.example ESMTP\r\n")
    for line in ("EHLO desk", "MAIL FROM:<a@example.com>", "RCPT TO:<a@example.com>"):
        ftp.command(connection, line, "250 OK")
    ftp.command(connection, "DATA", "354 Go on")
    ftp.command(connection, f"Subject: {subject}\r\n\r\ntext\r\n.", "250 OK")
    assert bool(verdict(capture).flagged) == flagged


@pytest.mark.parametrize("name", ["KIM-PC_W617601.8F3A", "1_DESKTOP-4K2J9QX_W10"])
def test_machine_name_joined_to_other_fields(capture, verdict, name):
    fetch(capture, DESK, OUTSIDE, f"/tag/{name}/81/", host=OUTSIDE.ip, user_agent="test")
    verdict(capture).blames(DESK.ip, "c2-http")
