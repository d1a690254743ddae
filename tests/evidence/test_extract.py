import gzip
import hashlib
import shutil
import struct
import subprocess
import tracemalloc
import zlib
from email.message import EmailMessage
from email.policy import SMTP
from random import Random

import pyarrow as pa
import pytest

from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.protocols.contents.decoding import ALLOWANCE
from forensic.scanning.extracting import extract
from forensic.scanning.options import Engine, ScanOptions
from forensic.scanning.scan import scan
from forensic.tables.storage import load_case, save_case
from samples.traffic import Capture, Host, http, smb, smb1
from tests.capture.files import CLIENT, SERVER, pcap, timed
from tests.cli.running import assert_refused, flagged, report, run
from tests.protocols.scripts import lines, record

TOOL = b"MZ\x90\0" + Random(1).randbytes(200_000)
NOTES = b"first line\r\n.second line\r\n--not a boundary\r\n=41 \xc3\xa9\r\n" * 3000


def sha(data):
    return hashlib.sha256(data).hexdigest()


def extracted(folder, capture, *columns, keep=True):
    """Each file's bytes, as kept on disk, and then these columns."""
    (folder / "in.pcap").write_bytes(pcap(timed(capture)))
    files = extract([folder / "in.pcap"], folder / "out", "csv", lambda done, total: None, keep=keep).tables["files"]
    rows = files.select("sha256", *columns).rows()
    contents = {name: (folder / "out/files" / name).read_bytes() for name, *_ in rows if keep}
    assert all(sha(data) == name for name, data in contents.items())
    return [(contents.get(name), *rest) for name, *rest in rows]


def download(body, uri="/a/tool%20x.exe?token=s3cret", status=200, **response):
    return record([b">" + http.request(uri), b"<" + http.response(status, body, **response)], 80)


def without_a_segment(capture, place=20):
    full = [at for at, (_, frame) in enumerate(capture.packets) if len(frame) > 1400]
    del capture.packets[full[place]]
    return capture


def form(**files):
    parts = [b'Content-Disposition: form-data; name="password"\r\n\r\ns3cret']
    parts += [b'Content-Disposition: form-data; filename="%b"\r\n\r\n%b' % (n.encode(), d) for n, d in files.items()]
    body = b"".join(b"--not\r\n%b\r\n" % part for part in parts) + b"--not--\r\n"
    headers = {"Content-Type": "multipart/form-data; boundary=not"}
    return record([b">" + http.request("/up", method="POST", headers=headers, body=body), b"<" + http.response()], 80)


