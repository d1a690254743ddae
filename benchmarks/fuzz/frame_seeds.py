"""Sound frames of every link, tunnel and radio. Each seed is a few frames that belong together."""

import struct
from collections.abc import Callable

from samples.traffic import Capture, Host, dns, http

from .packets import ETHERNET, MACS, UDP, Frame, datagram, over_ip

h = bytes.fromhex
Seeds = list[list[Frame]]
Wrapper = tuple[int, Callable[[bytes], bytes]]  # a link type, and its frame for an Ethernet frame

_ENDS = h("c0000201"), h("c0000202")
_SNAP = h("aaaa03000000")
_WIFI = h("8801 0000") + MACS + MACS[:6] + bytes(4) + _SNAP
_MESHED = h("8803 0000") + MACS * 2 + bytes(4) + h("0001 001e07000000") + _SNAP
_RADIOTAP = h("00001300 23000080 00000000") + bytes(4) + h("000000")


def _in_ip(protocol: int, header: str, start: int = 0) -> Wrapper:
    return ETHERNET, lambda frame: over_ip(*_ENDS, protocol, h(header) + frame[start:])


def _in_udp(port: int, header: str, start: int = 0) -> Wrapper:
    return ETHERNET, lambda frame: over_ip(*_ENDS, UDP, datagram(50_000, port, h(header) + frame[start:]))


def _behind(link: int, header: bytes, start: int) -> Wrapper:
    return link, lambda frame: header + frame[start:]


_LINKS = [
    *(_behind(ETHERNET, MACS + h(tags), 12) for tags in ("88a8 0064 8100 00c8", "05dc aaaa03000000", "8926 00000000")),
    *(_behind(ETHERNET, MACS + h(tags), 14) for tags in ("8847 00001040 00002140", "8864 11000001 0000 0021")),
    *(_behind(ETHERNET, MACS + h(tags), 0) for tags in ("8847 00002140 00000000", "88e7 00000000", "8903 0000")),
    *(_behind(link, h(header), 14) for link, header in {0: "02000000", 9: "ff030021", 101: "", 204: "0121"}.items()),
    _behind(117, h("04020000"), 14),
    _behind(239, h("02000000 08000100 00000000 00010900"), 14),
    _behind(276, h("0800 0000 00000001 0001 00 06") + MACS[:8], 14),
    _behind(113, h("0000 0001 0006") + MACS[:8], 12),
    _behind(104, h("0f00"), 12),
    _behind(10, b"\x50" + MACS + _SNAP, 12),
]
_TUNNELS = [
    *(_in_ip(47, header) for header in ("0000 88be", "1000 88be 00000001 10000001 00000000", "2000 6558 00000007")),
    _in_ip(47, "1000 22eb 00000001 20000001 00000000 00000001 0000000000000000"),
    _in_ip(47, "3081 880b 00000000 00000000 00000000 ff030021", 14),
    *(_in_ip(4, "", 14), _in_ip(41, "", 14), _in_ip(97, "3000"), _in_ip(137, "00002140", 14)),
    *(_in_udp(4789, "08000000 00000100"), _in_udp(6081, "01006558 00000100 01020300"), _in_udp(4754, "00006558")),
    *(_in_udp(2152, "34ff0000 00000001 00000085 01000900", 14), _in_udp(3544, "0000 0000 00000000", 14)),
]
_WIRELESS = [
    *(_behind(105, _WIFI, 12), _behind(105, _MESHED, 12), _behind(127, _RADIOTAP + _WIFI, 12)),
    *(_behind(192, h("00000800 69000000") + _WIFI, 12), _behind(119, bytes(144) + _WIFI, 12)),
    _behind(163, h("80211001 00000008") + _WIFI, 12),
    _behind(105, _WIFI + h("4305 400f 3200") + MACS[:6], 0),
    (105, lambda frame: _WIFI[:24] + h("8000") + MACS + (len(frame) - 6).to_bytes(2) + _SNAP + frame[12:]),
]


def _visits() -> list[list[bytes]]:
    visits = []
    for client, server in ((Host("10.0.0.5"), Host("10.0.0.9")), (Host("2001:db8::5"), Host("2001:db8::9"))):
        web, names = Capture(), Capture()
        web.connect(client, server, 80).exchange(http.request(user_agent=None), http.response()).close()
        dns.lookup(names, client, server, "example.com", server.ip)
        names.ping(client, server, b"ping")
        visits += [[frame for _, frame in capture.packets] for capture in (web, names)]
    return visits


def _wrapped(wrappers: list[Wrapper]) -> Seeds:
    return [[Frame(link, wrap(frame)) for frame in visit] for visit in _visits() for link, wrap in wrappers]


