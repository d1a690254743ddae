import csv
import json
import re
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from forensic.behaviour.activity import activity_of
from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.tables import table_files
from forensic.tables.case import Case, Health, InputFile
from forensic.tables.columns import Kind
from forensic.tables.frames import schema_of
from forensic.tables.schemas import TABLES
from forensic.tables.storage import is_case, load_case, save_case
from forensic.tables.times import time_of
from forensic.zeek.logs import read_logs

FORMATS = ["parquet", "csv", "zeek"]
WHEN = datetime(2024, 5, 1, 9, 0, 0, 123457, tzinfo=UTC)
HEALTH = Health((InputFile("büro.pcap", 7),), 7, WHEN, None, ("A note.",))
ODD = [None, "", "-", "(empty)", "a,b", "\\", "\\x2c", "\\x00", "'", '"', "=1+1", " @x", "#", "é", "a;=b", "NaN"]
ODD += ["a\u202eb", "<U+202E>", "<U+003C>U+", "\\\u202e"]


def dns(texts, lists=None, **more):
    columns = {"ts": WHEN, "id.orig_h": "10.0.0.1", "id.resp_h": "fe80::1", "rtt": 1e-7, "AA": None, "TTLs": [1.5]}
    rows = [columns | {"query": text, "qtype_name": text, "answers": [text, "x"]} | more for text in texts]
    rows += [columns | {"answers": answers, "AA": True, "TTLs": []} for answers in lists or ()]
    schema = schema_of(TABLES["dns"])
    return pl.DataFrame(rows, schema={name: schema[name] for name in schema if name in rows[0]})


def saved(folder, form="parquet", **tables):
    save_case(Case(tables or {"dns": dns(["a"])}, HEALTH), folder, form)
    return folder


@pytest.mark.parametrize("form", FORMATS)
def test_a_case_comes_back_exactly(tmp_path, form):
    rows = dns(
        [*ODD, "a\tb\r\n\x9b\x1b", r"\xe2\x80\xae"], [None, [], [""], ["", ""], ["-"], ["(empty)"]]
    ).with_columns(local_orig=False, community_id=pl.lit("1:x="), sealed_matches=pl.lit(["a"]))
    tables = {name: pl.DataFrame(schema=schema_of(table)) for name, table in TABLES.items()} | {"dns": rows}
    case = load_case(saved(tmp_path / "a [case]", form, **tables))
    assert case.health == HEALTH
    assert list(case.tables) == list(tables)
    for name, frame in tables.items():
        assert_frame_equal(case.tables[name], frame, check_exact=True)


@pytest.mark.parametrize("form", ["csv", "zeek"])
@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    texts=st.lists(st.text(), min_size=1, max_size=8),
    ts=st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1), timezones=st.just(UTC)),  # noqa: DTZ001
    rtt=st.floats(allow_nan=False),
)
def test_any_value_comes_back(tmp_path_factory, form, texts, ts, rtt):
    rows = dns(texts, ts=ts, rtt=rtt)
    case = load_case(saved(tmp_path_factory.mktemp("case"), form, dns=rows))
    assert_frame_equal(case.tables["dns"], rows, check_exact=True)


def test_a_zeek_file_is_an_ordinary_log(tmp_path):
    rows = dns(ODD)
    file = saved(tmp_path, "zeek", dns=rows) / "dns.log"
    assert "\n1714554000.123457\t10.0.0.1\t" in file.read_text()
    assert_frame_equal(read_logs([file]).tables["dns"].select(rows.columns), rows)


