"""Sound conversations in every protocol, for the fuzzer to damage."""

import base64
import gzip
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import pyarrow as pa

from forensic.protocols.quic_versions import VERSION_2
from samples.traffic import Host, dhcp, dns, http, modbus, quic, ssh, tls
from samples.traffic.der import element, integer, octets, sequence
from samples.traffic.framing import prefixed

from . import windows_seeds as windows
from .conversations import Scene, Script
from .packets import TCP, UDP, datagram, over_ip
from .scripting import dialogue, exchanges, lines, over_tcp

h = bytes.fromhex


class Protocol(NamedTuple):
    tables: tuple[str, ...]  # that it fills
    services: tuple[str, ...]  # as `conn` names it
    scenes: Callable[[], list[Scene]]
    carries_files: bool = False


def _dns() -> list[Scene]:
    name = "www.example.com"
    answers = [dns.cname("cdn.example.net"), dns.address("192.0.2.1"), dns.address("2001:db8::1"), dns.txt(b"v=1")]
    answers += [
        answers[0]._replace(rtype=kind, data=start + dns.POINTER_TO_QUESTION * names + bytes(end))
        for kind, start, names, end in ((dns.MX, bytes(2), 1, 0), (dns.SRV, bytes(6), 1, 0), (dns.SOA, b"", 2, 20))
    ]
    answers += [answers[0]._replace(rtype=kind, data=h("0005 6973737565") + bytes(14)) for kind in (46, 48, 65, 257)]
    pair = dns.query(name), dns.response(name, answers=answers)
    netbios = "EG" * 16
    return [
        [exchanges(UDP, 53, *pair)],
        [exchanges(TCP, 53, *map(dns.over_tcp, pair * 2))],
        [exchanges(UDP, 137, dns.query(netbios, 32), dns.response(netbios, 32, [answers[1]._replace(rtype=32)]))],
    ]


def _multipart(*parts: bytes) -> bytes:
    return b"".join(b"--cut\r\n" + part + b"\r\n" for part in parts) + b"--cut--\r\n"


_ATTACHMENTS = _multipart(
    b"Content-Disposition: attachment; filename*0*=utf-8''a%20b; filename*1=.exe\r\n"
    b"Content-Transfer-Encoding: base64\r\n\r\n" + base64.b64encode(b"MZ" + bytes(40)),
    b'Content-Type: message/rfc822\r\n\r\nContent-Type: image/png; name="=?utf-8?q?caf=C3=A9?="\r\n'
    b"Content-Transfer-Encoding: quoted-printable\r\n\r\n=89PNG=\r\nx",
)


def _http() -> list[Scene]:
    headers = {"Cookie": "a=b", "Authorization": "Basic YTpi", "Content-Type": "multipart/form-data; boundary=cut"}
    codings = {"gzip": gzip.compress(b"%PDF-1" * 30, mtime=0), "deflate": h("789c4b4c0400012500c3")}
    codings |= {name: pa.compress(b"MZ" * 50, codec, asbytes=True) for name, codec in (("br", "brotli"), ("zstd",) * 2)}
    get, part = http.request("/a%20b/c.php?password=1&q=%u0041"), {"Content-Range": "bytes 0-1/9"}
    return [
        [exchanges(TCP, 80, http.request("/up", method="POST", headers=headers, body=_ATTACHMENTS), http.response())],
        [
            exchanges(
                TCP, 80, get * 2, http.response(100) + http.response(206, b"MZ", headers=part) + http.response(304)
            )
        ],
        [exchanges(TCP, 3128, http.request("a.example:443", method="CONNECT"), http.response(), tls.client_hello())],
        *(
            [exchanges(TCP, 80, get, http.response(body=body, headers={"Content-Encoding": name}, chunk_size=size))]
            for size, (name, body) in zip((9, None, None, 20), codings.items(), strict=True)
        ),
    ]


def _certificate() -> bytes:
    algorithm = sequence(element(6, h("2b6570")))
    name = sequence(*(element(0x31, sequence(element(6, h("550403")), octets(b"\0a\0,", tag))) for tag in (12, 30, 28)))
    validity = sequence(octets("990203040506Z", 23), octets("20600101000000Z", 24))
    extensions = sequence(
        sequence(element(6, h("551d11")), octets(sequence(octets("a.example", 0x82)))),
        sequence(element(6, h("551d13")), octets(sequence(h("0101ff")))),
    )
    fields = integer(9), algorithm, name, validity, name, sequence(algorithm), element(0xA3, extensions)
    return sequence(sequence(element(0xA0, integer(2)), *fields), algorithm)


def _tls() -> list[Scene]:
    hello = tls.client_hello()
    sizes = hello[6:9] + bytes(5) + hello[6:9]
    body = hello[9:44] + hello[44 : 44 + hello[43]] + b"\0" + hello[44 + hello[43] :]
    return [
        over_tcp(443, tls.handshake),
        [exchanges(TCP, 443, hello, tls.server_hello(version=tls.TLS12) + tls.record(tls.ALERT, b"\2\x28"))],
        [exchanges(UDP, 443, h("16fefd") + bytes(8) + prefixed(2, b"\1" + sizes + body))],
    ]


