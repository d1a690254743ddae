"""Sound conversations in the protocols of a Windows network."""

from itertools import chain

from samples.traffic import Connection, dcerpc, kerberos, ldap, ntlm, rdp, smb, smb1
from samples.traffic.der import element, octets, sequence
from samples.traffic.framing import prefixed

from .conversations import Scene
from .packets import TCP, UDP
from .scripting import exchanges, over_tcp

_CALLS = dcerpc.dialogue(dcerpc.SVCCTL, 12)


def _files(connection: Connection) -> None:
    session = smb.Session(connection, is_slow=True).connect(r"\\files\ADMIN$")
    handle = session.open("tool.exe", write=True)
    session.write(handle, b"MZ" + bytes(30))
    session.write(handle, b"more", 32)
    session.read(handle, b"MZ")
    session.rename(handle, "bücher.exe")
    session.delete(handle)
    session.exchange(
        smb.SET_INFO, bytes.fromhex("2100 0114 08000000 6000") + bytes(6) + handle + b"\x09" + bytes(7), b"\2\0"
    )
    session.exchange(6, b"\x18" + bytes(7) + handle, b"\x3c" + bytes(59))
    session.compound((smb.CREATE, smb.create_request("a")), (smb.WRITE, smb.write_request(smb.LAST_OPENED, b"x")))


def _old_files(connection: Connection) -> None:
    session = smb1.Session(connection).login("ann").connect(r"\\files\C$")
    handle = session.open("tool.exe", write=True)
    session.write(handle, b"MZ" + bytes(30))
    session.read(handle, b"MZ")


def _old_pipe(connection: Connection) -> None:
    session = smb1.Session(connection).connect(r"\\files\IPC$")
    handle = session.open("svcctl", write=True)
    for request, answer in _CALLS:
        session.transact(handle, request, answer)


def _pipe(connection: Connection) -> None:
    smb.Session(connection).login("ann").connect(r"\\files\IPC$").call("svcctl", _CALLS)


def _old_message(command: int, words: str, data: bytes = b"", *, is_reply: bool = False) -> bytes:
    header, packed = b"\xffSMB" + bytes([command, 0, 0, 0, 0, is_reply << 7]) + bytes(22), bytes.fromhex(words)
    return prefixed(4, header + bytes([len(packed) // 2]) + packed + len(data).to_bytes(2, "little") + data)


def smb_scenes() -> list[Scene]:
    rare = exchanges(
        TCP,
        smb.PORT,
        _old_message(0x73, "ff" + "00" * 23, ntlm.authenticate("ann")) + _old_message(0x2D, "ff00000000000100", b"a\0"),
        _old_message(0x2D, "ff000000 0140" + "00" * 10, is_reply=True),
        _old_message(0x07, "0000", b"\4a\0\4b\0") + _old_message(0x06, "0000", b"\4b\0") + _old_message(0x04, "0140"),
        _old_message(0x04, "", is_reply=True),
    )
    return [[rare], *(over_tcp(smb.PORT, talk) for talk in (_files, _pipe, _old_files, _old_pipe))]


def rpc_scenes() -> list[Scene]:
    bind = (
        dcerpc.bind(dcerpc.SAMR, dcerpc.DRSUAPI, token=ntlm.negotiate()),
        dcerpc.bind_ack("1", token=ntlm.challenge()),
    )
    call = dcerpc.auth3(ntlm.authenticate("ann")) + dcerpc.request(3), dcerpc.fault()
    mapping = exchanges(TCP, dcerpc.MAPPER_PORT, *chain(*dcerpc.mapping(dcerpc.SVCCTL, 49700)))
    return [[exchanges(TCP, 49700, *bind, *call)], [mapping, exchanges(TCP, 49700, *_CALLS[1])]]


def kerberos_scenes() -> list[Scene]:
    login = kerberos.as_request("ann"), kerberos.error(25), kerberos.as_request("ann"), kerberos.as_reply("ann")
    ticket = kerberos.tgs_request("cifs/files"), kerberos.tgs_reply("ann", "cifs/files")
    return [[exchanges(UDP, 88, *login)], [exchanges(TCP, 88, *map(kerberos.framed, ticket * 2))]]


def ldap_scenes() -> list[Scene]:
    substrings = element(0xA4, octets("cn"), sequence(octets("a", 0x80), octets("b", 0x81)))
    condition = ldap.all_of(ldap.equals("a", "b"), element(0xA2, ldap.present("c")), ldap.has_bits("d", 4), substrings)
    search = ldap.search(condition, ["cn"]), ldap.search_results(["CN=a", "CN=b"])
    challenge = ldap.sasl_bind(ntlm.negotiate()), ldap.bind_result(14, token=ntlm.challenge())
    answer = ldap.sasl_bind(ntlm.authenticate("ann")), ldap.bind_result()
    return [
        [exchanges(TCP, 389, ldap.bind("ann", "secret"), ldap.bind_result(49), *search)],
        [exchanges(TCP, 389, *challenge, *answer, *map(ldap.signed, search))],
        [exchanges(UDP, 389, *search)],
    ]


def rdp_scenes() -> list[Scene]:
    core = bytes.fromhex("02f080 7f65 00") + b"Duca\x40\x01\xc0" + bytes(22) + ntlm.wide("DESK").ljust(32, b"\0")
    connect, accept = (
        b"\3\0" + (4 + len(each)).to_bytes(2) + each for each in (core, bytes.fromhex("02f0807f66030a0100"))
    )
    return [
        [exchanges(TCP, 3389, rdp.request("ann"), rdp.confirm(0), connect, accept)],
        [exchanges(TCP, 3389, rdp.request(), rdp.refusal(5))],
    ]