def _ethernet(*seeds: list[bytes]) -> Seeds:
    return [[Frame(ETHERNET, frame) for frame in seed] for seed in seeds]


def links() -> Seeds:
    capture = Capture()
    capture.arp(Host("10.0.0.5"), Host("10.0.0.9"))
    return _wrapped(_LINKS) + _ethernet([frame for _, frame in capture.packets]) * 8


def ip() -> Seeds:
    query, ends6 = datagram(50_000, 53, dns.query("a-name-in-fragments.example.com")), (b"\x20" * 16, b"\x21" * 16)
    pieces = [(at, at + 24 < len(query), query[at : at + 24]) for at in range(0, len(query), 24)]
    return _ethernet(
        *_visits(),
        [over_ip(*_ENDS, UDP, piece, more << 13 | at // 8) for at, more, piece in pieces],
        [over_ip(*ends6, 44, struct.pack("!BxHI", UDP, at | more, 7) + piece) for at, more, piece in pieces],
        [over_ip(*ends6, 0, h("2b00 01040000 0000 3c00 0300 00000000 3300 01040000 0000 1101") + bytes(10) + query)],
    )


def tunnels() -> Seeds:
    return _wrapped(_TUNNELS)


def wifi() -> Seeds:
    beacon, acknowledgement = h("8000 0000") + MACS + bytes(20) + h("0003 6e6574"), h("d400 0000") + MACS[6:]
    batman = (
        "000f3100 00000011 020000000007 020000000007 00e1 0000",
        "030f 020000000007 00000001 000001f4",
        "040f3100 00000011 020000000007 0000 000000ff",
    )
    others = [Frame(105, frame) for frame in (beacon, acknowledgement, *(_WIFI + h("4305" + each) for each in batman))]
    routing = (654, "02000001 c0000202 00000005 c0000201 000007d0"), (698, "0010 0001 0186000c c0000201 01000001")
    others += [Frame(105, _WIFI + over_ip(*_ENDS, UDP, datagram(at, at, h(each)))[12:]) for at, each in routing]
    return _wrapped(_WIRELESS) + [others] * 8


def _checked(frame: bytes) -> bytes:
    total = 0
    for bit in range(8 * len(frame)):
        total = total >> 1 ^ (0x8408 if (total ^ frame[bit // 8] >> bit % 8) & 1 else 0)
    return frame + total.to_bytes(2, "little")


def wpan() -> Seeds:
    """802.15.4, with 6LoWPAN and Zigbee."""
    long, short = h("61cc 01 cdab 0100000000 4b1200 0200000000 4b1200"), h("6188 02 cdab 0100 0200")
    dio = "7a3b3a1a 9b010000 1ef00200 10000000" + "fd" * 16 + "081e4040" + "00" * 12 + "fd" * 16
    groups = [
        [long + h(dio), h("020001"), long + h("7c55 40" + "21" * 16 + "e106 63040000 0100 f0 223d162e 0000 6461")],
        [long + h("c0a0 0007 7e33 f0 1111 2222 0000") + bytes(48), long + h("e0a0 0007 0c") + bytes(64)],
        [short + h("b5 0001 0002 5001 41") + _visits()[3][0][14:], short + h("f1 830501 7a33 3a 80000000 00010001")],
        [
            short + h("4802 0300 0100 1e07") + bytes(9),
            short + h("0902 fcff 0100 0107 08"),
            long + h("42 fb40 e0 11 0000"),
        ],
        [
            h("21ee 03 cdab") + long[5:] + h("020f 0000 803f 7e33 f3 12 0000"),
            h("69cc") + long[2:] + h("0d 01000000 01"),
        ],
        [long + h("7a33 3a 86000000" + "00" * 12 + "2202 4011 00000000" + "fd" * 8)],
        [long + h("7e33 e3 0e 0301 0800 0000" + "21" * 8 + "f0 223d162e 0000 6461")],
    ]
    wrappers: list[Wrapper] = [
        *[(230, lambda frame: frame)] * 4,
        (195, _checked),
        (195, lambda frame: frame + h("c4eb")),
        (215, lambda frame: h("00000000a7") + bytes([len(frame) + 2]) + _checked(frame)),
        (283, lambda frame: h("00001400 0000010000000000 01000400 00005cc2") + frame),
        (
            ETHERNET,
            lambda frame: _in_udp(17754, "45580201" + "00" * 27)[1](bytes([len(frame) + 2]) + frame + b"\0\x80"),
        ),
    ]
    return [[Frame(link, wrap(frame)) for frame in group] for group in groups for link, wrap in wrappers]


HEADERS = {"links": links, "ip": ip, "tunnels": tunnels, "wifi": wifi, "wpan": wpan}
