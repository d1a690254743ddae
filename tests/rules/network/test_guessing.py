from base64 import b64encode

import pytest

from samples.traffic import ftp, http, kerberos, rdp, smb, ssh
from tests.rules.network.cast import ATTACKER, BOTH_VERSIONS, DESK, SERVER, only_from


def ssh_guess(connection, n, right=False):
    ssh.login(connection, failures=int(not right), succeeds=right)


def ftp_guess(connection, n, right=False):
    ftp.login(connection, "admin", f"guess{n}", succeeds=right)
    connection.wait(1)


def telnet_guess(connection, n, right=False):
    connection.reply(b"\xff\xfd\x18\xff\xfd\x1f").send(b"\xff\xfc\x18\xff\xfc\x1f").reply(b"box login: ")
    connection.exchange(b"root\r\n", b"root\r\nPassword: ").send(f"guess{n}\r\n".encode()).wait(2)
    connection.reply(b"\r\nWelcome\r\nroot@box:~# " if right else b"\r\nLogin incorrect\r\nbox login: ")


def smtp_guess(connection, n, right=False):
    connection.reply(b"220 mail ESMTP\r\n").exchange(b"EHLO desk\r\n", b"250-mail\r\n250 AUTH PLAIN\r\n")
    token = b64encode(f"\0sales\0guess{n}".encode())
    connection.exchange(b"AUTH PLAIN " + token + b"\r\n", b"235 Accepted\r\n" if right else b"535 Refused\r\n")


def basic_guess(connection, n, right=False):
    header = {"Authorization": "Basic " + b64encode(f"admin:guess{n}".encode()).decode()}
    connection.exchange(http.request(headers=header), http.response(200 if right else 401))


def form_guess(connection, n):
    body = f'{{"email": "a@example.com", "password": "guess{n}"}}'.encode()
    connection.exchange(http.request("/api/v1/token", method="POST", body=body), http.response())


def smb_guess(connection, n):
    connection.exchange(
        b"\0\0\0\x64\xfeSMB\x40" + bytes(95), b"\0\0\0\x82\xfeSMB\x40" + bytes(11) + b"\x01" + bytes(113)
    )
    smb.Session(connection).login("administrator", status=smb.LOGON_FAILURE)


def rdp_guess(connection, n):
    connection.exchange(rdp.request("admin"), rdp.confirm())
    ssh.exchange(connection, 1100, 1500)


def repeat(capture, guess, port, numbers, *, client=ATTACKER, server=SERVER, pause=1):
    for n in numbers:
        with capture.wait(pause).connect(client, server, port) as connection:
            guess(connection, n)


READABLE = [
    (ssh_guess, 22, "ssh-bruteforce"),
    (ssh_guess, 50022, "ssh-bruteforce"),
    (ftp_guess, 21, "ftp-bruteforce"),
    (telnet_guess, 23, "telnet-bruteforce"),
    (smtp_guess, 587, "smtp-bruteforce"),
    (basic_guess, 8080, "http-bruteforce"),
]


@pytest.mark.parametrize(("client", "server"), BOTH_VERSIONS)
@pytest.mark.parametrize(
    ("guess", "port", "behaviour"),
    [*READABLE, (form_guess, 80, "http-bruteforce"), (rdp_guess, 3389, "rdp-bruteforce")],
)
def test_a_dozen_slow_guesses(capture, verdict, client, server, guess, port, behaviour):
    repeat(capture, guess, port, range(12), client=client, server=server, pause=30)
    verdict(capture).blames(client.ip, behaviour)


@pytest.mark.parametrize(("guess", "port", "behaviour"), READABLE)
def test_a_success_after_failures_weighs_more(capture, verdict, guess, port, behaviour):
    repeat(capture, guess, port, range(12))
    failing = verdict(capture).blames(ATTACKER.ip, behaviour)
    with capture.connect(ATTACKER, SERVER, port) as connection:
        guess(connection, 99, right=True)
    assert verdict(capture).blames(ATTACKER.ip, "guessed-password") > failing + 0.05


@pytest.mark.parametrize(("guess", "port"), [case[:2] for case in READABLE])
def test_a_few_typos_are_ordinary(capture, verdict, guess, port):
    repeat(capture, guess, port, range(4), client=DESK, pause=8)
    with capture.connect(DESK, SERVER, port) as connection:
        guess(connection, 99, right=True)
    verdict(capture).is_quiet()


@pytest.mark.parametrize(("guess", "port"), [(ftp_guess, 21), (smtp_guess, 25), (basic_guess, 80), (form_guess, 80)])
def test_one_old_password_is_ordinary(capture, verdict, guess, port):
    repeat(capture, guess, port, [1] * 45, client=DESK)
    verdict(capture).is_quiet()


@pytest.mark.parametrize(
    ("guess", "port", "behaviour"),
    [
        (ssh_guess, 22, "ssh-bruteforce"),
        (rdp_guess, 3389, "rdp-bruteforce"),
        (ftp_guess, 21, "ftp-bruteforce"),
        (telnet_guess, 23, "telnet-bruteforce"),
        (smb_guess, 445, "password-guessing"),
    ],
)
def test_by_shape_alone(capture, verdict, guess, port, behaviour):
    repeat(capture, guess, port, range(45))
    verdict(capture, as_conn_log=True).blames(ATTACKER.ip, behaviour)


@pytest.mark.parametrize(("guess", "port", "behaviour"), [READABLE[0], READABLE[2], READABLE[5]])
def test_one_direction_only(capture, verdict, guess, port, behaviour):
    repeat(capture, guess, port, range(12))
    verdict(only_from(capture, ATTACKER)).blames(ATTACKER.ip, behaviour)


def test_scripted_ssh_is_ordinary(capture, verdict):
    repeat(capture, lambda connection, n: ssh_guess(connection, n, right=True), 22, range(40), client=DESK)
    verdict(capture).is_quiet()
    verdict(capture, as_conn_log=True).is_quiet()


def test_smb_guessing(capture, verdict):
    repeat(capture, smb_guess, 445, range(16))
    verdict(capture).blames(ATTACKER.ip, "smb-bruteforce")


def test_smb_spraying(capture, verdict):
    def spray(connection, n):
        smb.Session(connection).login(f"user{n}", status=smb.LOGON_FAILURE)

    repeat(capture, spray, 445, range(6), pause=300)
    verdict(capture).blames(ATTACKER.ip, "smb-spray")


def ask_for_ticket(capture, user, reply, *, preauthenticated=True):
    request = kerberos.as_request(user, preauthenticated=preauthenticated)
    capture.wait(2).exchange(ATTACKER, SERVER, kerberos.PORT, request, reply)


@pytest.mark.parametrize("code", [kerberos.UNKNOWN_CLIENT, kerberos.PREAUTH_FAILED])
def test_kerberos_spraying(capture, verdict, code):
    for n in range(6):
        ask_for_ticket(capture, f"user{n}", kerberos.error(code))
    verdict(capture).blames(ATTACKER.ip, "kerberos-spray")


def test_a_terminal_servers_users_are_ordinary(capture, verdict):
    for n in range(40):
        ask_for_ticket(capture, f"user{n}", kerberos.error(kerberos.PREAUTH_REQUIRED), preauthenticated=False)
        if n % 5 == 0:
            ask_for_ticket(capture, f"user{n}", kerberos.error(kerberos.PREAUTH_FAILED))
        ask_for_ticket(capture, f"user{n}", kerberos.as_reply(f"user{n}"))
    verdict(capture).is_quiet()