def _x509() -> list[Scene]:
    answer = tls.server_hello(version=tls.TLS12) + tls.certificate(_certificate())
    return [[dialogue(TCP, 443, (False, answer))], [exchanges(TCP, 443, tls.client_hello(), answer)]]


def _quic() -> list[Scene]:
    hello = tls.client_hello()[5:]
    halves = h("02 01 00 01 00 00 00") + quic.crypto_frame(hello[90:], 90), quic.crypto_frame(hello[:90])
    inside = dialogue(UDP, 443, *((True, half) for half in halves))
    return [
        [inside._replace(seal=lambda frames: quic.initial(frames[:9000]))],
        [exchanges(UDP, 443, quic.initial(quic.crypto_frame(hello), version=VERSION_2, token=b"token"))],
    ]


def _ftp() -> list[Scene]:
    login = "<220-Hello|<220 Ready|>USER bob|<331 Password|>PASS x|<230 In|>REST 0|<350 Ok|"
    transfers = (">PASV|<227 (10,0,0,9,4,1)|>RETR a/b.exe|<150 Go (4 bytes)", ">EPSV|<229 (|||1025|)|>STOR c|<150 Go")
    return [
        [lines(21, login + each + "|<226 Done|>QUIT"), dialogue(TCP, 1025, (False, b"MZ\0\0"))] for each in transfers
    ]


def _smtp() -> list[Scene]:
    greeting = "<220 mail ESMTP|>EHLO pc|<250-hello|<250 AUTH LOGIN|"
    envelope = ">MAIL FROM:<a@x> SIZE=9|<250 Ok|>RCPT TO:<b@y>|<250 Ok|"
    mail = 'To: "B" <b@y>,\r\n c@y\r\nSubject: one\r\nContent-Type: multipart/mixed; boundary=cut\r\n\r\n'
    mail += _ATTACHMENTS.decode()
    return [
        [lines(25, f"{greeting}>AUTH PLAIN AGEAYg==|<235 Yes|{envelope}>DATA|<354 Go|>{mail}.|<250 Queued")],
        [lines(25, f"{greeting}{envelope}>BDAT {len(mail) + 2} LAST|>{mail}|<250 Taken|>STARTTLS|<220 Go")],
        [lines(25, f"{greeting}>AUTH LOGIN|<334 VXNlcm5hbWU6|>Ym9i|<334 UGFzc3dvcmQ6|>Ym9i|<535 No")],
    ]


def _mailboxes() -> list[Scene]:
    return [
        [lines(110, "<+OK POP3 ready|>USER bob|<+OK|>PASS x|<-ERR no|>STLS|<+OK")],
        [lines(143, "<* OK IMAP4rev1 ready|>a LOGIN bob {1}|<+ go|>x|<a OK in|>b STARTTLS|<b OK go")],
    ]


def _irc() -> list[Scene]:
    talk = ">PASS x|>NICK bot|>USER u h s :Name|<:irc 001 bot :Hi|>JOIN #c key|<:a!b@h PRIVMSG #c :!scan|<PING :1"
    return [[lines(6667, talk)]]


def _telnet() -> list[Scene]:
    opening = h("fffd18 fffb01") + b"box login: ", h("fffb18 fffa1800") + b"xterm\xff\xf0roox\x7ft\r\0"
    rest = b"\r\nPassword: ", b"1234\r\n", b"\r\nLogin incorrect\r\nlogin: ", b"a\r\n", b"Password: ", b"b\r\n"
    return [[exchanges(TCP, 23, b"", *opening, *rest, b"\r\n\x1b[1;32m~ # ", b"id\r\n")]]


def _modbus() -> list[Scene]:
    pairs = {1: ("00000003", "0105"), 3: ("000a0002", "040007ffff"), 5: ("0001ff00",) * 2, 8: ("00010000",) * 2}
    pairs |= {15: ("0000000a02ff03", "0000000a"), 16: ("000500020400010002", "00050002"), 22: ("000400f20025",) * 2}
    pairs |= {23: ("00030001000e00010200ff", "0200fe"), 43: ("0e0100", "0e0101000001000141"), 17: ("", "0201ff")}
    messages = [modbus.message(function, h(data)) for function, pair in pairs.items() for data in pair]
    refusal = modbus.message(0x83, b"\2")
    return [[exchanges(TCP, 502, *messages[at : at + 4], messages[2], refusal)] for at in range(0, len(messages), 4)]


def _dhcp() -> list[Scene]:
    client, server = Host("10.0.0.5"), Host("10.0.0.1")
    request = dhcp.message(dhcp.REQUEST, client, server, name="desk")[:-1] + h("5107 040000 02706300 0f0161 380162 ff")
    return [[exchanges(UDP, 67, request, dhcp.message(dhcp.ACK, client, server))]]


