import csv
import io
import json
import re
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from rich.console import Console

from forensic.findings import RuleCredit
from forensic.render.formats import Format, format_of, render
from forensic.render.json_report import SCHEMA_FILE
from forensic.render.terminal import render_text
from forensic.triage.printable import printable
from tests.cli.running import CLEAN, INTRUDER, INTRUSION, SERVER
from tests.render.reports import GRAY_HOLE, HOSTILE, START, crowd, finding, hostile_report, report_of, scanned


def closed(schema):
    """So that a field which the schema does not describe fails here."""
    if not isinstance(schema, dict):
        return schema
    extra = {"additionalProperties": False} if "properties" in schema else {}
    return {key: closed(value) for key, value in schema.items()} | extra


def test_reports_meet_the_published_schema():
    schema = json.loads(SCHEMA_FILE.read_text())
    Draft202012Validator.check_schema(schema)
    documents = [
        *(scanned(path).render("json") for path in (INTRUSION, CLEAN, GRAY_HOLE)),
        scanned(CLEAN).render("json", nodes=SERVER),
        render(hostile_report(), Format.JSON),
        render(report_of(finding(None)), Format.JSON),
    ]
    for document in documents:
        Draft202012Validator(closed(schema)).validate(json.loads(document))


def rows_of(report, **more):
    return list(csv.DictReader(io.StringIO(render(report, Format.CSV, **more).decode())))


def test_the_timeline_has_timesketchs_fields_and_each_finding_once_in_order():
    rows = rows_of(scanned().report)
    times = [datetime.fromisoformat(row["datetime"]) for row in rows]
    assert times == sorted(times)
    assert [round(time.timestamp() * 1e6) for time in times] == [int(row["timestamp"]) for row in rows]
    assert all(row["message"] and row["timestamp_desc"] and row["tag"].startswith("sshids") for row in rows)
    (scan,) = (row for row in rows if row["behaviour"] == "port-scan")
    assert (scan["actor"], scan["actor_name"], scan["targets"]) == (INTRUDER, "warehouse-pc", SERVER)
    assert scan["tag"].split(",") == ["sshids", "port-scan", "T1046", "flagged"]


def test_a_timeline_without_findings_still_has_the_verdict_and_notes():
    verdict, note = rows_of(report_of(notes=("It was cut.",)))
    assert (verdict["message"][:15], note["message"]) == ("No node flagged", "It was cut.")
    assert datetime.fromisoformat(note["datetime"]) == START


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_no_cell_is_a_formula(delimiter):
    text = render(hostile_report(), Format.CSV).decode()
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert f"'{printable(HOSTILE)}" in [row["actor_name"] for row in rows_of(hostile_report())]


@pytest.mark.parametrize("form", Format)
def test_no_unseen_character_gets_into_any_format(form):
    assert render(hostile_report(), form).decode().replace("\n", "").isprintable()


@pytest.mark.parametrize("form", Format)
@pytest.mark.parametrize(("top", "asked", "shown"), [(None, 0, "123"), (2, 0, "12"), (None, 3, "3"), (1, 3, "13")])
def test_top_and_node_choose_the_same_nodes_in_every_format(form, top, asked, shown):
    report = report_of(*(finding(f"10.0.0.{n}", (), 1 - n / 100, f"deed-{n}") for n in (1, 2, 3)))
    text = render(replace(report, asked=report.nodes[asked - 1 : asked]), form, top=top).decode()
    assert "".join(sorted(set(re.findall(r"deed-(\d)", text)))) == shown
    assert "3 nodes flagged" in text or '"flagged": 3' in text


def test_the_format_follows_the_extension():
    names = ["a.JSON", "a.htm", "a.b.csv", "a.flows", "a.txt", "json"]
    assert [format_of(Path(name)) for name in names] == ["json", "html", "csv", "openflow", "terminal", "terminal"]


def on_terminal(report, width, **more):
    return render_text(report, console=Console(file=io.StringIO(), width=width, **more))


@pytest.mark.parametrize("width", [50, 80, 120, 200])
def test_only_filters_run_past_the_terminals_edge_and_they_stay_whole(width):
    report = scanned().report
    lines = on_terminal(report, width).splitlines()
    filters = {each.finding.filter for each in report.nodes[0].evidence if each.finding.behaviour == "port-scan"}
    assert filters <= {line.strip() for line in lines}
    assert {line.strip() for line in lines if len(line) > width} <= set(scanned().findings["filter"])


def test_a_finding_is_told_once_and_repeats_are_folded():
    report = report_of(
        finding(), finding(minute=9, strength=0.81), finding("10.0.0.2", (), 0.85, "beacon", summary="B")
    )
    text = on_terminal(report, 100).partition("1. 10.0.0.1")[2]
    assert text.count("Did it") == 1
    assert "port-scan from 10.0.0.1 (see above)" in text
    assert "and 1 more like it (1 event), until 09:09:00" in text


def test_the_terminal_says_how_many_flagged_nodes_it_leaves_out():
    assert "Not listed: 56 more nodes, 15 of them flagged; --top 81 lists all." in on_terminal(crowd(40), 80)


def test_colour_is_for_terminals_that_want_it_and_markup_is_never_read():
    colour = re.compile(r"\x1b\[[\d;]*3\dm")
    terminal = {"force_terminal": True, "color_system": "standard"}
    assert colour.search(on_terminal(hostile_report(), 400, no_color=False, **terminal))
    plain = on_terminal(hostile_report(), 400, no_color=True, **terminal)
    assert not colour.search(plain)
    assert printable(HOSTILE) in plain


def test_rules_that_agree_on_the_same_packets_are_told_once_and_credited():
    def by(name, strength, packets="tcp"):
        rule = RuleCredit(id=name, name=name, title=name, author="SigmaHQ", level="high")
        return finding(strength=strength, rule=rule, filter=packets)

    text = render(report_of(by("weak", 0.5), by("strong", 0.9), by("apart", 0.6, "udp")), Format.TERMINAL).decode()
    assert (text.count("port-scan to"), "rule strong" in text, "also matched by weak by SigmaHQ" in text) == (
        2,
        True,
        True,
    )


def test_the_verdict_says_when_the_first_node_is_a_victim():
    assert b"Look first at 10.0.0.2, which was attacked." in render(report_of(finding(None)), Format.TERMINAL)


@pytest.mark.parametrize("form", list(Format))
def test_a_rules_author_is_credited_wherever_its_match_is_shown(form):
    rule = RuleCredit("id", "name", "Title", "Rule Author", "high")
    for strength in (0.9, 0.5) if form is not Format.OPENFLOW else (0.9,):
        assert b"Rule Author" in render(report_of(finding(rule=rule, strength=strength)), form)
