import gzip
import re
import shutil
import struct
import subprocess
from io import BytesIO

import dpkt
import pytest

from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.inputs.frames import index_frames, sightings_of
from forensic.inputs.sources import find_sources
from forensic.scanning.carving import carve
from forensic.scanning.detectors import Detectors
from forensic.scanning.evidence_frames import EvidenceFrames
from forensic.scanning.options import Engine, ScanOptions
from forensic.tables.storage import save_case
from samples.traffic import Capture, Host, dns, http
from tests.capture.files import enhanced, interface, pcap, section
from tests.cli.running import INTRUDER, INTRUSION, ROOT, SAMPLES, assert_refused, run

needs_tshark = pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")

PC, OTHER, LISTED, RESOLVER = Host("10.0.0.5"), Host("10.0.0.6"), Host("203.0.113.9"), Host("10.0.0.53")
TUNNEL = Host("192.0.2.1"), Host("192.0.2.2")
FTP, GUESSER = SAMPLES / "ftp-guessing.pcap", "203.0.113.45"


def quiet(done, total):
    pass


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    listed = tmp_path_factory.mktemp("carve") / "listed.txt"
    listed.write_text(f"{LISTED.ip}\n")
    return ScanOptions(engine=Engine.MISUSE, indicators=(listed,))


def carved(path, options, node=PC.ip, *, everything=False):
    file = BytesIO()
    carve([path], node, file, options, quiet, everything=everything)
    return file.getvalue()


def numbers(data):
    return [int(number) for number in re.findall(rb"Frame (\d+) of", data)]


def tshark(path, *fields, where=()):
    command = ["tshark", "-nr", path, "-o", "frame.generate_md5_hash:TRUE", *where, "-Tfields"]
    listed = subprocess.run([*command, *(f"-e{name}" for name in fields)], capture_output=True, text=True, check=True)
    return [tuple(line.split("\t")) for line in listed.stdout.splitlines()]


def visit(client, server):
    capture = Capture()
    with capture.connect(client, server, 80) as connection:
        connection.send(http.request()).reply(http.response(body=b"x" * 3000))
    return [frame for _, frame in capture.packets]


def in_vxlan(frames):
    capture = Capture()
    for frame in frames:
        capture.udp(*TUNNEL, 4789, b"\x08\0\0\0\0\0\1\0" + frame, source_port=4000)
    return [frame for _, frame in capture.packets]


def fragmented(frames):
    for frame in frames:
        packet = dpkt.ip.IP(frame[14:])
        payload = frame[34:]
        for at in reversed(range(0, len(payload), 512)):
            flags = at // 8 | (0x2000 if at + 512 < len(payload) else 0)
            piece = payload[at : at + 512]
            yield frame[:16] + struct.pack("!HHH", 20 + len(piece), packet.id, flags) + frame[22:34] + piece


def mac(dice):
    return (bytes([dice.randrange(0, 256, 2)]) + dice.randbytes(5)).hex(":")


def saved(folder, frames):
    (folder / "in.pcap").write_bytes(pcap([(10**15 + 1000 * n, frame) for n, frame in enumerate(frames)]))
    return folder / "in.pcap"


@pytest.mark.parametrize("wrap", [list, fragmented, in_vxlan, lambda frames: fragmented(in_vxlan(fragmented(frames)))])
def test_the_whole_connection_is_carved_and_nothing_else(tmp_path, options, wrap):
    frames = [*visit(PC, OTHER), *visit(PC, LISTED), *visit(OTHER, PC)]
    size = len(visit(PC, OTHER))
    before, through = (len(list(wrap(frames[: size * n]))) for n in (1, 2))
    if wrap is not list:  # each datagram needs an id of its own
        frames = [frame[:18] + struct.pack("!H", n) + frame[20:] for n, frame in enumerate(frames)]
    assert numbers(carved(saved(tmp_path, wrap(frames)), options)) == list(range(before + 1, through + 1))


def test_a_flood_of_made_up_stations_is_carved_whole(tmp_path, options):
    capture = Capture()
    for _ in range(3000):
        forged = [Host(".".join(map(str, b"\x0b" + capture.rng.randbytes(3))), mac(capture.rng)) for _ in range(2)]
        capture.segment(*forged, 80, "S")
    assert len(numbers(carved(capture.write(tmp_path / "in.pcap"), options, "ff:ff:ff:ff:ff:ff"))) == 3000


def test_all_takes_what_the_node_sent_or_received(tmp_path, options):
    capture = Capture()
    capture.arp(PC, OTHER)
    capture.arp(RESOLVER, PC, answered=False)
    capture.exchange(PC, RESOLVER, 53, dns.query("example.com"), dns.response("example.com"))
    capture.ping(OTHER, RESOLVER)
    path = capture.write(tmp_path / "in.pcap")
    assert numbers(carved(path, options, everything=True)) == [1, 2, 3, 4, 5]
    with pytest.raises(InputError, match="has no finding; --all"):
        carved(path, options)


