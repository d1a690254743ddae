import gzip
import io
import shutil
import struct
import subprocess

import pytest
import zeekscript

from forensic.bundled import ZEEK_SCRIPTS
from forensic.errors import InputError
from forensic.zeek.joining import join_captures
from forensic.zeek.logs import read_logs
from forensic.zeek.runner import run_zeek, write_logs
from samples.traffic import Capture, Host, http
from tests.zeek.make_fixtures import SAMPLES, fixture_of

needs_zeek = pytest.mark.skipif(not shutil.which("zeek"), reason="Zeek is not installed")
A, B = Host("10.0.0.1"), Host("10.0.0.2")


def pcap(*frames, order="<", magic=0xA1B2C3D4, link_type=1):
    header = struct.pack(order + "IHH8xII", magic, 2, 4, 65535, link_type)
    return header + b"".join(struct.pack(order + "IIII", 9, 7, len(frame), len(frame)) + frame for frame in frames)


def written(folder, *contents):
    paths = [folder / f"part{n}" for n in range(len(contents))]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    return paths


@pytest.mark.parametrize("script", sorted(ZEEK_SCRIPTS.glob("*.zeek")), ids=lambda script: script.name)
def test_our_scripts_are_sound_and_formatted(script):
    parsed, formatted = zeekscript.Script(script), io.BytesIO()
    assert parsed.parse()
    parsed.format(formatted)
    assert formatted.getvalue() == script.read_bytes(), "run: zeek-format -i zeek_scripts/*.zeek"


def test_a_syntax_error_is_named_with_its_line(tmp_path):
    (script := tmp_path / "mine.zeek").write_text("event zeek_init()\n\t{\n\tprint 1 +;\n\t}\n")
    with pytest.raises(InputError, match=r"mine\.zeek, line 3: \w"):
        run_zeek(SAMPLES[:1], [script])


def test_a_missing_zeek_is_one_line(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"^Zeek is not installed[^\n]*$"):
        run_zeek(SAMPLES[:1])


def test_captures_are_joined_whatever_their_byte_order_and_up_to_a_cut(tmp_path):
    parts = written(tmp_path, pcap(b"one", b"cut")[:-1], gzip.compress(pcap(b"two", order=">")))
    files, notes = join_captures(parts, joined := io.BytesIO())
    assert joined.getvalue()[24:] == b"".join(struct.pack("<IIII", 9, 7000, 3, 3) + data for data in (b"one", b"two"))
    assert [file.frames for file in files] == [1, 1]
    assert "cut short or damaged after frame 1" in notes[0]


def test_captures_of_different_link_types_are_refused(tmp_path):
    with pytest.raises(InputError, match="mergecap"):
        join_captures(written(tmp_path, pcap(b"a"), pcap(b"b", link_type=101)), io.BytesIO())


@needs_zeek
def test_a_fault_that_only_zeek_finds_is_one_line(tmp_path):
    (script := tmp_path / "mine.zeek").write_text("event zeek_init()\n\t{\n\tprint nothing;\n\t}\n")
    with pytest.raises(InputError, match=r"^Zeek failed: error in .*mine\.zeek, line 3: unknown identifier[^\n]*$"):
        run_zeek(SAMPLES[:1], [script])


@needs_zeek
def test_the_fixtures_have_the_columns_that_the_package_logs():
    fresh, kept = run_zeek(SAMPLES[:1]).tables, read_logs([fixture_of(SAMPLES[0])]).tables
    assert fresh["arp"].equals(kept["arp"])
    assert all(set(rows.columns) <= set(fresh[name].columns) for name, rows in kept.items())


@needs_zeek
def test_rotated_files_are_one_capture(tmp_path):
    capture = Capture(vlan=7)
    with capture.connect(A, B, 80) as connection:
        connection.send(b"POST /a%20b HTTP/1.1\r\nHost: x\r\nCookie: s=1\r\nContent-Length: 4\r\n\r\na\tb\xff")
        connection.reply(http.response(body=b"hello"))
    whole = capture.write(tmp_path / "whole").read_bytes()
    cut = 24 + 16 + struct.unpack_from("<I", whole, 32)[0]
    case = run_zeek(written(tmp_path, whole[:cut], gzip.compress(whole[:24] + whole[cut:])))
    assert case.health.notes == ()
    assert case.tables["conn"].select("conn_state", "vlan", "last_frame").rows() == [("SF", 7, case.health.packets)]
    assert case.tables["http"].select("raw_uri", "cookie", "request_body").rows() == [("/a%20b", "s=1", r"a\x09b\xff")]
    assert case.tables["modbus"].is_empty()
    assert {"address", "values", "asked"} <= set(case.tables["modbus"].columns)


@needs_zeek
def test_aodv_and_olsr_hellos_are_logged(tmp_path):
    me, other = A.packed_ip, B.packed_ip
    capture = Capture()
    capture.udp(A, B, 654, struct.pack(">I4sI4sI", 2 << 24, me, 9, me, 2000), source_port=654)
    hello = struct.pack(">HH BBH4sBBH I BxH4s", 28, 1, 1, 0x86, 24, me, 1, 0, 5, 0, 6, 8, other)
    capture.udp(A, B, 698, hello, source_port=698)
    for port in (654, 698):
        capture.udp(A, B, port, b"\x01\x00", source_port=port)
    assert write_logs([capture.write(tmp_path / "mesh")], [], tmp_path)[1] == []
    rows = [line.split("\t")[7:] for line in (tmp_path / "routing.log").read_text().splitlines() if line[0] != "#"]
    assert rows == [
        ["aodv", "hello", A.ip, A.ip, "-", "9", "-", "0", "2.0", "-", "-"],
        ["olsr", "hello", A.ip, "-", "5", "-", "-", "0", "6.0", B.ip, "F"],
    ]


@needs_zeek
def test_the_package_for_sensors_logs_no_secret_and_handles_no_packet(tmp_path):
    capture = Capture()
    with capture.connect(A, B, 80) as connection:
        connection.send(b"POST / HTTP/1.1\r\nCookie: hunter2\r\nContent-Length: 7\r\n\r\nhunter2")
    subprocess.run(["zeek", "-C", "-r", capture.write(tmp_path / "web"), ZEEK_SCRIPTS], cwd=tmp_path, check=True)
    logs = "".join(log.read_text() for log in tmp_path.glob("*.log"))
    assert "raw_uri" in logs
    assert "hunter2" not in logs
    assert "size_mean" not in logs


@needs_zeek
def test_a_segment_with_no_length_of_its_own_is_measured(tmp_path):
    ip = struct.pack(">BxH4xBB2x4s4s", 0x45, 0, 64, 6, A.packed_ip, B.packed_ip)
    segment = struct.pack(">HHIIBBH4x", 4000, 80, 1, 1, 0x50, 0x18, 100) + bytes(3000)
    case = run_zeek(written(tmp_path, pcap(B.packed_mac + A.packed_mac + b"\x08\x00" + ip + segment)))
    assert case.health.notes == ()
    assert case.tables["conn"].select("size_max", "orig_data_pkts").rows() == [(3040, 1)]
