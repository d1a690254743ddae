import shutil
import struct
import subprocess
from hashlib import sha256

import pytest

from samples.traffic import Capture, tls
from tests.capture.files import CLIENT, SERVER, read, rows


def greeted(tmp_path, hello, size=1440):
    capture = Capture()
    capture.connect(CLIENT, SERVER, 4443, segment_size=size).send(hello).reply(tls.server_hello())
    return read(tmp_path, capture)


def hello_with(ciphers, extensions):
    listed = b"".join(struct.pack("!HH", kind, len(data)) + data for kind, data in extensions)
    suites = struct.pack(f"!{len(ciphers) + 1}H", 2 * len(ciphers), *ciphers)
    body = b"\3\3" + bytes(33) + suites + b"\1\0" + struct.pack("!H", len(listed)) + listed
    return tls.record(22, b"\1" + len(body).to_bytes(3) + body)


def test_a_whole_handshake(tmp_path):
    capture = Capture()
    tls.handshake(capture.connect(CLIENT, SERVER, 443))
    columns = ["server_name", "version", "client_alpn", "established", "resumed"]
    assert rows(read(tmp_path, capture), "ssl", *columns) == [("www.example.com", "TLSv13", "h2", True, False)]


@pytest.mark.parametrize("size", [1, 536])
def test_a_hello_may_span_segments_and_records(tmp_path, size):
    hello = tls.client_hello(extensions={21: bytes(1500)})
    in_records = b"".join(tls.record(22, hello[at : at + 100]) for at in range(5, len(hello), 100))
    whole = rows(greeted(tmp_path, hello, 9000), "ssl", "server_name", "ja3", "ja4")
    assert rows(greeted(tmp_path, in_records, size), "ssl", "server_name", "ja3", "ja4") == whole


def test_ja4_sorts_and_leaves_out_grease(tmp_path):
    extensions = [
        (0x1A1A, b""),
        (43, b"\4\x2a\x2a\3\4"),
        (16, b"\0\3\2h2"),
        (13, b"\0\4\x08\4\4\3"),
        (0, b"\0\4\0\0\1a"),
    ]
    case = greeted(tmp_path, hello_with([0x6A6A, 0xC02B, 0x1301, 0x7777], extensions))
    digests = [sha256(text).hexdigest()[:12] for text in (b"1301,7777,c02b", b"000d,002b_0804,0403")]
    assert rows(case, "ssl", "ja4") == ["_".join(["t13d0304h2", *digests])]


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_ja3_is_wiresharks(tmp_path):
    case = greeted(tmp_path, tls.client_hello(ciphers=[0x6A6A, 0x1301, 0x7777]))
    fields = ["-e", "tls.handshake.ja3", "-e", "tls.handshake.ja3s"]
    command = ["tshark", "-r", tmp_path / "input", "-d", "tcp.port==4443,tls", "-T", "fields", *fields]
    expected = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()
    assert rows(case, "ssl", "ja3", "ja3s") == [tuple(expected)]


def test_a_certificate_is_listed_once_however_often_it_is_sent(tmp_path):
    capture = Capture()
    for _ in range(2):
        reply = tls.server_hello(version=0x0303) + tls.certificate(b"leaf", b"root")
        capture.connect(CLIENT, SERVER, 443).exchange(tls.client_hello(version=0x0303), reply)
    case, digests = read(tmp_path, capture), [sha256(text).hexdigest() for text in (b"leaf", b"root")]
    assert rows(case, "ssl", "cert_chain_fps") == [digests] * 2
    assert rows(case, "x509", "fingerprint", "host_cert") == list(zip(digests, [True, False], strict=True))