@pytest.mark.parametrize("chunk_size", [None, 777])
@pytest.mark.parametrize(
    ("coding", "encode"),
    [
        ("identity", bytes),
        ("GZIP", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
        ("zstd", lambda data: pa.compress(data, "zstd", asbytes=True)),
        ("gzip, br", lambda data: pa.compress(gzip.compress(data), "brotli", asbytes=True)),
    ],
)
def test_a_download_is_decoded(tmp_path, coding, encode, chunk_size):
    capture = download(encode(TOOL), headers={"Content-Encoding": coding}, chunk_size=chunk_size)
    assert extracted(tmp_path, capture, "filename", "location", "mime_type", "sender", "client", "complete") == [
        (TOOL, "tool x.exe", "www.example.com/a/tool%20x.exe", "application/x-dosexec", SERVER.ip, CLIENT.ip, True)
    ]


@pytest.mark.parametrize(
    "fields",
    [
        b"Transfer-Encoding: gzip, chunked",
        b"Transfer-Encoding: chunked\r\nContent-Encoding:\r\n gzip\r\nVia: a,\r\n br",
        b"Transfer-Encoding: chunked\r\nContent-Range\r\nContent-Encoding : gzip",
        b"Content-Language: en\r\n" * 100 + b"Transfer-Encoding: chunked\r\nContent-Encoding: gzip",
    ],
)
def test_a_coding_is_found_however_the_headers_are_written(tmp_path, fields):
    packed = gzip.compress(TOOL)
    reply = b"HTTP/1.1 200 OK\r\n%s\r\n\r\n%x\r\n%s\r\n0\r\n\r\n" % (fields, len(packed), packed)
    assert extracted(tmp_path, record([b">" + http.request(), b"<" + reply], 80), "complete") == [(TOOL, True)]


@pytest.mark.parametrize(
    ("coding", "found"), [("Base64 (as ever)", (b"tool", None)), ("x-uuencode", (b"dG9vbA==", "not decoded"))]
)
def test_a_part_is_complete_only_in_a_known_coding(tmp_path, coding, found):
    body = f"--b\nContent-Type: a/b\nContent-Transfer-Encoding: {coding}\n\ndG9vbA==\n--b--".encode()
    request = http.request(method="POST", headers={"Content-Type": "multipart/mixed; boundary=b"}, body=body)
    assert extracted(tmp_path, record([b">" + request], 80), "flaw") == [found]


@pytest.mark.parametrize("uri", ["/reset-password/a9f8e7d6c5b4a3210", "/api/password=a9f%38", "/pwd/a9f8"])
def test_a_secret_at_the_end_of_a_url_is_no_files_name(tmp_path, uri):
    assert extracted(tmp_path, download(TOOL, uri), "filename") == [(TOOL, "<hidden 1>")]
    named = download(TOOL, "/pwd/a9f8", headers={"Content-Disposition": "attachment; filename=a.exe"})
    assert extracted(tmp_path, named, "filename") == [(TOOL, "a.exe")]


def test_a_name_in_a_character_set_that_cannot_be_is_kept_as_written(tmp_path):
    name = "=?\u0130?q?a.exe?="
    assert extracted(tmp_path, form(**{name: TOOL}), "filename") == [(TOOL, name)]


def test_uploads_are_files_and_a_forms_other_fields_are_not(tmp_path):
    found = extracted(tmp_path, form(tool=TOOL, notes=NOTES), "filename", "sender", "uploaded", "complete")
    assert found == [(TOOL, "tool", CLIENT.ip, True, True), (NOTES, "notes", CLIENT.ip, True, True)]
    put = record([b">" + http.request("/n.txt", method="PUT", body=NOTES) * 2], 80)
    assert extracted(tmp_path, put, "filename", "complete") == [(NOTES, "n.txt", True)] * 2


@pytest.mark.parametrize(
    ("span", "flaw", "total"),
    [("0-99/100", None, 100), ("0-99/500", "part of a file", 500), ("400-499/*", "part of a file", None)],
)
def test_a_range_is_incomplete_unless_it_is_everything(tmp_path, span, flaw, total):
    capture = download(TOOL[:100], status=206, headers={"Content-Range": f"bytes {span}"})
    assert extracted(tmp_path, capture, "flaw", "total_bytes") == [(TOOL[:100], flaw, total)]


def test_a_body_without_a_length_is_complete_only_if_the_server_is_seen_to_finish(tmp_path):
    capture = record([b">" + http.request(), b"<HTTP/1.0 200 OK\r\n\r\n" + TOOL], 80)
    assert extracted(tmp_path, capture, "complete") == [(TOOL, True)]
    del capture.packets[-3:]
    assert extracted(tmp_path, capture, "complete") == [(TOOL, False)]


def test_a_lost_reply_does_not_give_its_name_to_the_next(tmp_path):
    turns = [(b">" + http.request(f"/{name}"), b"<" + http.response(body=name.encode() * 99)) for name in "abc"]
    capture = record([turn for pair in turns for turn in pair], 80)
    capture.packets = [packet for packet in capture.packets if b"bbbbbb" not in packet[1]]
    assert extracted(tmp_path, capture, "filename") == [(b"a" * 99, "a"), (b"c" * 99, "c")]


def test_decompression_stops_at_its_limit_and_memory_stays_small(tmp_path):
    capture = download(gzip.compress(bytes(2 * ALLOWANCE), 9), headers={"Content-Encoding": "gzip"})
    tracemalloc.start()
    found = extracted(tmp_path, capture, "seen_bytes", "flaw", keep=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == [(None, ALLOWANCE, "decompression limit")]
    assert peak < ALLOWANCE / 2


def test_what_cannot_be_decoded_is_kept_as_sent(tmp_path):
    assert extracted(tmp_path, download(TOOL, headers={"Content-Encoding": "gzip"}), "flaw") == [(TOOL, "not decoded")]


def ftp(setup, command, data, *, active=False, before=(), client=CLIENT, server=SERVER):
    capture = Capture()
    with capture.connect(client, server, 21) as control:
        for turn in lines("<220 FTP", *setup, *before, f">{command}", "<150 Opening"):
            (control.send if turn[:1] == b">" else control.reply)(turn[1:])
        with capture.connect(*((server, client) if active else (client, server)), 5000) as channel:
            (channel.send if command.startswith("STOR") != active else channel.reply)(data)
        control.reply(b"226 Done\r\n")
    return capture


PASSIVE = (">PASV", "<227 Entering Passive Mode (172,16,0,9,19,136)")  # from behind NAT


@pytest.mark.parametrize("verb", ["RETR", "STOR"])
@pytest.mark.parametrize(
    "setup",
    [PASSIVE, (">EPSV", "<229 Ok (|||5000|)"), (">PORT 1,2,3,4,19,136", "<200 Ok"), (">EPRT |2|::1|5000|", "<200 Ok")],
)
def test_ftp_in_either_mode_and_direction(tmp_path, setup, verb):
    data = http.request() + TOOL  # whatever the file looks like
    capture = ftp(setup, f"{verb} pub/t.bin", data, active=setup[1] == "<200 Ok")
    sender = CLIENT if verb == "STOR" else SERVER
    found = extracted(tmp_path, capture, "source", "filename", "sender", "client", "complete")
    assert found == [(data, "FTP", "t.bin", sender.ip, CLIENT.ip, True)]


def test_an_ftp_listing_is_no_file_and_a_restart_is_a_part(tmp_path):
    assert extracted(tmp_path, ftp(PASSIVE, "LIST", NOTES)) == []
    restarted = ftp(PASSIVE, "RETR t", TOOL, before=(">REST 9", "<350 Ok"))
    assert extracted(tmp_path, restarted, "flaw") == [(TOOL, "part of a file")]


def mail(chunked=False):
    message, inner = EmailMessage(SMTP), EmailMessage(SMTP)
    inner.add_attachment(NOTES, "application", "x-notes", cte="quoted-printable", filename="r\xe9sum\xe9.txt")
    message.set_content("Hello")
    message.add_attachment(TOOL, "application", "octet-stream", filename="tool.exe")
    message.add_attachment(".one\n..two\n", cte="7bit", filename="dots")
    message.add_attachment(inner)
    text = bytes(message)
    script = lines("<220 mx ESMTP", ">EHLO pc", "<250 Hi", ">MAIL FROM:<a@x>", "<250 Ok", ">RCPT TO:<b@y>", "<250 Ok")
    if chunked:
        return record([*script, b">BDAT 9\r\n%bBDAT %d LAST\r\n%b" % (text[:9], len(text) - 9, text[9:])], 25)
    return record([*script, *lines(">DATA", "<354 Go"), b">" + text.replace(b"\n.", b"\n..") + b".\r\n"], 25)


@pytest.mark.parametrize("chunked", [False, True])
def test_mail_attachments_at_any_depth(tmp_path, chunked):
    assert extracted(tmp_path, mail(chunked), "filename", "complete") == [
        (TOOL, "tool.exe", True),
        (b".one\r\n..two\r\n", "dots", True),
        (NOTES, "r\xe9sum\xe9.txt", True),
    ]


def smb2_transfer(offsets, *, write, size=100_000):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, smb.PORT) as connection:
        session, handle = smb.Session(connection).login("ann").connect(r"\\files\C$"), b"h" * 16
        opened = struct.pack("<H46xQ8x16s8x", 89, 0 if write else len(TOOL), handle)
        session.exchange(smb.CREATE, smb.create_request(r"dir\tool.exe", write=write), opened)
        for offset in offsets:
            data = TOOL[offset : offset + size]
            if write:
                session.write(handle, data, offset)
            else:
                request = struct.pack("<H2xIQ16s17x", 49, size, offset, handle)
                session.exchange(smb.READ, request, struct.pack("<HHI8x", 17, 80, len(data)) + data)
        session.exchange(6, struct.pack("<H6x16s", 24, handle), struct.pack("<H58x", 60))
        session.connect(r"\\files\IPC$").write(session.open("pipe", write=True), b"no file")
    return capture


@pytest.mark.parametrize("write", [False, True])
def test_smb_pieces_are_put_together_by_offset(tmp_path, write):
    capture = smb2_transfer([50_000, 0, 10], write=write, size=160_000)
    found = extracted(tmp_path, capture, "filename", "location", "uploaded", "complete")
    assert found == [(TOOL, "tool.exe", r"\\files\C$\dir\tool.exe", write, True)]
    holed = extracted(tmp_path, smb2_transfer([0, 200_000], write=write), "flaw")
    assert holed == [(TOOL[:100_000] + TOOL[200_000:], "part of a file")]


def test_smb1_writes_and_reads(tmp_path):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, smb.PORT) as connection:
        session = smb1.Session(connection).login("ann").connect(r"\\files\C$")
        handle = session.open("tool.exe", write=True)
        for offset in range(0, len(TOOL), 60_000):
            session.write(handle, TOOL[offset : offset + 60_000], offset)
        session._exchange(0x04, (struct.pack("<H4x", handle), b""), (b"", b""))
        session.read(session.open("notes"), NOTES[:999])
    found = extracted(tmp_path, capture, "filename", "uploaded", "complete")
    assert found == [(TOOL, "tool.exe", True, True), (NOTES[:999], "notes", False, True)]


