import bz2
import gzip
import lzma
import random
import shutil
import struct
import subprocess
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise

import pyarrow as pa
import pytest

from forensic.capture import compression
from forensic.errors import InputError
from forensic.inputs import read_case
from samples.traffic import Capture
from tests.capture.files import (
    CLIENT,
    SERVER,
    START,
    block,
    contents,
    enhanced,
    interface,
    mixed_traffic,
    pcap,
    pcapng,
    read,
    rows,
    section,
    timed,
    web_visit,
)

CONTAINERS = {
    "big-endian": lambda packets: pcap(packets, order=">"),
    "nanoseconds": lambda packets: pcap(packets, nanoseconds=True),
    "modified": lambda packets: pcap(packets, modified=True),
    "pcapng": pcapng,
    "big-endian pcapng in nanoseconds": lambda packets: pcapng(packets, ">", 9),
    "two sections": lambda packets: pcapng(packets[:50]) + pcapng(packets[50:], ">", 9),
    "joined with cat": lambda packets: pcap(packets[:50]) + pcapng(packets[50:99]) + pcap(packets[99:], order=">"),
}
COMPRESSORS = {
    "gzip": gzip.compress,
    "bzip2": lambda data: bz2.compress(data, 1),
    "xz": lzma.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


def datagram(port):
    capture = Capture()
    capture.udp(CLIENT, SERVER, port, b"hello")
    return capture.packets[0][1]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("container", CONTAINERS)
def test_the_container_changes_no_table(tmp_path, container, seed):
    packets = mixed_traffic(seed)
    case = read(tmp_path, CONTAINERS[container](packets))
    assert contents(case) == contents(read(tmp_path, packets))
    assert (case.health.packets, case.health.notes) == (len(packets), ())


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("compressor", COMPRESSORS)
def test_compression_changes_no_table(tmp_path, compressor, seed):
    data, compress = pcap(mixed_traffic(seed)), COMPRESSORS[compressor]
    cut = random.Random(seed).randrange(1, len(data))
    expected = contents(read(tmp_path, data))
    assert contents(read(tmp_path, compress(data))) == expected
    assert contents(read(tmp_path, compress(data[:cut]) + compress(data[cut:]))) == expected


@pytest.mark.parametrize("seed", range(6))
def test_rotation_changes_no_table(tmp_path, seed):
    packets, dice = mixed_traffic(seed), random.Random(seed)
    cuts = [0, *sorted(dice.sample(range(1, len(packets)), 4)), len(packets)]
    folder = tmp_path / "rotated"
    folder.mkdir()
    for name, start, end in zip(dice.sample("abcde", 5), cuts, cuts[1:], strict=False):
        data = dice.choice([pcap, pcapng])(packets[start:end])
        (folder / name).write_bytes(dice.choice([bytes, gzip.compress])(data))
    case = read_case([folder])
    assert contents(case) == contents(read(tmp_path, packets))
    assert [file.frames for file in case.health.files] == [b - a for a, b in pairwise(cuts)]


def test_each_interface_has_its_own_link_type_resolution_and_offset(tmp_path):
    cooked = struct.pack("!HHH8s", 0, 1, 6, CLIENT.packed_mac) + datagram(2)[12:]
    data = section() + interface() + interface(113, resolution=9, offset=100) + interface(101, resolution=0x80 | 10)
    data += enhanced(START, datagram(1)) + enhanced(START * 1000, cooked, 1)
    data += enhanced(START // 10**6 * 1024 + 512, datagram(3)[14:], 2)
    times = [time.timestamp() - START / 1e6 for time in rows(read(tmp_path, data), "conn", "ts")]
    assert times == [0, 100, 0.5]


def test_simple_blocks_are_read_and_odd_comments_do_no_harm(tmp_path):
    comment = struct.pack("<HH4s4x", 1, 4, b"\xff\xfe\xfd\xfc")
    simple = block(3, struct.pack("<I", len(datagram(2))) + datagram(2))
    case = read(tmp_path, section() + interface() + enhanced(START, datagram(1), options=comment) + simple)
    assert rows(case, "conn", "id.resp_p", "orig_bytes") == [(1, 5), (2, 5)]


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_frames_are_numbered_as_wireshark_numbers_them(tmp_path):
    custom, names = block(0xBAD, struct.pack("<I", 32473) + b"data"), block(4, bytes(4))
    data = (
        section() + interface() + custom + enhanced(START, datagram(1)) + names + custom + enhanced(START, datagram(2))
    )
    case = read(tmp_path, data)
    command = ["tshark", "-r", tmp_path / "input", "-Y", "udp", "-T", "fields", "-e", "frame.number"]
    listed = subprocess.run(command, capture_output=True, check=True).stdout.split()
    assert rows(case, "conn", "first_frame") == list(map(int, listed)) == [2, 4]
    assert (case.health.packets, case.health.start) == (2, datetime(2024, 5, 1, 9, tzinfo=UTC))


@pytest.mark.parametrize("container", [pcap, pcapng])
@pytest.mark.parametrize("extra", [5, 40])
def test_a_cut_capture_gives_what_is_there_and_says_so(tmp_path, container, extra):
    packets = timed(web_visit())
    case = read(tmp_path, container(packets)[: len(container(packets[:5])) + extra])
    assert (case.health.packets, rows(case, "http", "uri")) == (5, ["/page"])
    assert "cut short after frame 5" in case.health.notes[0]


@pytest.mark.parametrize("compressor", COMPRESSORS)
def test_a_cut_compressed_capture_gives_what_is_there(tmp_path, compressor):
    dice = random.Random(0)
    packets = [(START + number, datagram(7) + dice.randbytes(1000)) for number in range(600)]
    data = COMPRESSORS[compressor](pcap(packets))
    health = read(tmp_path, data[: len(data) * 3 // 4]).health
    assert 300 < health.packets < 460
    assert "cut short" in health.notes[0]


@pytest.mark.parametrize("container", [pcap, pcapng])
def test_damage_does_not_hide_later_traffic(tmp_path, container):
    packets = [(START + port, datagram(port)) for port in range(1, 6)]
    data, at = bytearray(container(packets)), len(container(packets[:2]))
    data[at : at + 16] = b"\xff" * 16
    case = read(tmp_path, bytes(data))
    assert rows(case, "conn", "id.resp_p") == [1, 2, 4, 5]
    assert case.health.notes[0].startswith("Damaged bytes skipped")


@pytest.mark.parametrize("container", [pcap, pcapng])
@pytest.mark.parametrize("snap", [None, 44])
def test_no_flipped_bit_in_a_records_header_costs_more_than_its_neighbours(tmp_path, container, snap):
    packets = [(START + port, datagram(port)) for port in range(1, 13)]
    write = partial(pcap, snap=snap) if container is pcap else container
    start = len(write(packets[:3]))
    for bit in range(0 if container is pcap else 32, 128 if container is pcap else 64):
        data = bytearray(write(packets))
        data[start + bit // 8] ^= 1 << bit % 8
        assert set(rows(read(tmp_path, bytes(data)), "conn", "id.resp_p")) >= {1, 2, 3, *range(7, 13)}, bit


@pytest.mark.parametrize(
    ("wire", "pause"),
    [(len, 0), (lambda frame: len(frame) - 16, 0), (len, 40 * 86400 * 10**6)],
    ids=["usual", "with trailers", "weeks later"],
)
def test_reading_goes_on_after_a_stretch_of_noise(tmp_path, wire, pause):
    packets = [(START + port + pause * (port > 3), datagram(port)) for port in range(1, 8)]
    data = pcap(packets[:3], wire=wire) + random.Random(0).randbytes(5001) + pcap(packets[3:], wire=wire)[24:]
    case = read(tmp_path, data)
    assert rows(case, "conn", "id.resp_p") == list(range(1, 8))
    assert case.health.notes[0].startswith("Damaged bytes skipped: 5,001.")


def test_snapped_frames_that_lie_weeks_apart_are_no_damage(tmp_path):
    packets = [(START + port * 40 * 86400 * 10**6, datagram(port)) for port in range(1, 6)]
    assert rows(read(tmp_path, pcap(packets, snap=44)), "conn", "id.resp_p") == list(range(1, 6))


@pytest.mark.parametrize("compressor", ["bzip2", "zstd"])
def test_a_decompression_bomb_is_refused(tmp_path, monkeypatch, compressor):
    monkeypatch.setattr(compression, "ALLOWANCE", 1 << 20)
    with pytest.raises(InputError, match="input: it expands over 10,000 times"):
        read(tmp_path, COMPRESSORS[compressor](pcap(timed(web_visit())[:1]) + bytes(16 << 20)))


def test_captured_length_may_exceed_wire_length(tmp_path):
    case = read(tmp_path, pcap(timed(web_visit()), wire=lambda frame: len(frame) - 16))
    assert rows(case, "http", "uri", "status_code") == [("/page", 200)]


def test_a_record_may_span_batches(tmp_path):
    packets = [(START + port, datagram(port) + bytes(200_000)) for port in range(1, 31)]
    assert rows(read(tmp_path, packets), "conn", "id.resp_p") == list(range(1, 31))


def test_an_unknown_link_type_is_reported(tmp_path):
    (note,) = read(tmp_path, [(START, b"anything")], 147).health.notes
    assert "link type 147" in note
