"""Links, tunnels, IP and fragments."""

import random
import struct
from ipaddress import ip_address

import dpkt
import pytest

from samples.traffic import Capture, dns
from tests.capture.files import CLIENT, CLIENT6, FLOW, SERVER, SERVER6, START, read, rows, timed, web_visit

MACS = bytes.fromhex("020000000001 020000000002")
SNAP = bytes.fromhex("aaaa03000000")
WIFI = bytes.fromhex("8801 0000") + MACS + MACS[:6] + bytes(4) + SNAP
RADIOTAP = bytes.fromhex("00000900 02000000 00")


def h(text):
    return bytes.fromhex(text)


def ppp(frame):
    return (h("0021") if frame[14] >> 4 == 4 else h("0057")) + frame[14:]


def over_ip(protocol, payload, identifier=0, fragment=0):
    header = struct.pack("!BBHHHBBH", 0x45, 0, 20 + len(payload), identifier, fragment, 64, protocol, 0)
    return MACS + h("0800") + header + h("c0000201 c0000202") + payload


def over_udp(port, payload):
    return over_ip(17, struct.pack("!HHHH", 50000, port, 8 + len(payload), 0) + payload)


def in_ip(frame):
    return over_ip(4 if frame[14] >> 4 == 4 else 41, frame[14:])


WRAPPERS = {
    "VLAN": (1, lambda f: f[:12] + h("8100 0064") + f[12:]),
    "QinQ": (1, lambda f: f[:12] + h("88a8 0064 8100 00c8") + f[12:]),
    "MPLS": (1, lambda f: f[:12] + h("8847 00001040 00002140") + f[14:]),
    "pseudowire": (1, lambda f: MACS + h("8847 00002140 00000000") + f),
    "PPPoE": (1, lambda f: f[:12] + h("8864 11000001 0000") + ppp(f)),
    "802.3 SNAP": (1, lambda f: f[:12] + h("05dc") + SNAP + f[12:]),
    "PPP": (9, lambda f: h("ff03") + ppp(f)),
    "Cisco HDLC": (104, lambda f: h("0f00") + f[12:]),
    "raw": (101, lambda f: f[14:]),
    "loopback": (0, lambda f: (h("02000000") if f[14] >> 4 == 4 else h("1e000000")) + f[14:]),
    "SLL": (113, lambda f: h("0000 0001 0006") + f[6:12] + bytes(2) + f[12:]),
    "SLL2": (276, lambda f: f[12:14] + h("0000 00000001 0001 00 06") + f[6:12] + bytes(2) + f[14:]),
    "802.11": (105, lambda f: WIFI + f[12:]),
    "radiotap": (127, lambda f: RADIOTAP + WIFI + f[12:]),
    "PPI": (192, lambda f: h("00000800 69000000") + WIFI + f[12:]),
    "IP in IP": (1, in_ip),
    "GRE": (1, lambda f: over_ip(47, h("2000") + f[12:14] + h("00000007") + f[14:])),
    "ERSPAN I": (1, lambda f: over_ip(47, h("0000 88be") + f)),
    "ERSPAN II": (1, lambda f: over_ip(47, h("1000 88be 00000001 10000001 00000000") + f)),
    "ERSPAN III": (1, lambda f: over_ip(47, h("1000 22eb 00000001 20000001 00000000 00000001") + bytes(8) + f)),
    "VXLAN": (1, lambda f: over_udp(4789, h("08000000 00000100") + f)),
    "Geneve": (1, lambda f: over_udp(6081, h("01006558 00000100 01020300") + f)),
    "GTP-U": (1, lambda f: over_udp(2152, h("34ff0000 00000001 00000085 01000900") + f[14:])),
    "nested": (1, lambda f: over_udp(4789, h("08000000 00000100") + in_ip(f))),
}