CARRIERS = {
    "http": lambda: download(TOOL),
    "chunked": lambda: download(TOOL, chunk_size=5000),
    "form": lambda: form(tool=TOOL),
    "ftp-data": lambda: ftp((">EPSV", "<229 Ok (|||5000|)"), "RETR t", TOOL),
    "mail": mail,
    "smb": lambda: smb2_transfer([0, 100_000, 200_000], write=False),
    "smb write": lambda: smb2_transfer([0, 100_000, 200_000], write=True),
}


@pytest.mark.parametrize("carrier", CARRIERS)
def test_a_file_that_lost_a_segment_is_never_called_complete(tmp_path, carrier):
    for place in (1, 70, 130):
        found = extracted(tmp_path, without_a_segment(CARRIERS[carrier](), place), "complete")
        assert [complete for data, complete in found if data.startswith(TOOL[:4])] == [False]


@pytest.mark.parametrize("carrier", CARRIERS)
def test_damaged_traffic_raises_nothing(tmp_path, carrier):
    dice, capture = Random(carrier), CARRIERS[carrier]()
    small = [(time, frame) for time, frame in capture.packets[:40] + capture.packets[-25:]]
    capture.packets = []
    for round_ in range(40):
        for time, frame in small:
            damaged = bytearray(frame)
            for _ in range(2 if len(frame) > 70 and dice.random() < 0.3 else 0):
                damaged[dice.randrange(66, min(len(frame), 400))] = dice.choice(b'\0\xff\n-=;*"9')
            capture.packets.append((time + 7200 * round_, bytes(damaged)))
    assert len(extracted(tmp_path, capture)) > 10


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
@pytest.mark.parametrize("carrier", ["http", "ftp-data"])
def test_tshark_recovers_the_same_bytes(tmp_path, carrier):
    ours = extracted(tmp_path, CARRIERS[carrier]())
    command = ["tshark", "-Qnr", tmp_path / "in.pcap", "--export-objects", f"{carrier},{tmp_path / 'theirs'}"]
    subprocess.run(command, check=True, capture_output=True)
    assert ours[0][0] in [file.read_bytes() for file in (tmp_path / "theirs").iterdir()]


