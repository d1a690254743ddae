"""Messages that are malformed, or made to cost far more than their size."""

import struct

import pytest

from forensic.protocols.abridging import LONGEST_REPEATED
from samples.traffic import dcerpc, kerberos, ldap, smb, smb1
from samples.traffic.framing import prefixed
from samples.traffic.ntlm import wide

LEFT_OUT = "Protocol messages left out as malformed or cut off: 1."


def test_a_long_name_is_whole_once_and_keeps_its_ends_after_that(scene):
    share, name = "\\\\files\\" + "s" * 20_000 + "\\ADMIN$", "n" * 20_000 + ".exe"
    session = smb.Session(scene.connect(smb.PORT)).connect(share)
    handle = session.open(name, write=True)
    session.write(handle, b"MZ")
    session.delete(handle)
    assert scene.rows("smb_mapping", "path") == [share]
    paths, names = zip(*scene.rows("smb_files", "path", "name"), strict=True)
    assert names == (name, *["n" * 512 + "…" + "n" * 508 + ".exe"] * 2)
    assert set(paths) == {share[:512] + "…" + share[-512:]}


def test_a_long_rpc_address_is_not_repeated_in_every_call(scene):
    connection = scene.connect(49700).exchange(dcerpc.bind(dcerpc.SVCCTL), dcerpc.bind_ack("7" * 30_000))
    connection.send(dcerpc.request(12) * 3)
    assert [len(pipe) for pipe in scene.rows("dce_rpc", "named_pipe")] == [LONGEST_REPEATED + 1] * 3


def test_an_endless_smb1_chain_is_cut_and_counted(scene):
    links = b"".join(b"\4\x75\0" + struct.pack("<H6x", 32 + 11 * (place + 1)) for place in range(500))
    connection = scene.connect(smb.PORT).send(prefixed(4, b"\xffSMB\x75" + bytes(27) + links + wide("x")))
    smb1.Session(connection).connect(r"\\files\C$")
    assert scene.rows("smb_mapping", "path")[16:] == [r"\\files\C$"]
    assert LEFT_OUT in scene.notes()


def test_a_malformed_packet_in_a_pipe_does_not_hide_the_call_after_it(scene):
    session = smb.Session(scene.connect(smb.PORT)).connect(r"\\files\IPC$")
    bind = bytearray(dcerpc.bind(dcerpc.SVCCTL))
    bind[24] = 9  # contexts
    session.write(session.open("svcctl", write=True), bytes(bind) + dcerpc.request(12))
    assert scene.rows("dce_rpc", "operation") == ["CreateServiceW"]
    assert LEFT_OUT in scene.notes()


def smb_request(body):
    return prefixed(4, b"\xfeSMB@" + bytes(7) + b"\5" + bytes(51) + body)


# A table, a sound message, and one whose length is right and whose content is not.
STREAMS = {
    "smb": ("smb_files", smb_request(smb.create_request("a")), smb_request(b"\x39\0")),
    "smb's mark": ("smb_files", smb_request(smb.create_request("a")), prefixed(4, b"\xfeXYZ" + bytes(90))),
    "rpc": ("dce_rpc", dcerpc.request(12), dcerpc.request(12)[:8] + b"\x10" + bytes(7)),
    "rpc's version": ("dce_rpc", dcerpc.request(12), b"\x09" + dcerpc.request(12)[1:]),
    "kerberos": ("kerberos", kerberos.framed(kerberos.error(6)), kerberos.framed(b"\x6a\2\x30\0")),
    "ldap": ("ldap", ldap.bind("ann", "x"), bytes.fromhex("3005 020101 6000")),
    "ldap's operation": ("ldap", ldap.bind("ann", "x"), bytes.fromhex("3005 020101 0400")),
}


@pytest.mark.parametrize("together", [False, True], ids=["in segments of their own", "in one segment"])
@pytest.mark.parametrize(("table", "sound", "malformed"), STREAMS.values(), ids=STREAMS)
def test_a_malformed_message_costs_itself_alone(scene, table, sound, malformed, together):
    connection = scene.connect(4000)
    for data in [sound + malformed + sound] if together else [sound, malformed, sound]:
        connection.send(data)
    assert len(scene.rows(table, "frame")) == 2
    assert LEFT_OUT in scene.notes()
