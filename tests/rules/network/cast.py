"""The hosts that the scenes share."""

from samples.traffic import Host, http

GATEWAY, SERVER, DESK, ATTACKER = (Host(f"192.168.1.{number}") for number in (1, 20, 31, 66))
SERVER6, ATTACKER6 = Host("fd00::20"), Host("fd00::66")
BOTH_VERSIONS = [(ATTACKER, SERVER), (ATTACKER6, SERVER6)]


def stranger(capture):
    return GATEWAY.remote(".".join(str(capture.rng.randint(11, 99)) for _ in range(4)))


def only_from(capture, host):
    """As a sensor that sees one direction would have it."""
    capture.packets = [(time, frame) for time, frame in capture.packets if frame[6:12] == host.packed_mac]
    return capture


def browse(capture, client, gateway=GATEWAY):
    with capture.connect(client, gateway.remote("198.51.100.80"), 80) as connection:
        connection.exchange(http.request(), http.response(body=b"<html></html>"))
