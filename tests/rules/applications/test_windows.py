import pytest

from samples.traffic import Host, dcerpc, kerberos, ldap, smb
from tests.rules.applications.cast import DESK, INTRUDER, SERVER, fetch

CALLS = [
    ("psexec", dcerpc.SVCCTL, [15, 12, 19]),
    ("psexec", dcerpc.SVCCTL, [15, 16, 11]),
    ("wmi-exec", dcerpc.WBEM_SERVICES, [6, 24]),
    ("remote-task", dcerpc.TASK_SCHEDULER, [1]),
    ("remote-task", dcerpc.ATSVC, [0]),
    ("dcsync", dcerpc.DRSUAPI, [0, 16, 12, 3]),
    ("credential-dump", dcerpc.WINREG, [2, 6, 20]),
    ("zerologon", dcerpc.NETLOGON, [4, 26] * 20),
    ("coerced-authentication", dcerpc.EFSRPC, [0]),
    ("smb-exploit", dcerpc.SRVSVC, [31]),
    ("ad-recon", dcerpc.SAMR, [0, 7, 13]),
    ("ad-recon", dcerpc.SRVSVC, [12]),
    ("ad-recon", dcerpc.LSARPC, [44, *[15] * 20]),
    ("ad-recon", dcerpc.EPMAPPER, [2]),
]


def session(capture, client, share):
    return smb.Session(capture.connect(client, SERVER, 445)).login("kim").connect(rf"\\files\{share}")


def call(capture, client, server, interface, *operations):
    connection = capture.connect(client, server, 49667)
    for request, response in dcerpc.dialogue(interface, *operations):
        connection.exchange(request, response)


@pytest.mark.parametrize(("behaviour", "interface", "operations"), CALLS)
def test_calls_in_a_pipe_or_over_ipv6(capture, verdict, behaviour, interface, operations):
    other = Host("fd00::67")
    session(capture, INTRUDER, "IPC$").call("pipe", dcerpc.dialogue(interface, *operations))
    call(capture, other, Host("fd00::30"), interface, *operations)
    flagged = verdict(capture).flagged
    assert {node.addresses[0] for node in flagged} == {INTRUDER.ip, other.ip}
    assert all(behaviour in {each.finding.behaviour for each in node.evidence} for node in flagged)


def test_a_sign_in_monitoring_and_replication_are_quiet(capture, verdict):
    call(capture, DESK, SERVER, dcerpc.NETLOGON, 4, 26, 29)
    call(capture, DESK, SERVER, dcerpc.SAMR, 64, 6, 5, 7, 17, 34, 36, 39, 16)
    call(capture, DESK, SERVER, dcerpc.DRSUAPI, 0, 12, 1)
    call(capture, DESK, SERVER, dcerpc.SRVSVC, 15, 16)
    call(capture, DESK, SERVER, dcerpc.WBEM_SERVICES, 20)
    controller = Host("10.0.0.31")
    capture.exchange(DESK, controller, 88, kerberos.as_request("kim"), kerberos.as_reply("kim"))
    call(capture, controller, SERVER, dcerpc.DRSUAPI, 0, 3)
    verdict(capture).is_quiet()


@pytest.mark.parametrize(
    ("share", "name", "flagged"),
    [
        ("ADMIN$", "x.exe", True),
        ("c$", r"Windows\Temp\x.dll", True),
        ("C$", r"Backup\x.exe", False),
        ("apps", "x.exe", False),
    ],
)
def test_programs_written_to_shares(capture, verdict, share, name, flagged):
    files = session(capture, INTRUDER, share)
    files.write(files.open(name, write=True), b"MZ" + bytes(100))
    assert bool(verdict(capture).flagged) == flagged


def test_winrm(capture, verdict):
    fetch(capture, INTRUDER, SERVER, "/wsman", port=5985, method="POST", user_agent="WinRM", body=bytes(900))
    verdict(capture).blames(INTRUDER.ip, "winrm-exec")


@pytest.mark.parametrize(
    ("services", "offered", "flagged"),
    [
        (["MSSQLSvc/db"], [kerberos.RC4], True),
        (["MSSQLSvc/db", "HTTP/wiki", "backup/vault"], [kerberos.AES256, kerberos.RC4], True),
        (["MSSQLSvc/db"], [kerberos.AES256, kerberos.RC4], False),
        (["cifs/a", "ldap/b", "host/c", "cifs/d"], [kerberos.RC4], False),
    ],
)
def test_rc4_tickets(capture, verdict, services, offered, flagged):
    for service in services:
        reply = kerberos.tgs_reply("kim", service, cipher=kerberos.RC4)
        capture.exchange(INTRUDER, SERVER, 88, kerberos.tgs_request(service, ciphers=offered), reply)
    assert bool(verdict(capture).flagged) == flagged


def test_as_rep_roasting(capture, verdict):
    request = kerberos.as_request("svc", preauthenticated=False, ciphers=[kerberos.RC4])
    capture.exchange(INTRUDER, SERVER, 88, request, kerberos.as_reply("svc", reply_cipher=kerberos.RC4))
    verdict(capture).blames(INTRUDER.ip, "asrep-roast")


@pytest.mark.parametrize(
    "condition", [ldap.present("servicePrincipalName"), ldap.has_bits("userAccountControl", 2**22)]
)
def test_a_search_for_weak_accounts(capture, verdict, condition):
    capture.connect(INTRUDER, SERVER, 389).exchange(ldap.search(condition), ldap.search_results(["svc"]))
    verdict(capture).blames(INTRUDER.ip, "ad-recon")


def test_memory_grooming(capture, verdict):
    for _ in range(12):
        capture.connect(INTRUDER, SERVER, 445).send(b"\0\0\xff\xf7\xfeSMB" + bytes(124))
    verdict(capture, as_conn_log=True).blames(INTRUDER.ip, "smb-exploit")
