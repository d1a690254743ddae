import pytest

from samples.traffic import dcerpc, smb, smb1
from samples.traffic.framing import prefixed

ADMIN, IPC = r"\\files\ADMIN$", r"\\files\IPC$"
PROGRAM = b"MZ\x90\0" + bytes(20_000)
BOTH_DIALECTS = pytest.mark.parametrize("dialect", [smb, smb1], ids=["smb2", "smb1"])


@BOTH_DIALECTS
@pytest.mark.parametrize(("port", "segment_size"), [(445, 1440), (4450, 7)])
def test_a_program_written_to_an_admin_share(scene, dialect, port, segment_size):
    session = dialect.Session(scene.connect(port, segment_size=segment_size)).login("ann").connect(ADMIN)
    handle = session.open("tööl.exe", write=True)
    session.write(handle, PROGRAM[:2000])
    session.write(handle, PROGRAM[2000:4000], 2000)
    session.read(session.open("notes.txt"), b"hello")
    assert scene.rows("smb_files", "action", "path", "name", "for_writing", "success", "mime_type") == [
        ("SMB::FILE_OPEN", ADMIN, "tööl.exe", True, True, None),
        ("SMB::FILE_WRITE", ADMIN, "tööl.exe", None, None, "application/x-dosexec"),
        ("SMB::FILE_OPEN", ADMIN, "notes.txt", False, True, None),
    ]
    assert scene.rows("conn", "service")[0].startswith("smb")
    assert not scene.notes()


@BOTH_DIALECTS
def test_refusals_are_rows_too(scene, dialect):
    session = dialect.Session(scene.connect(445)).login("ann", status=smb.LOGON_FAILURE).login("bob")
    session.connect(ADMIN, status=smb.ACCESS_DENIED).connect(IPC).open("svcctl", status=smb.ACCESS_DENIED)
    assert scene.rows("ntlm", "username", "domainname", "success") == [("ann", "CORP", False), ("bob", "CORP", True)]
    assert scene.rows("smb_mapping", "path", "share_type", "success") == [(ADMIN, None, False), (IPC, "PIPE", True)]
    assert scene.rows("smb_files", "action", "success") == [("SMB::PIPE_OPEN", False)]


def test_ntlm_names_both_machines(scene):
    smb.Session(scene.connect(445)).login("ann")
    columns = "hostname", "server_nb_computer_name", "server_dns_computer_name"
    assert scene.rows("ntlm", *columns) == [("DESK", "FILES", "files.corp.example")]


@BOTH_DIALECTS
@pytest.mark.parametrize("piece", [None, 4000, 5])
def test_calls_in_a_pipe_however_they_are_cut(scene, dialect, piece):
    session = dialect.Session(scene.connect(445)).connect(IPC)
    handle = session.open("anything", write=True)
    for request, answer in dcerpc.dialogue(dcerpc.SVCCTL, 15, 12, address=r"\pipe\ntsvcs"):
        if piece is None:
            session.transact(handle, request, answer)
            continue
        for at in range(0, len(request), piece):
            session.write(handle, request[at : at + piece])
        for at in range(0, len(answer), piece):
            session.read(handle, answer[at : at + piece])
    assert scene.rows("dce_rpc", "named_pipe", "endpoint", "operation", "fault") == [
        (r"\pipe\ntsvcs", "svcctl", "OpenSCManagerW", False),
        (r"\pipe\ntsvcs", "svcctl", "CreateServiceW", False),
    ]


def test_a_stub_is_not_taken_for_a_packet(scene):
    session = smb.Session(scene.connect(445)).connect(IPC)
    handle = session.open("svcctl")
    stream = dcerpc.request(15, stub=b"\x05" * 36) + dcerpc.request(12, call=3)
    for at in range(0, len(stream), 5):
        session.write(handle, stream[at : at + 5])
    assert scene.rows("dce_rpc", "operation") == ["OpenSCManagerW", "CreateServiceW"]