def test_a_hostile_name_stays_text_and_reaches_no_path(tmp_path):
    path = form(**{"=../../[red]\x1b[2J\u202eexe.txt": TOOL}).write(tmp_path / "in.pcap")
    done = run("sshids", "extract", "-", "--out", tmp_path / "out", "--keep", stdin=path.read_bytes())
    assert "[red]" in done.stdout
    assert done.stdout.replace("\n", "").isprintable()
    written = {str(file.relative_to(tmp_path)) for file in tmp_path.rglob("*") if file.is_file()}
    assert written == {"in.pcap", "out/case.json", "out/files.csv", f"out/files/{sha(TOOL)}"}
    assert (tmp_path / "out/files" / sha(TOOL)).stat().st_mode & 0o177 == 0
    assert "\"'=../" in (tmp_path / "out/files.csv").read_text()
    assert load_case(tmp_path / "out").tables["files"]["sha256"].to_list() == [sha(TOOL)]


def test_nothing_else_is_overwritten_and_files_are_kept_only_on_request(tmp_path):
    extracted(tmp_path, download(TOOL), keep=False)
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["case.json", "files.csv"]
    save_case(read_case([tmp_path / "in.pcap"]), tmp_path / "case")
    with pytest.raises(InputError, match="holds a saved case"):
        extract([tmp_path / "in.pcap"], tmp_path / "case", "csv", lambda done, total: None, keep=False)
    with pytest.raises(InputError, match="holds the input"):
        extract([tmp_path / "in.pcap"], tmp_path, "csv", lambda done, total: None, keep=False)
    assert_refused(run("sshids", "extract", tmp_path / "case", "--out", tmp_path / "new"), "holds no packets")
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    "pasted",
    [
        sha(TOOL).upper(),
        f"{sha(TOOL)}  setup.zip",
        f"MD5 (setup.zip) = {hashlib.md5(TOOL).hexdigest()}",
        f"sha1:{hashlib.sha1(TOOL).hexdigest()}",
        f"Values,\r\nFile Name,SHA-256\r\nsetup.zip,{sha(TOOL)}\r\n",
    ],
    ids=["upper", "sha256sum", "bsd", "prefixed", "csv"],
)
def test_a_listed_hash_flags_the_client(tmp_path, pasted):
    capture = ftp((">PORT 1,2,3,4,19,136", "<200 Ok"), "RETR t.exe", TOOL, active=True)
    with capture.connect(Host("10.9.9.9"), SERVER, 80) as connection:
        connection.send(http.request(host="setup.zip"))
    (tmp_path / "listed").write_text(pasted)
    options = ScanOptions(engine=Engine.MISUSE, indicators=(tmp_path / "listed",))
    (node,) = scan([capture.write(tmp_path / "in.pcap")], options).flagged
    assert (node.id, node.leading[0].finding.targets) == (CLIENT.ip, (SERVER.ip,))
    assert "t.exe by FTP" in node.leading[0].finding.summary