def test_no_csv_cell_is_a_formula(tmp_path):
    with (saved(tmp_path, "csv", dns=dns(["=A1", "+1", "-2", "@x", " =x", "\t=x"])) / "dns.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert {row[name][0] for row in rows for name in ("query", "qtype_name")} == {"'"}
    assert not any(row["answers"].lstrip()[0] in "=+-@" for row in rows)


def test_parquet_holds_addresses_as_plain_text(tmp_path):
    assert pa.types.is_large_string(pq.read_schema(saved(tmp_path) / "dns.parquet").field("id.orig_h").type)


@pytest.mark.parametrize("form", FORMATS)
def test_the_same_case_gives_the_same_bytes(tmp_path, form):
    first, second = ({file.name: file.read_bytes() for file in saved(tmp_path / n, form).iterdir()} for n in "ab")
    assert first == second


def test_exporting_again_leaves_no_stale_table_and_keeps_other_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    saved(tmp_path, "csv", dns=dns(["a"]), old=dns(["b"]))
    assert {file.name for file in saved(tmp_path).iterdir()} == {"case.json", "dns.parquet", "notes.txt"}


@pytest.mark.parametrize("name", ["dns.log", "case.json"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_foreign_or_edited_file_is_not_overwritten(tmp_path, name, exported_before):
    if exported_before:
        saved(tmp_path, "zeek")
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="will not be overwritten"):
        saved(tmp_path, "zeek")
    assert (tmp_path / name).read_text() == "mine"


def test_an_input_is_not_overwritten(tmp_path):
    case = load_case(saved(tmp_path, "zeek"))
    from_log = replace(case, health=replace(HEALTH, files=(InputFile(str(tmp_path / "dns.log")),)))
    with pytest.raises(InputError, match="is an input"):
        save_case(from_log, tmp_path, "csv")
    with pytest.raises(InputError, match="is an input"):
        save_case(case, tmp_path, "csv", inputs=[tmp_path])


def test_a_full_disk_leaves_things_as_they_were(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(28, "no space left on device")

    saved(tmp_path / "old")
    monkeypatch.setattr(table_files, "write_table", full)
    for name in ("old", "new"):
        with pytest.raises(InputError, match="no space left"):
            saved(tmp_path / name, "csv")
    assert {path.name for path in tmp_path.rglob("*")} == {"old", "case.json", "dns.parquet"}
    assert load_case(tmp_path / "old").tables["dns"].height == 1


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("case.json", lambda data: json.dumps(json.loads(data) | {"sshids_case": 2}).encode(), "newer sshids"),
        ("case.json", lambda data: data.replace(b'"query"', b'"^a$"'), "pattern"),
        ("case.json", lambda data: data[:60], "damaged"),
        ("case.json", lambda data: data.replace(b'"dns"', b'"../dns"'), "damaged"),
        ("case.json", lambda data: data.replace(b'"query"', b'"other"'), "does not hold the columns"),
        ("case.json", lambda data: data.replace(b'"packets": 7', b'"packets": Infinity'), "count"),
        ("case.json", lambda data: data.replace(b'"frames": 7', b'"frames": -7'), "count"),
        ("case.json", lambda data: data.replace(b"+00:00", b""), "no zone"),
        ("case.json", lambda data: re.sub(rb'(?s)"files": \[.*?]', b'"files": []', data), "no input"),
        ("dns.parquet", lambda data: data[:-9], "damaged"),
    ],
)
def test_a_newer_or_damaged_case_says_so(tmp_path, name, change, cause):
    file = saved(tmp_path) / name
    file.write_bytes(change(file.read_bytes()))
    assert is_case(tmp_path)
    with pytest.raises(InputError, match=cause):
        load_case(tmp_path)


def test_telling_inputs_apart_loads_no_polars():
    code = "import sys, forensic.tables.storage, forensic.zeek.sniffing; print('polars' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(("form", "spelled"), [("csv", "cod<U+202E>exe"), ("zeek", r"cod\xe2\x80\xaeexe")])
def test_no_character_acts_unseen(tmp_path, form, spelled):
    saved(tmp_path, form, dns=dns(["cod\u202eexe", "\x1b[2J\x9b\u2066\u2028\u200f"]))
    text = next(tmp_path.glob("dns.*")).read_text()
    assert spelled in text
    assert text.replace("\t", "").replace("\n", "").isprintable()


@pytest.mark.parametrize("microseconds", [-(1 << 63), (1 << 63) - 1])
def test_any_number_in_an_edited_case_is_some_time(microseconds):
    assert time_of(microseconds).year == (1000 if microseconds < 0 else 9000)


def test_a_row_far_outside_an_edited_cases_span_counts_at_its_edge():
    case = Case({"conn": dns(["a"], ts=WHEN.replace(year=1))}, replace(HEALTH, end=WHEN))
    assert activity_of(["10.0.0.1"], Facts(case), 3) == {"10.0.0.1": [1, 0, 0]}


def test_parquet_metadata_that_is_not_text_does_no_harm(tmp_path):
    pq.write_table(pa.table({"query": ["a"]}, metadata={b"\xff": b"\xff"}), tmp_path / "dns.parquet")
    assert table_files.read_table(tmp_path / "dns.parquet", {"query": Kind.TEXT}, "parquet").rows() == [("a",)]
