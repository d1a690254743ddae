import struct

import pytest

from samples.traffic import Capture, Host, dns
from tests.capture.files import CLIENT, SERVER, read, rows

NAME = "www.example.com"


def answered(tmp_path, *answers, qtype=1, port=53):
    capture = Capture()
    capture.exchange(CLIENT, SERVER, port, dns.query("WWW.Example.com", qtype), dns.response(NAME, qtype, answers))
    return read(tmp_path, capture)


@pytest.mark.parametrize("port", [53, 5300])
def test_a_query_and_its_reply_make_one_row_on_any_port(tmp_path, port):
    case = answered(tmp_path, dns.cname("cdn.example.net"), dns.address("192.0.2.1", 60), port=port)
    assert rows(case, "dns", "query", "qtype_name", "rcode_name", "answers", "TTLs", "answered_by") == [
        (NAME, "A", "NOERROR", ["cdn.example.net", "192.0.2.1"], [300, 60], SERVER.ip)
    ]


@pytest.mark.parametrize(
    ("record", "kind", "text"),
    [
        (dns.Record(65, b"\0\1\0\0\1\0\3\2h2"), "HTTPS", "HTTPS 1 ."),
        (dns.Record(46, b"\0\1" + bytes(16) + dns.encode_name("example.com") + b"sig"), "RRSIG", "RRSIG 1 example.com"),
        (dns.Record(39, dns.encode_name("example.net")), "DNAME", "example.net"),
        (dns.Record(257, b"\0\5issueca.example"), "CAA", "CAA issue ca.example"),
        (dns.Record(10, bytes(30)), "NULL", "TYPE10 # 30"),
        (dns.Record(999, b"?"), "query-999", "TYPE999 # 1"),
        (dns.txt(b"a,b\xff\x1f"), "TXT", r"TXT 5 a,b\xff\x1f"),
        (dns.address("2001:db8::1"), "AAAA", "2001:db8::1"),
    ],
)
def test_no_record_type_costs_the_others(tmp_path, record, kind, text):
    case = answered(tmp_path, record, dns.address("192.0.2.1"), qtype=record.rtype)
    assert rows(case, "dns", "qtype_name", "answers") == [(kind, [text, "192.0.2.1"])]


@pytest.mark.parametrize(
    ("name", "text"), [(b"\2\xff\xfe\1a\0", r"\xff\xfe.a"), (b"\2\xc3\xa9\0", "é"), (b"\xc0\x0c", "")]
)
def test_odd_names_are_kept(tmp_path, name, text):
    capture = Capture()
    capture.udp(CLIENT, SERVER, 53, struct.pack("!6H", 1, 0, 1, 0, 0, 0) + name + b"\0\1\0\1")
    assert rows(read(tmp_path, capture), "dns", "query") == [text]


def test_over_tcp_replies_may_come_in_any_order(tmp_path):
    capture = Capture()
    with capture.connect(CLIENT, SERVER, 53, segment_size=5) as connection:
        connection.send(b"".join(dns.over_tcp(dns.query(f"{n}.example", identifier=n)) for n in (1, 2)))
        connection.reply(
            b"".join(dns.over_tcp(dns.response(f"{n}.example", rcode=n + 1, identifier=n)) for n in (2, 1))
        )
    assert rows(read(tmp_path, capture), "dns", "query", "rcode_name") == [
        ("1.example", "SERVFAIL"),
        ("2.example", "NXDOMAIN"),
    ]


def test_a_netbios_name_is_decoded_and_its_answerer_named(tmp_path):
    encoded = "".join(chr(65 + (byte >> 4)) + chr(65 + (byte & 15)) for byte in b"WPAD".ljust(15) + b"\0")
    capture = Capture()
    capture.udp(CLIENT, Host("10.0.0.255"), 137, dns.query(encoded, 32), source_port=137)
    capture.udp(
        SERVER, CLIENT, 137, dns.response(encoded, 32, [dns.Record(32, b"\0\0" + SERVER.packed_ip)]), source_port=137
    )
    assert rows(read(tmp_path, capture), "dns", "id.orig_h", "query", "qtype_name", "answers", "answered_by") == [
        (CLIENT.ip, "WPAD", "NB", None, None),
        (CLIENT.ip, "WPAD", "NB", [SERVER.ip], SERVER.ip),
    ]


@pytest.mark.parametrize(("second", "conflicting"), [("192.0.2.1", False), ("192.0.2.66", True)])
def test_a_second_reply_is_compared_with_the_first(tmp_path, second, conflicting):
    capture = Capture()
    capture.udp(CLIENT, SERVER, 53, dns.query(NAME), source_port=50000)
    for address in ("192.0.2.1", second):
        capture.udp(SERVER, CLIENT, 50000, dns.response(NAME, 1, [dns.address(address)]), source_port=53)
    assert rows(read(tmp_path, capture), "dns", "asked", "conflicting") == [(True, False), (False, conflicting)]
