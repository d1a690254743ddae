"""Capture files in every container, written byte by byte, and read back as tables."""

import struct

from benchmarks.fuzz.packets import block
from forensic.inputs import read_case
from samples.traffic import Capture, Host, dns, http, tls

ETHERNET = 1
START = 1_714_554_000_000_000
CLIENT, SERVER = Host("10.0.0.5"), Host("10.0.0.80")
CLIENT6, SERVER6 = Host("2001:db8::5"), Host("2001:db8::80")
FLOW = ["id.orig_h", "id.orig_p", "id.resp_h", "id.resp_p", "proto", "conn_state", "orig_bytes", "resp_bytes"]


def timed(capture):
    """Its frames with their times in microseconds, in the order of its list."""
    return [(START + round(time * 1e6), frame) for time, frame in capture.packets]


def pcap(packets, link=ETHERNET, *, order="<", nanoseconds=False, modified=False, snap=None, wire=len):
    magic = 0xA1B23C4D if nanoseconds else 0xA1B2CD34 if modified else 0xA1B2C3D4
    parts = [struct.pack(order + "IHHiIII", magic, 2, 4, 0, 0, 262144, link)]
    for time, frame in packets:
        seconds, micros = divmod(time, 10**6)
        ticks = micros * 1000 + 789 if nanoseconds else micros
        header = struct.pack(order + "IIII", seconds, ticks, len(frame[:snap]), wire(frame))
        parts.append(header + bytes(8 * modified) + frame[:snap])
    return b"".join(parts)


def section(order="<"):
    return block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)


def interface(link=ETHERNET, *, resolution=6, offset=0, order="<"):
    options = struct.pack(order + "HHB3xHHq4x", 9, 1, resolution, 14, 8, offset)
    return block(1, struct.pack(order + "HHI", link, 0, 0) + options, order)


def enhanced(ticks, frame, index=0, order="<", options=b""):
    header = struct.pack(order + "IIIII", index, ticks >> 32, ticks & 0xFFFFFFFF, len(frame), len(frame))
    return block(6, header + frame + bytes(-len(frame) % 4) + options, order)


def pcapng(packets, order="<", resolution=6):
    blocks = (enhanced(time * 10 ** (resolution - 6), frame, order=order) for time, frame in packets)
    return section(order) + interface(resolution=resolution, order=order) + b"".join(blocks)


def read(folder, data, link=ETHERNET):
    """The case of a file's bytes, of timed frames, or of a `Capture`."""
    data = timed(data) if isinstance(data, Capture) else data
    path = folder / "input"
    path.write_bytes(data if isinstance(data, bytes) else pcap(data, link))
    return read_case([path])


def rows(case, table, *columns):
    frame = case.tables[table].select(columns)
    return frame.to_series().to_list() if len(columns) == 1 else frame.rows()


def contents(case):
    return {name: table.rows() for name, table in case.tables.items()}


def web_visit(client=CLIENT, server=SERVER, port=80, **connect):
    capture = Capture()
    with capture.connect(client, server, port, **connect) as connection:
        connection.send(http.request("/page")).reply(http.response(body=b"x" * 3000))
    return capture


def mixed_traffic(seed):
    """Overlapping conversations of several kinds, in order of time."""
    capture = Capture(seed)
    dice = capture.rng
    for number in range(12):
        client, server = dice.choice([(CLIENT, SERVER), (CLIENT6, SERVER6)])
        capture.at(dice.uniform(0, dice.choice([0.01, 400])))
        dns.lookup(capture, client, server, f"host{number}.example.com", server.ip)
        capture.ping(client, server, sequence=number)
        with capture.connect(client, server, 80, segment_size=dice.choice([7, 500])) as connection:
            connection.send(http.request(f"/{number}")).wait(1).reply(http.response(body=bytes(dice.randrange(900))))
        with capture.connect(client, server, 443) as connection:
            tls.handshake(connection)
        capture.arp(CLIENT, Host(f"10.0.0.{100 + number}"))
    return sorted(timed(capture))