@needs_tshark
def test_times_bytes_lengths_and_link_types_survive_any_container(tmp_path, options):
    frames, start = visit(PC, LISTED), 1_714_554_000_123_456_789
    folder = tmp_path / "rotated"
    folder.mkdir()
    early = pcap([(start // 1000 + n, frame) for n, frame in enumerate(frames[:5])], order=">", snap=80)
    late = [enhanced(start + 10**6 + 7 * n, frame[14:], index=1) for n, frame in enumerate(frames[5:-2])]
    last = bytearray(pcap([(start // 1000 + 10**6, frame) for frame in frames[-2:]], nanoseconds=True))
    last[28:32] = struct.pack("<I", 123_456_001)
    (folder / "c").write_bytes(gzip.compress(early))
    (folder / "b").write_bytes(section() + interface() + interface(101, resolution=9) + b"".join(late))
    (folder / "a").write_bytes(last)
    (tmp_path / "out.pcapng").write_bytes(carved(folder, options))
    fields = ("frame.time_epoch", "frame.len", "frame.cap_len", "frame.encap_type", "frame.md5_hash")
    original = [
        (f"Frame {number} of {name}", *rest)
        for name in "cba"
        for number, *rest in tshark(folder / name, "frame.number", *fields)
    ]
    assert tshark(tmp_path / "out.pcapng", "frame.comment", *fields) == original
    assert len(original) == len(frames)


@needs_tshark
@pytest.mark.parametrize("sample", sorted(SAMPLES.rglob("*.pcap*")), ids=lambda path: path.stem)
def test_frames_filters_and_carvings_agree_for_every_finding(sample):
    detectors = Detectors(ScanOptions())
    facts = detectors.facts_of(read_case([sample]))
    nodes = detectors.report_on_facts(facts).nodes
    owners = {each.finding: node for node in reversed(nodes) for each in node.evidence if each.finding.filter}
    if not owners:
        assert not any(node.flagged for node in nodes)
        return
    evidence = {finding: EvidenceFrames([finding], node.addresses, facts) for finding, node in owners.items()}
    index = index_frames(captures := find_sources([sample]), quiet)
    sightings = sightings_of({a for each in evidence.values() for a in each.watched}, captures)
    ends = tshark(sample, "frame.number", "eth.addr", "ip.addr", "ipv6.addr", "wlan.addr", "arp.src.hw_mac")
    borne = {int(number): set(",".join(addresses).split(",")) for number, *addresses in ends}
    machines = {address: node.addresses for node in nodes for address in node.addresses}
    for finding, frames in evidence.items():
        behind = set(frames.among(index, sightings))
        rows = tshark(sample, "frame.number", where=("-Y", finding.filter))
        selected = {int(number) for (number,) in rows}
        assert set(finding.frames) <= selected & behind, finding.summary
        own = machines[finding.actor or finding.targets[0]]
        assert all(borne[frame].intersection(own) for frame in behind | selected), finding.summary
        assert len(behind) >= finding.events or "relay_loss" in finding.rows, finding.summary


@needs_tshark
def test_a_piped_capture_is_carved_in_whole_streams_as_wireshark_sees_them(tmp_path):
    done = run("sshids", "carve", "-", GUESSER, "--out", tmp_path / "out.pcapng", stdin=gzip.compress(FTP.read_bytes()))
    assert done.returncode == 0, done.stderr
    streams = dict(tshark(FTP, "frame.number", "tcp.stream"))
    taken = {str(number) for number in numbers((tmp_path / "out.pcapng").read_bytes())}
    assert len(taken) > 100
    assert taken == {number for number in streams if streams[number] in {streams[each] for each in taken}}
    assert tshark(tmp_path / "out.pcapng", "frame.number", where=("-Y", f"!(ip.addr == {GUESSER})")) == []


@pytest.mark.skipif(not shutil.which("zeek"), reason="needs Zeek")
def test_findings_from_zeek_bring_the_same_frames():
    built_in, zeek = (ScanOptions(engine=Engine.MISUSE, use_zeek=use_zeek) for use_zeek in (False, True))
    assert numbers(carved(INTRUSION, zeek, INTRUDER)) == numbers(carved(INTRUSION, built_in, INTRUDER))


def test_logs_and_cases_have_no_packets(tmp_path, options):
    save_case(read_case([FTP]), tmp_path / "case")
    for path in (tmp_path / "case", ROOT / "tests/zeek/fixtures/ftp-guessing.log.gz"):
        with pytest.raises(InputError, match="no packets; carve needs the capture"):
            carved(path, options)


def test_an_input_is_never_overwritten_and_a_failure_leaves_nothing(tmp_path):
    copy = tmp_path / "in.pcap"
    copy.write_bytes(FTP.read_bytes())
    before = copy.read_bytes()
    assert_refused(run("sshids", "carve", copy, GUESSER, "--out", copy), "will not be overwritten")
    assert_refused(run("sshids", "carve", copy, "10.9.9.9", "--out", tmp_path / "out.pcapng"), "no node")
    assert (list(tmp_path.iterdir()), copy.read_bytes()) == ([copy], before)
