"""Single cells, against Python's own readers, and the limits on a file."""

import bz2
import csv
import io
import json
import random
from datetime import UTC, datetime, timedelta, timezone
from ipaddress import ip_address

import pytest

from forensic.zeek import files
from forensic.zeek.sniffing import MOST_COLUMNS
from tests.zeek.writing import CONN, conns, lines, row, table, tsv

LETTERS = 'ab ,;"{}[]:/é€😀'


def words(chance):
    return "x" + "".join(chance.choices(LETTERS, k=chance.randrange(30))) + "x"


@pytest.mark.parametrize(
    "style", [{}, {"ensure_ascii": False, "separators": (",", ":")}, {"separators": (" , ", " : ")}]
)
def test_json_is_read_as_python_reads_it(read, style):
    chance, rows = random.Random(1), []
    for second in range(300):
        fields = {"query": words(chance) + "\\", "rtt": chance.random() * 10 ** chance.randrange(-9, 9), "AA": True}
        fields |= {
            "answers": [words(chance) for _ in range(second % 4)],
            "TTLs": [1.5, None],
            words(chance): [{"}": 1}],
        }
        items = [*row(second, trans_id=second).items(), *chance.sample(list(fields.items()), chance.randrange(7))]
        rows.append(dict(chance.sample(items, len(items))))
    case = read("".join(json.dumps(each, **style) + "\n" for each in rows))
    for name in ("trans_id", "query", "rtt", "AA", "answers", "TTLs"):
        assert case.tables["dns"][name].to_list() == [each.get(name) for each in rows]
    assert case.health.notes == ()


@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_csv_is_read_as_python_writes_it(read, quoting):
    chance = random.Random(2)
    rows = [row(n, query=words(chance), rtt=round(chance.random() * 1e4, n % 12)) for n in range(300)]
    writer = csv.DictWriter(text := io.StringIO(), rows[0], quoting=quoting)
    writer.writeheader()
    writer.writerows(rows)
    assert read(text.getvalue()).tables["dns"].select("query", "rtt").rows() == [(r["query"], r["rtt"]) for r in rows]


def test_times_are_read_as_python_writes_them(read):
    chance = random.Random(3)
    times = [
        datetime(1974, 1, 1, tzinfo=UTC) + timedelta(milliseconds=chance.randrange(7 * 10**12)) for _ in range(500)
    ]
    forms = [
        lambda time: time.astimezone(timezone(timedelta(minutes=chance.randrange(-700, 700)))).isoformat(),
        lambda time: f"{time:%Y/%m/%d %H:%M:%S.%f}",
        lambda time: f"{time:%Y-%m-%dT%H:%M:%S.%f}123+0000",
        lambda time: f"{time.timestamp():.6f}",
        lambda time: round(time.timestamp() * 1000),
    ]
    rows = [row(trans_id=1) | {"ts": forms[n % len(forms)](time)} for n, time in enumerate(times)]
    assert read(tsv("dns", rows)).tables["dns"]["ts"].to_list() == sorted(times)


@pytest.mark.parametrize(
    "damage",
    [{"ts": time} for time in ("2023-02-29T00:00:00Z", "0000-01-01 00:00:00", "1.71455E+09", 9e10, -1, "nan", 10**30)]
    + [{"id.resp_h": address} for address in ("10.0.0.256", "printer", None)],
    ids=str,
)
@pytest.mark.parametrize("write", [lines, lambda rows: tsv("conn", rows)])
def test_a_row_without_a_time_or_an_address_is_counted(read, write, damage):
    case = read(write([*conns(), row(**CONN) | damage]))
    [note] = case.health.notes
    assert case.tables["conn"].height == 3
    assert note.startswith("Unreadable lines left out: 1, in file0.")


@pytest.mark.parametrize(
    ("name", "value"),
    [("id.resp_p", 65536), ("orig_pkts", -1), ("orig_pkts", 2**53), ("orig_pkts", "1.000"), ("gap_max", "inf")],
)
def test_a_value_that_cannot_be_is_counted(read, name, value):
    case = read(tsv("conn", [row(**CONN) | {name: value}]))
    note = f"Unreadable values left empty: 1, in file0. What could not be read stood under {name}."
    assert (case.tables["conn"][name][0], case.health.notes) == (None, (note,))


@pytest.mark.parametrize("write", [lines, lambda rows: tsv("conn", rows), lambda rows: table(rows, ",", '"')])
@pytest.mark.parametrize("bad", ['{"ts":1,"uid":"C{"ts":2}', '1,"open', "{" + "[" * 99_999, "\0" * (5 << 20)], ids=len)
def test_a_bad_line_costs_itself_alone(read, write, bad):
    *before, last, end = write(conns()).removesuffix("#close\t2024\n").split("\n")
    case = read("\n".join([*before, bad, last, end]))
    assert (case.tables["conn"].height, case.health.notes) == (3, ("Unreadable lines left out: 1, in file0.",))


def test_a_line_just_under_the_limit_is_read(read):
    query = "a" * (files.BLOCK_SIZE - 200)
    assert read(tsv("dns", [row(query=query)] * 3)).tables["dns"]["query"].to_list() == [query] * 3


def test_the_rows_of_a_log_with_too_many_columns_are_counted(read):
    def wide(columns):
        return tsv("dns", [row() | {f"extra{n}": n for n in range(columns - len(row()))}])

    case = read(wide(MOST_COLUMNS), wide(MOST_COLUMNS + 1))
    assert (case.tables["dns"].height, case.health.notes) == (1, ("Unreadable lines left out: 1, in file1.",))


def test_a_decompression_bomb_is_read_only_in_part(read, monkeypatch):
    monkeypatch.setattr(files, "ALWAYS_READ", 1 << 16)
    monkeypatch.setattr(files, "BLOCK_SIZE", 1 << 16)
    head, line, _ = tsv("conn", conns(1)).rsplit("\n", 3)[:3]
    case = read(bz2.compress((head + f"\n{line}" * 10_000).encode()))
    assert 0 < case.tables["conn"].height < 5000
    assert "expands more than 500 times" in case.health.notes[0]


def test_a_column_may_begin_or_end_in_the_middle_of_a_file(read, monkeypatch):
    monkeypatch.setattr(files, "BLOCK_SIZE", 450)
    vlans = [None] * 5 + [7] + [None] * 5
    rows = [row(n, **CONN, vlan=vlan) for n, vlan in enumerate(vlans)]
    assert read(lines(rows)).tables["conn"]["vlan"].to_list() == vlans


def test_addresses_are_spelt_as_python_spells_them(read):
    chance = random.Random(4)
    groups = (chance.choices(["0", "0", "1", "0AB", "fe80"], k=8) for _ in range(500))
    addresses = [ip_address(":".join(each)) for each in groups]
    typed = [chance.choice([str(each), each.exploded, str(each).upper()]) for each in addresses]
    rows = [row(n, trans_id=1) | {"id.resp_h": text} for n, text in enumerate([*typed, "::ffff:10.0.0.1"])]
    assert read(tsv("dns", rows)).tables["dns"]["id.resp_h"].to_list() == [*map(str, addresses), "::ffff:a00:1"]
