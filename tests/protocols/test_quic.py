import shutil
import subprocess
from random import Random

import pytest

from samples.traffic import Capture, tls
from samples.traffic.quic import CONNECTION_ID, crypto_frame, initial
from tests.capture.files import CLIENT, SERVER, read, rows

HELLO = tls.client_hello("video.example", alpn=["h3"])[5:]
VERSIONS = {1: "1", 0x6B3343CF: "quicv2", 0xFF00001D: "draft-29", 0xFF00001B: "draft-27", 0xFF000016: "draft-22"}


def sent(*datagrams):
    capture = Capture()
    for datagram in datagrams:
        capture.udp(CLIENT, SERVER, 8443, datagram, source_port=50000)
    return capture


@pytest.mark.parametrize("version", VERSIONS)
def test_the_hello_is_read(tmp_path, version):
    case = read(tmp_path, sent(initial(crypto_frame(HELLO), version=version)))
    assert rows(case, "quic", "version", "client_initial_dcid", "server_name", "client_protocol") == [
        (VERSIONS[version], CONNECTION_ID.hex(), "video.example", "h3")
    ]
    assert case.tables["quic"]["ja4"].item().startswith("q13d")
    assert rows(case, "conn", "service") == ["quic"]


@pytest.mark.skipif(not shutil.which("tshark"), reason="needs tshark")
def test_wireshark_opens_the_same_packets(tmp_path):
    capture = Capture()
    for version in VERSIONS:
        capture.udp(CLIENT, SERVER, 443, initial(crypto_frame(HELLO), version=version, destination=version.to_bytes(8)))
    command = ["tshark", "-r", capture.write(tmp_path / "q.pcap"), "-Tfields", "-etls.handshake.extensions_server_name"]
    assert subprocess.check_output(command, text=True).split() == ["video.example"] * len(VERSIONS)


def test_pieces_in_any_order_across_packets(tmp_path):
    pieces = [b"\x01\0\0" + crypto_frame(HELLO[at : at + 20], at) for at in range(0, len(HELLO), 15)]
    Random(0).shuffle(pieces)
    acknowledgement = b"\x02\x05\x00\x01\x00\x01\x01"
    later = initial(acknowledgement + b"".join(pieces[4:]), number=1, destination=b"server", keyed_by=CONNECTION_ID)
    case = read(tmp_path, sent(initial(b"".join(pieces[:4])), later))
    assert rows(case, "quic", "server_name") == ["video.example"]


def test_new_keys_after_a_retry(tmp_path):
    again = initial(crypto_frame(HELLO), number=1, destination=b"new-name", token=b"token")
    case = read(tmp_path, sent(initial(crypto_frame(HELLO[:30])), again))
    assert rows(case, "quic", "server_name") == ["video.example"]


def test_damage_inside_and_outside_the_protection(tmp_path):
    rng, capture = Random(0), Capture()

    def damaged(data):
        at = rng.randrange(rng.choice([24, len(data)]))
        return data[:at] + rng.choice([b"\xff" * 8, rng.randbytes(1)]) + data[at + 1 : rng.choice([None, 60])]

    for _ in range(300):
        capture.udp(CLIENT, SERVER, 443, damaged(initial(crypto_frame(HELLO))))
        capture.udp(CLIENT, SERVER, 443, initial(damaged(b"\x03\x05\x00\x01\x00\x01\x01\0\0\0" + crypto_frame(HELLO))))
    assert read(tmp_path, capture).tables["quic"].height >= 300


def test_more_connections_than_one_batch_holds(tmp_path):
    capture, packet = Capture(), initial(crypto_frame(HELLO).ljust(15000, b"\0"))
    for _ in range(300):
        capture.udp(CLIENT, SERVER, 443, packet)
    assert rows(read(tmp_path, capture), "quic", "server_name") == ["video.example"] * 300
