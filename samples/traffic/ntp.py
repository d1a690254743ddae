"""NTP polls (https://www.rfc-editor.org/rfc/rfc5905)."""

import dpkt

from samples.traffic.capture import Capture
from samples.traffic.host import Host

CLIENT, SERVER = 3, 4
SECONDS_FROM_1900_TO_1970 = 2_208_988_800


def message(mode: int, unix_time: float) -> bytes:
    stamp = int((unix_time + SECONDS_FROM_1900_TO_1970) * 2**32).to_bytes(8)
    packet = dpkt.ntp.NTP(flags=4 << 3 | mode, interval=6, precision=233, id=bytes(4), transmit_time=stamp)
    packet.update_time = packet.originate_time = packet.receive_time = stamp if mode == SERVER else bytes(8)
    if mode == SERVER:
        packet.stratum, packet.id = 1, b"GPS\0"
    return bytes(packet)


def poll(capture: Capture, client: Host, server: Host) -> None:
    now = capture.start + capture.clock
    capture.exchange(client, server, 123, message(CLIENT, now), message(SERVER, now))
