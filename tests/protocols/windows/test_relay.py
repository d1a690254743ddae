"""What holds for every protocol that is parsed behind the relay."""

import gc
import gzip
import shutil
import subprocess
import sys
from random import Random

import pytest

from forensic.capture import batches, draining
from forensic.inputs import read_case
from forensic.protocols.ntlm import Login
from samples.traffic import dcerpc, dhcp, dns, kerberos, ldap, ntlm, rdp, smb, smb1

TABLES = "smb_mapping", "smb_files", "dce_rpc", "ntlm", "kerberos", "ldap", "ldap_search", "rdp", "dhcp"
PAYLOAD_START = 54


def every_protocol(scene):
    for dialect in (smb1, smb):
        with scene.connect(445) as connection:
            session = dialect.Session(connection).login("ann").connect(r"\\files\IPC$")
            pipe = session.open("svcctl")
            for request, answer in dcerpc.dialogue(dcerpc.SVCCTL, 12, address="pipe"):
                session.transact(pipe, request, answer)
                session.write(pipe, request)
                session.read(pipe, answer)
            file = session.connect(r"\\files\C$").open("a.exe", write=True)
            session.write(file, b"MZ" + bytes(99))
            if dialect is smb:
                session.rename(file, "b.exe")
                session.compound((smb.CREATE, smb.create_request("c")), (smb.WRITE, smb.write_request(file, b"d")))
    with scene.connect(135) as connection:
        connection.exchange(dcerpc.bind(dcerpc.SAMR, token=ntlm.negotiate()), dcerpc.bind_ack(token=ntlm.challenge()))
        connection.send(dcerpc.auth3(ntlm.authenticate("ann")))
        for request, answer in dcerpc.mapping(dcerpc.SVCCTL, 50000):
            connection.exchange(request, answer)
    with scene.connect(88) as connection:
        connection.exchange(*map(kerberos.framed, (kerberos.tgs_request("a/b"), kerberos.tgs_reply("ann", "a/b"))))
    scene.exchange(88, kerberos.as_request("ann"), kerberos.error(kerberos.PREAUTH_FAILED))
    search = ldap.search(ldap.all_of(ldap.equals("a", "b"), ldap.has_bits("c", 1)), ["cn"])
    with scene.connect(389) as connection:
        connection.exchange(ldap.sasl_bind(ntlm.authenticate("ann")), ldap.bind_result())
        connection.exchange(ldap.signed(search), ldap.signed(ldap.search_results(["a", "b"])))
    scene.exchange(389, search, ldap.search_results(["a"]))
    scene.connect(3389).exchange(rdp.request("ann"), rdp.confirm()).close()
    dhcp.lease(scene.capture, scene.client, scene.server, "desk")


def test_tables_do_not_depend_on_batches(scene, monkeypatch):
    every_protocol(scene)
    whole = scene.case()
    monkeypatch.setattr(batches, "_BATCH_SIZE", 100)
    monkeypatch.setattr(draining, "_WORTH_WAKING", 1)
    scene.path.write_bytes(gzip.compress(scene.path.read_bytes()))  # a plain file is not read in these batches
    in_pieces = read_case([scene.path])
    assert not whole.health.notes
    for name in TABLES:
        assert whole.tables[name].height
        assert whole.tables[name].equals(in_pieces.tables[name])


def test_state_goes_when_its_flow_ends(scene):
    for _ in range(50):
        with scene.connect(445) as connection:
            smb.Session(connection).login("ann")
    gc.collect()
    gc.disable()
    try:
        assert scene.case().tables["ntlm"].height == 50
        assert not any(isinstance(thing, Login) for thing in gc.get_objects())
    finally:
        gc.enable()


def test_dpkt_is_not_imported_until_it_is_needed(scene):
    dns.lookup(scene.capture, scene.client, scene.server, "example.com", "192.0.2.1")
    script = "import sys, pathlib, forensic.inputs as i; i.read_case([pathlib.Path(sys.argv[1])]); print(*sys.modules)"
    command = [sys.executable, "-c", script, scene.capture.write(scene.path)]
    assert "dpkt" not in subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


@pytest.mark.parametrize("seed", range(4))
def test_damaged_traffic_is_read_to_its_end(scene, seed):
    every_protocol(scene)
    sound, dice = scene.capture.packets, Random(seed)
    scene.capture.packets = []
    for copy in range(150):
        for time, frame in sound:
            damaged = bytearray(frame)
            if len(frame) > PAYLOAD_START + 8 and dice.random() < 0.2:
                for _ in range(dice.randint(1, 6)):
                    value = dice.choice([0, 1, 0x7F, 0x80, 0x84, 0xFF, dice.randrange(256)])
                    damaged[dice.randrange(PAYLOAD_START, len(frame))] = value
                if dice.random() < 0.2:
                    del damaged[dice.randrange(PAYLOAD_START, len(frame)) :]
            scene.capture.packets.append((time + 1000 * copy, bytes(damaged)))
    case = read_case([scene.capture.write(scene.path)])
    assert all(case.tables[name].height >= 75 for name in TABLES)
    assert any("malformed or cut off" in note for note in case.health.notes)


@pytest.mark.skipif(not shutil.which("tshark"), reason="tshark is not installed")
def test_wireshark_reads_the_same_names_in_these_messages(scene):
    every_protocol(scene)
    fields = "smb.path", "smb2.tree", "smb2.filename", "ntlmssp.auth.username", "svcctl.opnum", "kerberos.CNameString"
    fields += "ldap.baseObject", "rdp.rt_cookie", "epm.proto.tcp_port"
    command = ["tshark", "-nr", scene.capture.write(scene.path), "-Tfields", *(f"-e{field}" for field in fields)]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    seen = [set(column) for column in zip(*(line.split("\t") for line in lines), strict=True)]
    expected = r"\\files\C$", r"\\files\C$", "a.exe", "ann", "12", "ann", ldap.BASE, "Cookie: mstshash=ann", "50000"
    assert [field for field, value, column in zip(fields, expected, seen, strict=True) if value not in column] == []
