"""Radio links and routing messages, against tshark where it is installed."""

import random
import struct

import pytest

from tests.capture.files import START, pcap, read, rows
from tests.mesh.networks import EVERYONE, SNAP, AdHoc, Sensors, address, detectors, eui, ip, ipv4, mac, udp, wpan
from tests.samples.conftest import tshark  # noqa: F401

h = bytes.fromhex
ETHERNET = mac(EVERYONE) + mac(1)


def timed(frames):
    return [(START + 1000 * number, frame) for number, frame in enumerate(frames)]


def checked(frame):
    total = 0
    for bit in range(8 * len(frame)):
        total = total >> 1 ^ (0x8408 if (total ^ frame[bit // 8] >> bit % 8) & 1 else 0)
    return frame + total.to_bytes(2, "little")


def zep(frame):
    return ETHERNET + ipv4(1, 2, udp(17754, b"EX\2\1" + bytes(27) + bytes([len(frame) + 2]) + checked(frame)))


WRAPPERS = {
    "checksum": (195, checked, None),
    "signal in its place": (195, lambda frame: frame + h("c4eb"), -60),
    "preamble": (215, lambda frame: h("00000000a7") + bytes([len(frame) + 2]) + checked(frame), None),
    "tap": (283, lambda frame: h("00001400 0000010001000000 01000400") + struct.pack("<f", -55) + checked(frame), -55),
    "ethernet": (1, lambda frame: ETHERNET + h("809a") + checked(frame), None),
    "zep": (1, zep, None),
}


@pytest.mark.parametrize(("link", "wrap", "signal"), WRAPPERS.values(), ids=WRAPPERS)
def test_every_wrapper_gives_the_bare_frames_tables(tmp_path, link, wrap, signal):
    network = Sensors().life()
    frames = network.numbered()[:300]
    bare, case = read(tmp_path, frames, 230), read(tmp_path, [(time, wrap(frame)) for time, frame in frames], link)
    assert bare.tables["routing"].height > 10
    assert all(case.tables[name].equals(bare.tables[name]) for name in ("routing", "forwarding"))
    assert set(rows(case, "radio", "signal")) == {signal}


def test_a_frame_with_a_bad_checksum_invents_no_station(tmp_path):
    frames = [checked(frame) for _, frame in Sensors().life().numbered()[:9]]
    case = read(tmp_path, timed([*frames, frames[0][:8] + b"\x99" + frames[0][9:]]), 195)
    assert set(rows(case, "radio", "station")) == {eui(1).hex(":"), eui(2).hex(":")}


def test_header_compression_agrees_with_tshark(tmp_path, tshark):  # noqa: F811
    dice, frames = random.Random(1), []
    for number in range(200):
        traffic, limit, source, target, ports = (dice.randrange(4) for _ in range(5))
        multicast = dice.random() < 0.3
        header = bytes([0x64 | traffic << 3 | limit, source << 4 | multicast << 3 | target])
        header += bytes((4, 3, 1, 0)[traffic]) + (b"" if limit else b"\x09") + b"\x20" * (16, 8, 2, 0)[source]
        header += (
            (ip("ff05::9") if not target else dice.randbytes((6, 4, 1)[target - 1]))
            if multicast
            else b"\x21" * (16, 8, 2, 0)[target]
        )
        hop_by_hop = h("e1 06 63040000 0100") * dice.randrange(2)
        header += hop_by_hop + bytes([0xF0 | ports]) + dice.randbytes((4, 3, 3, 1)[ports] + 2)
        frames.append((START + 100 * number * 10**6, wpan(number, 1, 2, header + bytes(number % 40))))
    columns = ["id.orig_h", "id.resp_h", "id.orig_p", "id.resp_p", "orig_bytes", "resp_bytes"]
    ours = [({a, b}, {c, d}, e + f + 8) for a, b, c, d, e, f in rows(read(tmp_path, frames, 230), "conn", *columns)]
    lines = tshark(tmp_path / "input", "udp", ["ipv6.src", "ipv6.dst", "udp.srcport", "udp.dstport", "udp.length"])
    assert len(ours) == 200
    assert ours == [({a, b}, {int(c), int(d)}, int(e)) for a, b, c, d, e in map(str.split, lines)]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (0, 2)])
def test_fragments_are_put_together(tmp_path, order):
    size = 48 + 150
    first = struct.pack("!HH", 0xC000 | size, 7) + h("7e33 f0 1111 2222 0000") + bytes(48)
    rest = [struct.pack("!HHB", 0xE000 | size, 7, at // 8) + bytes(min(56, size - at)) for at in (96, 152)]
    case = read(tmp_path, timed(wpan(index, 1, 2, [first, *rest][index]) for index in order), 230)
    whole = len(order) == 3
    assert rows(case, "conn", "id.orig_h", "orig_bytes") == [(str(address(1, "fe80::")), 150)] * whole
    assert any("parts missing" in note for note in case.health.notes) != whole


def test_encrypted_frames_are_reported(tmp_path):
    secured = b"\x69" + wpan(1, 1, 2, h("05 01000000") + bytes(30))[1:]
    assert "Encrypted Wi-Fi or 802.15.4 frames, not judged: 1." in read(tmp_path, timed([secured]), 230).health.notes


def wifi(sender, receiver, number, body, flags=0, more=b""):
    return (
        bytes([0x88, flags, 0, 0])
        + mac(receiver)
        + mac(sender)
        + mac(3)
        + struct.pack("<H", number << 4)
        + more
        + bytes(2)
        + body
    )


DATA = ipv4(1, 3, udp(9000, b"data"), ttl=64)
HOPS = {
    "802.11s": (105, lambda a, b, left: wifi(a, b, 1, bytes([0, left, 7, 0, 0, 0]) + SNAP + DATA, 3, mac(1))),
    "batman-adv": (
        105,
        lambda a, b, left: wifi(a, b, 1, SNAP + h("4305 400f") + bytes([left, 0]) + mac(3) * 2 + mac(1) + DATA),
    ),
    "zigbee": (
        230,
        lambda a, b, left: struct.pack("<HBHHH3HBB", 0x8861, 1, 0xABCD, b, a, 0x248, 3, 1, left, 7) + bytes(20),
    ),
}


@pytest.mark.parametrize(("link", "hop"), HOPS.values(), ids=HOPS)
def test_meshes_below_ip_have_a_ledger_too(tmp_path, link, hop):
    case = read(tmp_path, timed([hop(1, 2, 30), hop(2, 3, 29)]), link)
    assert rows(case, "forwarding", "first_seen", "forwarded", "ended") == [(1, 1, 0), (0, 0, 1)]
    assert rows(case, "conn", "orig_pkts") == ([1] if link == 105 else [])


def over_ipv6(protocol, payload):
    return h("86dd 60000000") + struct.pack("!HBB", len(payload), protocol, 1) + ip("fe80::1") + ip("ff02::1") + payload


# A packet, and for some of our columns Wireshark's field and the value.
MESSAGES = {
    "aodv": (
        ipv4(1, EVERYONE, udp(654, h("01000002 00000009 0a010004 00000005 0a010007 00000006"))),
        {
            "hops": ("aodv.hopcount", 2),
            "serial": ("aodv.rreq_id", 9),
            "target": ("aodv.dest_ip", "10.1.0.4"),
            "origin_sequence": ("aodv.orig_seqno", 6),
        },
    ),
    "olsr": (
        ipv4(1, EVERYONE, udp(698, h("0018 0001 02860014 0a010007 fd020009 00050000 0a010003"))),
        {"origin": ("olsr.origin_addr", "10.1.0.7"), "hops": ("olsr.hop_count", 2), "sequence": ("olsr.ansn", 5)},
    ),
    "rpl": (
        over_ipv6(58, h("9b010000 1ef10300 10000000") + ip("fd00::1") + h("040e 00080c0a 0700 0080 0001 00ffffff")),
        {
            "metric": ("icmpv6.rpl.dio.rank", 768),
            "sequence": ("icmpv6.rpl.dio.version", 241),
            "rank_step": ("icmpv6.rpl.opt.config.min_hop_rank_inc", 128),
        },
    ),
    "babel": (
        over_ipv6(17, udp(6696, h("2a02000f 080d 01001800 0190 0007 0060 c00002"))),
        {"metric": ("babel.message.metric", 96), "target": (None, "192.0.2.0"), "sequence": (None, 7)},
    ),
    "batman": (
        h("4305 000f3100 00000011") + mac(7) + mac(7) + h("00e1 0000"),
        {
            "origin": ("batadv.iv_ogm.orig", "02:00:00:00:00:07"),
            "sequence": ("batadv.iv_ogm.seq", 17),
            "metric": ("batadv.iv_ogm.tq", 225),
        },
    ),
    "ospf": (
        over_ipv6(89, h("03010028 01010101 00000000 00000000 00000005 01000013 000a0028 00000000 00000000 02020202")),
        {
            "router": ("ospf.srcrouter", "1.1.1.1"),
            "lifetime": ("ospf.hello.router_dead_interval", 40),
            "listed": (None, ["2.2.2.2"]),
        },
    ),
}


@pytest.mark.parametrize("protocol", MESSAGES)
def test_routing_fields_agree_with_tshark(tmp_path, tshark, protocol):  # noqa: F811
    packet, expected = MESSAGES[protocol]
    case = read(tmp_path, timed([ETHERNET + packet]))
    values = [value for _, value in expected.values()]
    assert rows(case, "routing", "protocol", "src_mac", *expected) == [(protocol, "02:00:00:00:00:01", *values)]
    theirs = {field: str(value) for field, value in expected.values() if field}
    assert tshark(tmp_path / "input", "frame", theirs) == [" ".join(theirs.values())]


@pytest.mark.parametrize(
    ("packet", "kinds"),
    [
        (over_ipv6(17, udp(6696, h("2a020008 0900 0802ffff 0900"))), ["request", "request"]),
        (ipv4(1, EVERYONE, udp(698, h("001c 0001 0486000c 0a010007 fd020009 04860003") + bytes(8))), ["networks"]),
    ],
    ids=["babel", "olsr"],
)
def test_a_malformed_routing_message_leaves_the_others_in_its_packet(tmp_path, packet, kinds):
    case = read(tmp_path, timed([ETHERNET + packet]))
    assert rows(case, "routing", "kind") == kinds
    assert "Protocol messages left out as malformed or cut off: 1." in case.health.notes


def damaged(frames, dice):
    for frame in frames:
        frame = bytearray(frame)
        for _ in range(dice.randrange(3)):
            frame[dice.randrange(len(frame))] = dice.randrange(256)
        yield bytes(frame[: dice.choice([None, None, dice.randrange(1, len(frame))])])


@pytest.mark.parametrize("seed", range(2))
def test_damaged_frames_never_stop_a_scan(tmp_path, seed):
    dice = random.Random(seed)
    networks = (AdHoc().hellos().flow((1, 2, 3)), Sensors().life())
    captures = [(network.link, [frame for _, frame in network.numbered()]) for network in networks]
    for link, frames in [*captures, (1, [ETHERNET + packet for packet, _ in MESSAGES.values()] * 300)]:
        case = read(tmp_path, pcap(timed(damaged(frames, dice)), link))
        assert detectors().report_on(case).capture.packets == len(frames)