@pytest.mark.parametrize("hosts", [(CLIENT, SERVER), (CLIENT6, SERVER6)], ids=["IPv4", "IPv6"])
@pytest.mark.parametrize("name", WRAPPERS)
def test_a_wrapped_visit_reads_like_a_plain_one(tmp_path, name, hosts):
    link, wrap = WRAPPERS[name]
    packets = timed(web_visit(*hosts))
    case = read(tmp_path, [(time, wrap(frame)) for time, frame in packets], link)
    assert rows(case, "conn", *FLOW)[-1:] == rows(read(tmp_path, packets), "conn", *FLOW)
    assert rows(case, "http", "uri", "response_body_len") == [("/page", 3000)]
    assert case.health.notes == ()


def test_a_tunnel_does_not_lend_its_macs_to_the_hosts_inside(tmp_path):
    case = read(tmp_path, [(time, in_ip(frame)) for time, frame in timed(web_visit())])
    assert rows(case, "conn", "orig_l2_addr", "resp_l2_addr") == [(None, None)]


def test_endless_tunnels_are_counted(tmp_path):
    frame = timed(web_visit())[0][1]
    for _ in range(50):
        frame = in_ip(frame)
    assert "innermost tunnel" in read(tmp_path, [(START, frame)]).health.notes[0]


def test_an_unfamiliar_wifi_frame_costs_nothing_and_an_encrypted_one_is_reported(tmp_path):
    action, encrypted = h("d000 0000") + MACS + MACS[:6] + h("0000 0d01"), h("8841") + WIFI[2:26] + bytes(range(40))
    visit = [(time, WIFI + frame[12:]) for time, frame in timed(web_visit())]
    case = read(tmp_path, [(START, action), (START, encrypted), *visit], 105)
    assert rows(case, "http", "uri") == ["/page"]
    assert [note for note in case.health.notes if "Encrypted Wi-Fi" in note]


def random_frame(dice):
    payload = dice.randbytes(dice.randrange(60))
    ports = {"sport": dice.randrange(30000, 40000), "dport": dice.randrange(40000, 65536)}
    if dice.random() < 0.5:
        options = b"\x01" * 4 * dice.randrange(11)
        segment = dpkt.tcp.TCP(**ports, flags=dice.choice([2, 16, 24, 0]), opts=options, data=payload)
        segment.off, protocol = 5 + len(options) // 4, 6
    else:
        segment, protocol = dpkt.udp.UDP(**ports, ulen=8 + len(payload), data=payload), 17
    if dice.random() < 0.5:
        options = b"\x01" * 4 * dice.randrange(11)
        packet = dpkt.ip.IP(src=dice.randbytes(4), dst=dice.randbytes(4), p=protocol, opts=options, data=segment)
        packet.hl, packet.ttl = 5 + len(options) // 4, dice.randrange(256)
        ethertype, datagram = h("0800"), bytes(packet)
    else:
        body = bytes(segment)
        for kind in dice.sample([60, 0], dice.randrange(3)):
            body, protocol = bytes([protocol, 0, 1, 4, 0, 0, 0, 0]) + body, kind
        ends = b"".join(dice.choice([bytes(2), dice.randbytes(2), b"\0\1"]) for _ in range(16))
        ethertype, datagram = (
            h("86dd"),
            struct.pack("!IHBB", 6 << 28, len(body), protocol, dice.randrange(256)) + ends + body,
        )
    tag = struct.pack("!HH", 0x8100, dice.randrange(1, 4095)) if dice.random() < 0.5 else b""
    return b"\2" + dice.randbytes(5) + b"\2" + dice.randbytes(5) + tag + ethertype + datagram + bytes(dice.randrange(6))


def spell(address):
    return str(ip_address(address))


def as_dpkt_reads(frame):
    ethernet = dpkt.ethernet.Ethernet(frame)
    packet, segment = ethernet.data, ethernet.data.data
    is_ipv4 = isinstance(packet, dpkt.ip.IP)
    return (
        *(spell(packet.src), segment.sport, spell(packet.dst), segment.dport),
        *(ethernet.src.hex(":"), ethernet.dst.hex(":"), ethernet.vlanid if hasattr(ethernet, "vlan_tags") else None),
        *((packet.ttl, packet.len) if is_ipv4 else (packet.hlim, packet.plen + 40)),
        *(packet.p, len(segment.data)),
    )


