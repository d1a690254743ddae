import csv
import gzip
import io
import json
import random
from datetime import UTC, datetime

import pytest
from polars.testing import assert_frame_equal

from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.tables.frames import schema_of
from forensic.tables.schemas import TABLES
from forensic.tables.schemas.industrial import MOST_VALUES_READ
from forensic.zeek import files
from forensic.zeek.sniffing import is_log
from tests.zeek.writing import CONN, conns, iso, lines, row, table, tsv


def test_rows_are_typed_and_in_order_of_time(read):
    case = read(tsv("conn", conns()))
    conn = case.tables["conn"]
    assert conn.schema == {name: dtype for name, dtype in schema_of(TABLES["conn"]).items() if name in conn}
    assert set(conn.columns) == {*row(**CONN), "ip_proto"}
    assert conn["uid"].to_list() == ["C2", "C1", "C0"]
    assert (case.health.packets, case.health.notes) == (9, ())
    assert case.health.end == datetime(2024, 5, 1, 9, 0, 1, 500001, UTC)


LAYOUTS = {
    "json": lines,
    "json iso": lambda rows: lines(iso(rows), _path="conn"),
    "json underscores": lambda rows: lines(rows, **{"@stream": "conn"}).replace('"id.', '"id_'),
    "json with text for numbers": lambda rows: lines(rows).replace("4000,", '"4000",'),
    "windows": lambda rows: "\ufeff" + tsv("conn", rows).replace("\n", "\r\n"),
    "blank lines": lambda rows: tsv("conn", rows).replace("\n", "\n\n"),
    "labels": lambda rows: tsv("conn", [row | {"label": "Malicious"} for row in rows]),
    "labels after spaces": lambda rows: tsv("conn", rows).replace("\n", "   label   -\n").replace("x09   ", "x09\n#"),
    "joined": lambda rows: tsv("conn", rows[:1]) + tsv("conn", [dict(reversed(row.items())) for row in rows[1:]]),
    "pipes": lambda rows: table(rows, "|").rstrip(),
    "commas": lambda rows: table(iso(rows), ",", '"'),
    "data frame": lambda rows: table([{"": 0} | row | {"orig_bytes": 9.0} for row in rows], ";"),
    "decimal commas": lambda rows: table(rows, ";").replace(".000001", ",000001").replace("1.5", "1,5"),
    "typed by hand": lambda rows: table(rows, "; ").replace("tcp", "TCP"),
    "titled": lambda rows: "Connections\n\n" + table(rows),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("block_size", [450, 1 << 20])
def test_every_layout_gives_the_same_table(read, monkeypatch, layout, block_size):
    expected = read(tsv("conn", conns(6))).tables["conn"]
    monkeypatch.setattr(files, "BLOCK_SIZE", block_size)
    text = LAYOUTS[layout](conns(6)).encode()
    case = read(gzip.compress(text))
    assert is_log(text)
    assert_frame_equal(case.tables["conn"], expected)
    assert case.health.notes == ()


@pytest.mark.parametrize("head", [b"", b"a,b\n1,2\n", b'{"timestamp": 1}\n', b"\xd4\xc3\xb2\xa1\x00\xff", b"[" * 9999])
def test_other_files_are_not_logs(head):
    assert not is_log(head)


@pytest.mark.parametrize("tagged", [False, True])
def test_one_json_file_may_hold_every_log(read, tagged):
    web = {"trans_depth": 1, "method": "GET", "request_body_len": 0}
    logs = {"http": [row(**web)], "sip": [row(**web, call_id="x")], "conn": conns(), "dns": [row(trans_id=1)]}
    case = read("".join(lines(rows, **({"_path": name} if tagged else {})) for name, rows in logs.items()))
    assert {name: rows.height for name, rows in case.tables.items()} == {"conn": 3, "dns": 1, "http": 1}
    assert case.health.notes == ("Logs that sshids does not use (1): sip.",)
    assert case.tables["http"]["user_agent"].to_list() == [None]
    assert "cookie" not in case.tables["http"]


@pytest.mark.parametrize("write", [lines, lambda rows: tsv("conn", rows).removesuffix("#close\t2024\n")])
def test_a_cut_line_costs_that_line_and_is_counted(read, write):
    cut = write(conns(4))[:-20]
    for text, rows in ((cut, 3), (cut + "\n" + write(conns(6)[4:]), 5)):
        case = read(text)
        assert case.tables["conn"].height == rows
        assert case.health.notes == ("Unreadable lines left out: 1, in file0.",)


def test_a_cut_archive_is_read_up_to_the_cut(read):
    case = read(gzip.compress(tsv("conn", conns(2000)).encode())[:-200])
    assert 1500 < case.tables["conn"].height < 2000
    assert "cut short" in case.health.notes[0]


@pytest.mark.parametrize("write", [lines, lambda rows: tsv("conn", rows)])
def test_a_bad_value_costs_that_value(read, write):
    case = read(write([*conns(), row(1, **CONN) | {"orig_bytes": 2**64 - 1}]))
    assert case.tables["conn"]["orig_bytes"].to_list() == [9, 9, 9, None]
    assert case.health.notes == (
        "Unreadable values left empty: 1, in file0. What could not be read stood under orig_bytes.",
    )


def test_open_connections_and_copies_count_once(read):
    reports = [row(**CONN) | {"uid": uid, "duration": seconds} for seconds in (7200, 3600) for uid in ("C0", "C9")]
    case = read(tsv("open_conn", reports), tsv("conn", conns(1)), lines(conns(1)))
    assert dict(case.tables["conn"].select("uid", "duration").rows()) == {"C0": 1.5, "C9": 7200}
    assert case.tables["conn"].height == 2


def test_a_log_that_differs_in_one_value_is_no_copy(read):
    rows = [row(second, query="a.test") for second in range(9)]
    case = read(tsv("dns", rows), tsv("dns", [rows[0], rows[1] | {"query": "b.test"}, *rows[2:]]))
    assert (case.tables["dns"].height, case.health.notes) == (18, ())


@pytest.mark.parametrize("separator", ",;|\t")
def test_an_export_as_a_data_frame_writes_it(read, separator):
    rows = [
        row(0, query='say "a|b"', rtt="0 days 00:00:00.250000", answers=["a.test", "b.test"], TTLs=[1.0, 2.5]),
        row(1, query="plain", rtt="1 days 01:01:01", answers=[], TTLs=[]),
    ]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows([rows[0], *(each.values() for each in rows)])
    assert read(text.getvalue()).tables["dns"].select("query", "rtt", "answers", "TTLs").rows() == [
        ('say "a|b"', 0.25, ["a.test", "b.test"], [1.0, 2.5]),
        ("plain", 90_061, [], []),
    ]


@pytest.mark.parametrize("query", ['"quoted"', '"open', '"a" and "b"', '""'])
def test_zeek_cuts_quotation_marks_are_text(read, query):
    assert read(table([row(query=query, qtype_name='A"')])).tables["dns"]["query"].to_list() == [query]


def test_text_is_spelt_as_our_parser_spells_it(read):
    written = row(query=r"a\\b\x09\xc3\xa9\xff", answers=[r"x\x2cy", "\\x2d"], qtype_name="(empty)")
    as_json = row(1, query="a\\b\té\\xff", answers=["x,y", "-"], qtype_name="")
    upper = {"id.resp_h": "FE80:0:0:0:0:0:0:01"}
    dns = read(tsv("dns", [written | upper]), lines([as_json | upper])).tables["dns"]
    expected = (r"a\b\x09é\xff", ["x,y", "-"], "", "fe80::1")
    assert dns.select("query", "answers", "qtype_name", "id.resp_h").rows() == [expected] * 2


def test_columns_follow_from_stock_ones(read):
    lone = row(**CONN) | {"proto": "udp", "duration": None, "orig_bytes": None, "orig_pkts": 1}
    dns = [row(qtype=1, rcode=None), row(1, qtype=None, rcode=0) | {"id.resp_h": "224.0.0.251"}]
    ftp = row(user="<unknown>", password="<hidden>", command="RETR", arg="ftp://10.0.0.2/./a.txt")
    tables = read(tsv("conn", [lone]), tsv("dns", dns), tsv("ftp", [ftp])).tables
    assert tables["conn"].select("duration", "orig_bytes", "ip_proto").row(0) == (0, 92, 17)
    assert tables["dns"].select("asked", "answered_by").rows() == [(True, None), (False, "10.0.0.1")]
    assert tables["ftp"].select("user", "password", "arg").row(0) == (None, None, "a.txt")


def test_a_certificate_gets_its_first_connection(read):
    ssl = [row(n, cert_chain_fuids=[f"F{n}"]) | {"uid": f"C{n}"} for n in (1, 2)]
    x509 = [{"ts": n, "id": f"F{n}", "certificate.serial": "0A"} for n in (1, 2)]
    certificates = read(tsv("ssl", ssl), tsv("x509", x509)).tables["x509"]
    assert certificates.select("uid", "host_cert").rows() == [("C1", True)]


def test_modbus_requests_are_paired_with_replies(read):
    messages = [
        (1, "READ_COILS", "REQ", None),
        (2, "unknown-70", "REQ", None),
        (2, "unknown-198", "RESP", "ILLEGAL_FUNCTION"),
        (1, "READ_COILS", "RESP", None),
        (1, "READ_COILS", "REQ", None),
        (3, "DIAGNOSTICS_EXCEPTION", "RESP", "ACKNOWLEDGE"),
    ]
    rows = [row(n, tid=t, unit=1, func=f, pdu_type=p, exception=e) for n, (t, f, p, e) in enumerate(messages)]
    modbus = read(tsv("modbus", rows)).tables["modbus"]
    assert modbus.select("func", "func_code", "asked", "replied", "rtt", "exception").rows() == [
        ("READ_COILS", 1, True, True, 3, None),
        ("unknown-70", 70, True, True, 1, "ILLEGAL_FUNCTION"),
        ("READ_COILS", 1, True, False, None, None),
        ("DIAGNOSTICS", 8, False, True, None, "ACKNOWLEDGE"),
    ]


def test_modbus_values_are_those_asked_for_up_to_the_table_s_limit(read):
    rows = [
        row(n, tid=n, func=func, pdu_type=kind, quantity=quantity, values=values)
        for n, (func, asked) in enumerate([("READ_COILS", 3), ("READ_INPUT_REGISTERS", 99)])
        for kind, quantity, values in (("REQ", asked, None), ("RESP", None, [1] * 99))
    ]
    assert read(tsv("modbus", rows)).tables["modbus"]["values"].list.len().to_list() == [3, MOST_VALUES_READ]


ARGUS = """StartTime,Dur,Proto,SrcAddr,Sport,Dir,DstAddr,Dport,State,TotPkts,TotBytes,SrcBytes,Label
2024/05/01 09:00:00.5,0,man,0,0,,0,0,STA,0,0,0,
2024/05/01 09:00:01.0,0.1,tcp,10.0.0.1,4000,   ->,10.0.0.2,23,S_RA,2,128,74,x
2024/05/01 09:00:02.0,59,tcp,10.0.0.1,4001,   ->,10.0.0.2,80,SPA_SPA,10,1540,1270,x
2024/05/01 09:01:02.0,10,tcp,10.0.0.1,4001,   ->,10.0.0.2,80,FA_FA,4,216,108,x
2024/05/01 09:02:00.0,0.1,udp,10.0.0.1,4002,  <->,10.0.0.2,53,CON,2,168,76,x
2024/05/01 09:03:00.0,0,icmp,10.0.0.2,0x0103,   ->,10.0.0.1,0x0ecc,URH,1,70,70,x
"""


def test_argus_flows_become_connections(read):
    case = read(ARGUS)
    columns = ("id.orig_p", "id.resp_p", "conn_state", "duration", "orig_pkts", "orig_bytes", "resp_bytes")
    assert case.tables["conn"].select(columns).rows() == [
        (4000, 23, "REJ", 0.1, 1, 0, 0),
        (4001, 80, "SF", 70, 7, 1000, 0),
        (4002, 53, "SF", 0.1, 1, 34, 50),
        (3, 1, "OTH", 0, 1, 28, 0),
    ]
    assert "not IP flows were left out: 1." in case.health.notes[-1]


def test_no_usable_log_is_an_error_that_says_why(read):
    with pytest.raises(InputError, match=r"no log that sshids uses.*weird"):
        read(tsv("weird", [row(name="x")]))


def test_a_log_with_no_readable_row_is_an_error_but_one_with_no_row_is_empty(read):
    assert read(table(conns()).splitlines()[0]).tables["conn"].is_empty()
    with pytest.raises(InputError, match="Unreadable lines left out: 3"):
        read(tsv("conn", [row | {"ts": "noon"} for row in conns()]))


@pytest.mark.parametrize("seed", range(4))
def test_damage_never_crashes_the_reader(read, seed):
    text = [tsv("conn", conns()), lines(conns()), table(conns(), ",", '"'), ARGUS][seed].encode()
    chance = random.Random(seed)
    for _ in range(40):
        damaged = bytearray(text)
        for _ in range(3):
            at = chance.randrange(len(damaged))
            damaged[at : at + chance.randrange(4)] = chance.choice([b"\t", b"\n", b'"', b"\xff", b"#", b",", b"9" * 20])
        assert read(bytes(damaged), tsv("dns", [row(trans_id=1)])).tables["dns"].height == 1


@pytest.mark.parametrize(
    ("saved", "advice"),
    [
        (table(conns(), ",").replace("\n", "\r").encode(), "carriage return"),
        (table(conns(), ",").encode("utf-16"), "save it as UTF-8"),
        (json.dumps(conns()).encode(), "jq -c"),
        (json.dumps(conns()[0], indent=2).encode(), "jq -c"),
    ],
)
def test_a_log_in_a_form_that_is_not_read_says_how_to_convert_it(tmp_path, saved, advice):
    (path := tmp_path / "conn").write_bytes(saved)
    with pytest.raises(InputError, match=advice):
        read_case([path])


def test_routing_rows_that_name_no_protocol_are_not_used(read):
    case = read(tsv("conn", conns()), tsv("routing", [row(kind="hello")]))
    assert case.health.notes == ("The routing rows of file1 were not used, as they lack protocol.",)


def test_unused_logs_are_named_in_plain_letters_beside_bad_lines(read):
    text = lines(conns()) + lines([row(note="x")]) + '{"ts": 1, "_path": "a\x0cb"}\n{"ts"\n'
    assert read(text).health.notes == (
        "Unreadable lines left out: 1, in file0.",
        "Logs that sshids does not use (2): a?b, unnamed.",
    )


def test_a_files_log_without_a_name_is_known_by_its_fields(read):
    record = {"ts": 1714554000.1, "fuid": "F1", "id.orig_h": "10.0.0.5", "id.resp_h": "10.0.0.6", "depth": 0}
    case = read(json.dumps(record | {"source": "HTTP", "seen_bytes": 9, "md5": "a" * 32}) + "\n")
    assert case.tables["files"].select("md5", "seen_bytes").rows() == [("a" * 32, 9)]