def _icmp() -> list[Scene]:
    quoted, quoted6 = (over_ip(bytes(size), b"\1" * size, UDP, datagram(1, 2, b""))[14:] for size in (4, 16))
    first = "0800 0000 00010001 61626364", "0000 0000 00010001 61626364", "0303 0000 00000000" + quoted.hex()
    sixth = (
        "8000 0000 00010001 6162",
        "0104 0000 00000000" + quoted6.hex(),
        "8600 0000 40000708 0000000000000000 0101020000000001 030440c0" + "20" * 28 + "1903000000000001" + "20" * 16,
        "8800 0000 60000000" + "20" * 16 + "0201020000000001",
        "8900 0000 00000000" + "20" * 32,
    )
    return [
        [exchanges(1, 0, *map(h, first), h("0501 0000 0a000002") + quoted)],
        *([exchanges(58, 0, h(each))._replace(is_ipv6=True)] for each in sixth),
    ]


def _routing(protocol: int, port: int, is_ipv6: bool, *messages: str) -> list[Scene]:
    return [[Script(protocol, (port, port), [(True, h(each))], is_ipv6)] for each in messages]


_AODV = "01000002 00000009 0a010004 00000005 0a010007 00000006", "02000001 0a010004 00000005 0a010007 000007d0"
_OLSR = "0030 0001 02860014 0a010007 fd020009 00050000 0a010003 01860018 0a010007 01000001 00000503 06000008 0a010003"
_DIO = "9b010000 1ef10300 10000000" + "fd" * 16 + "040e 00080c0a 0700 0080 0001 00ffffff"
_DAO = "9b020000 1e000001 05120080" + "fd" * 16 + "0614 0000001e" + "fe" * 16
_BABEL = "2a020031 0406 000000010190 050a 01000060 0190 c0000201 060a 0000 0102030405060708"
_BABEL += "080d 01c01800 0190 0007 0060 c00002 0900"
_OSPF = (
    "02010030 01010101 00000000 00000000 0000000000000000 ffffff00 000a0201 00000028 0000000000000000 02020202",
    "03040028 01010101 00000000 00000000 00000001 00012001 00000000 01010101 80000001 00000014",
)


PROTOCOLS = {
    "dns": Protocol(("dns",), ("dns",), _dns),
    "http": Protocol(("http",), ("http",), _http, carries_files=True),
    "tls": Protocol(("ssl",), ("ssl", "dtls"), _tls),
    "x509": Protocol(("x509",), (), _x509),
    "quic": Protocol(("quic",), ("quic",), _quic),
    "ssh": Protocol(("ssh",), ("ssh",), lambda: [over_tcp(22, partial(ssh.login, failures=1))]),
    "ftp": Protocol(("ftp",), ("ftp",), _ftp, carries_files=True),
    "smtp": Protocol(("smtp",), ("smtp",), _smtp, carries_files=True),
    "mailboxes": Protocol(("conn",), ("pop3", "imap"), _mailboxes),
    "irc": Protocol(("irc",), ("irc",), _irc),
    "telnet": Protocol(("telnet",), ("telnet",), _telnet),
    "dialogue": Protocol(("dialogue",), (), lambda: [[lines(4444, ">sh-5.1$ " + "|<id|>uid=0(root) gid=0(root)" * 4)]]),
    "modbus": Protocol(("modbus",), ("modbus",), _modbus),
    "dhcp": Protocol(("dhcp",), ("dhcp",), _dhcp),
    "icmp": Protocol(("icmp",), ("icmp",), _icmp),
    "smb": Protocol(("smb_files", "smb_mapping", "ntlm"), ("smb",), windows.smb_scenes, carries_files=True),
    "rpc": Protocol(("dce_rpc",), ("dce_rpc",), windows.rpc_scenes),
    "kerberos": Protocol(("kerberos",), ("krb", "krb_tcp"), windows.kerberos_scenes),
    "ldap": Protocol(("ldap", "ldap_search"), ("ldap_tcp", "ldap_udp"), windows.ldap_scenes),
    "rdp": Protocol(("rdp",), ("rdp",), windows.rdp_scenes),
    "aodv": Protocol(("routing",), ("aodv",), lambda: _routing(UDP, 654, False, *_AODV, "03000001 0a010004 00000005")),
    "olsr": Protocol(("routing",), ("olsr",), lambda: _routing(UDP, 698, False, _OLSR)),
    "rpl": Protocol(("routing",), ("rpl",), lambda: _routing(58, 0, True, _DIO, _DAO)),
    "babel": Protocol(("routing",), ("babel",), lambda: _routing(UDP, 6696, True, _BABEL)),
    "ospf": Protocol(("routing",), ("ospf",), lambda: _routing(89, 0, False, *_OSPF)),
}