def test_hashes_are_matched_in_a_pipe_and_said_to_be_unmatched_in_a_case_without_files(tmp_path):
    path, listed = download(TOOL).write(tmp_path / "in.pcap"), tmp_path / "listed"
    listed.write_text(sha(TOOL))
    piped = report("-", "--ioc", listed, stdin=path.read_bytes())
    assert (flagged(piped), piped["capture"]["files"][0]["path"]) == ([CLIENT.ip], "standard input")
    case = read_case([path])
    assert "files" not in case.tables
    save_case(case, tmp_path / "case")
    notes = scan([tmp_path / "case"], ScanOptions(engine=Engine.MISUSE, indicators=(listed,))).capture.notes
    assert "The input has nothing to match the listed hashes against." in notes


def test_a_name_cannot_hide_its_extension(tmp_path):
    capture, name = Capture(), f"invoice{'_' * 200}\u202efdp.exe"
    with capture.connect(CLIENT, SERVER, 80) as connection:
        named = {"Content-Disposition": f'attachment; filename="{name}"'}
        connection.exchange(http.request("/\u202e"), http.response(body=b"MZ", headers=named))
    done = run("sshids", "extract", capture.write(tmp_path / "in.pcap"), "--out", tmp_path / "out", COLUMNS="200")
    for text in (done.stdout, (tmp_path / "out/files.csv").read_text()):
        assert ("\u202e" in text, r"\u202efdp.exe" in text) == (False, True)