def test_two_pipes_keep_their_own_interfaces_with_pending_answers(scene):
    session = smb.Session(scene.connect(445), is_slow=True).connect(IPC)
    handles = session.open("lsass"), session.open("lsass")
    for step in zip(dcerpc.dialogue(dcerpc.SAMR, 13), dcerpc.dialogue(dcerpc.LSARPC, 15), strict=True):
        for handle, pair in zip(handles, step, strict=True):
            session.transact(handle, *pair)
    assert scene.rows("dce_rpc", "operation", "fault") == [
        ("SamrEnumerateUsersInDomain", False),
        ("LsarLookupSids", False),
    ]


def test_without_the_bind_the_pipe_names_the_interface(scene):
    smb.Session(scene.connect(445)).connect(IPC).call("SRVSVC", dcerpc.dialogue(dcerpc.SRVSVC, 15)[1:])
    assert scene.rows("dce_rpc", "endpoint", "operation") == [("srvsvc", "NetrShareEnum")]


def test_a_capture_that_joins_midway(scene):
    session = smb.Session(scene.connect(445)).connect(IPC)
    handle = session.open("svcctl")
    scene.capture.packets.clear()
    for request, answer in dcerpc.dialogue(dcerpc.SVCCTL, 19):
        session.write(handle, request)
        session.read(handle, answer)
    assert scene.rows("dce_rpc", "operation", "fault") == [("StartServiceW", False)]
    assert scene.rows("smb_files", "action") == []


@BOTH_DIALECTS
def test_the_client_side_alone_gives_shares_and_names(scene, dialect):
    session = dialect.Session(scene.connect(445)).connect(ADMIN)
    session.write(session.open("tool.exe", write=True), PROGRAM)
    scene.keep_client_only()
    assert scene.rows("smb_files", "path", "name", "success") == [(ADMIN, "tool.exe", None)] * 2


def test_a_compound_writes_to_the_file_that_it_opens(scene):
    session = smb.Session(scene.connect(445)).connect(ADMIN)
    session.compound(
        (smb.CREATE, smb.create_request("a.exe", write=True)),
        (smb.WRITE, smb.write_request(smb.LAST_OPENED, PROGRAM * 10)),
        (smb.CREATE, smb.create_request("b.exe", write=True)),
        (smb.WRITE, smb.write_request(smb.LAST_OPENED, PROGRAM)),
    )
    assert scene.rows("smb_files", "action", "path", "name") == [
        (f"SMB::FILE_{action}", ADMIN, name) for name in ("a.exe", "b.exe") for action in ("OPEN", "WRITE")
    ]
    assert not scene.notes()


def test_renaming_and_deleting(scene):
    session = smb.Session(scene.connect(445)).connect(ADMIN)
    handle = session.open("a.txt", write=True)
    session.rename(handle, "a.exe")
    session.delete(handle)
    assert scene.rows("smb_files", "action", "name", "prev_name")[1:] == [
        ("SMB::FILE_RENAME", "a.exe", "a.txt"),
        ("SMB::FILE_DELETE", "a.exe", None),
    ]


def test_reading_goes_on_after_a_gap(scene):
    connection = scene.connect(445)
    session = smb.Session(connection).connect(ADMIN)
    connection.client.seq += 500
    session.open("after.txt")
    assert scene.rows("smb_files", "path", "name") == [(ADMIN, "after.txt")]


def test_a_malformed_message_costs_itself_alone_and_is_noted(scene):
    session = smb.Session(scene.connect(445)).connect(ADMIN)
    session.exchange(smb.CREATE, smb.create_request("lost.txt")[:-4], b"", smb.ACCESS_DENIED)
    session.open("kept.txt")
    assert scene.rows("smb_files", "name") == ["kept.txt"]
    assert "malformed or cut off: 1." in scene.notes()


def test_encrypted_messages_are_noted(scene):
    sealed = prefixed(4, b"\xfdSMB" + bytes(200))
    scene.connect(445).exchange(sealed, sealed)
    assert "not judged: 2." in scene.notes()
    assert scene.rows("conn", "service") == ["smb"]