@pytest.mark.parametrize("seed", range(5))
def test_headers_are_read_as_dpkt_reads_them(tmp_path, seed):
    dice = random.Random(seed)
    frames = [random_frame(dice) for _ in range(400)]
    case = read(tmp_path, [(START, frame) for frame in frames])
    columns = [*FLOW[:4], "orig_l2_addr", "resp_l2_addr", "vlan", "orig_ttl", "orig_ip_bytes", "ip_proto", "orig_bytes"]
    assert rows(case, "conn", *columns) == list(map(as_dpkt_reads, frames))


def fragments(ipv6, size=64, identifier=7):
    reply = dns.response("big.example.com", 16, [dns.txt(b"t" * 250)] * 3)
    datagram = struct.pack("!HHHH", 53, 50000, 8 + len(reply), 0) + reply
    pieces = [(at, at + size < len(datagram), datagram[at : at + size]) for at in range(0, len(datagram), size)]
    if not ipv6:
        return [over_ip(17, data, identifier, at // 8 | more << 13) for at, more, data in pieces]
    ends = SERVER6.packed_ip + CLIENT6.packed_ip
    return [
        MACS
        + struct.pack("!HIHBB32sBxHI", 0x86DD, 6 << 28, 8 + len(data), 44, 64, ends, 17, at | more, identifier)
        + data
        for at, more, data in pieces
    ]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ipv6", [False, True])
def test_fragments_are_put_together_in_any_order(tmp_path, ipv6, seed):
    frames = fragments(ipv6) + fragments(ipv6, 128, identifier=8)
    random.Random(seed).shuffle(frames)
    case = read(tmp_path, [(START + 5000 * number, frame) for number, frame in enumerate(frames)])
    assert rows(case, "dns", "query", "answer_len") == [("big.example.com", 753)] * 2
    assert case.health.notes == ()


def test_a_datagram_with_a_fragment_missing_is_read_as_far_as_it_goes(tmp_path):
    case = read(tmp_path, [(START, frame) for frame in fragments(False)[:-2]])
    assert rows(case, "dns", "query") == ["big.example.com"]
    assert "parts missing: 1" in case.health.notes[-1]


def test_fragments_without_a_start_still_make_a_flow(tmp_path):
    case = read(tmp_path, [(START + 5000 * number, over_ip(17, bytes(800), number, 100)) for number in range(50)])
    assert rows(case, "conn", "proto", "id.resp_p", "orig_pkts") == [("udp", 0, 50)]


def test_a_stale_fragment_is_not_joined_to_a_new_datagram(tmp_path):
    stale = over_ip(17, bytes(64), 7, 1 << 13)
    case = read(tmp_path, [(START, stale), *((START + 10**8, frame) for frame in fragments(False))])
    assert rows(case, "dns", "answer_len") == [753]


def test_one_fragment_id_may_go_stale_any_number_of_times(tmp_path):
    stale = [(START + 61_000_000 * number, over_ip(17, bytes(64), 7, 1 << 13)) for number in range(20_000)]
    assert "parts missing: 20,000." in read(tmp_path, stale).health.notes[-1]


def test_every_ip_protocol_gives_a_flow(tmp_path):
    capture = Capture()
    for protocol in (2, 4, 41, 47, 50, 132, 253):
        capture.ip(CLIENT, SERVER, protocol)
    assert rows(read(tmp_path, capture), "conn", "ip_proto") == [2, 4, 41, 47, 50, 132, 253]


@pytest.mark.parametrize("name", WRAPPERS)
def test_a_mutated_frame_costs_that_frame_alone(tmp_path, name):
    link, wrap = WRAPPERS[name]
    dice, packets = random.Random(name), []
    for number in range(1500):
        frame = bytearray(wrap(random_frame(dice)))
        for _ in range(3):
            frame[dice.randrange(len(frame))] = dice.choice([0, 255, dice.randrange(256)])
        packets.append((START + number, bytes(frame[: dice.randrange(1, 2 * len(frame))])))
    case = read(tmp_path, packets + [(time + 10**6, wrap(frame)) for time, frame in timed(web_visit())], link)
    assert rows(case, "http", "uri", "status_code") == [("/page", 200)]
