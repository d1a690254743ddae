import hashlib
import io
import json
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import polars as pl
import pytest
from rich.console import Console

from forensic.batch.run import Totals, run_batch
from forensic.batch.terminal import summary_parts
from forensic.errors import InputError
from forensic.render.formats import Format
from forensic.scanning.options import ScanOptions
from forensic.scanning.scan import scan
from samples.small import ftp_guessing
from tests.batch.archives import GUESSER, GUESSING, SPOOFING, fill, results, table

ODD_NAME = os.fsdecode(b"[red]caf\xe9\x1b[2J\n" + b"x" * 230)
WEEK = 7 * 86400


def batch(archive, out, options=None, **more):
    return run_batch(archive, out, options or ScanOptions(), workers=1, **more)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    root, whole = tmp_path_factory.mktemp("batch"), GUESSING.read_bytes()
    files = {"may/1.pcap": GUESSING, "-": SPOOFING, ODD_NAME: whole[:3000], "README": b"Old captures"}
    archive = fill(root / "archive", files | {"empty.pcap": b"", "header.pcap": whole[:24], "torn": whole[:30]})
    later = ftp_guessing()
    later.start += WEEK
    later.write(archive / "may/8.pcap")
    assert batch(archive, root / "out") == Totals(scored=4, reused=0, failed=3, flagged=3)
    return archive, root / "out"


@pytest.fixture
def again(first_run, tmp_path):
    """The same archive, and a copy of its results."""
    return first_run[0], shutil.copytree(first_run[1], tmp_path / "out")


def test_each_file_is_accounted_for(first_run):
    _, out = first_run
    captures = table(out, "captures")
    spelled = "[red]caf\\xe9\x1b[2J\n" + "x" * 230
    assert captures.filter(status="ok")["path"].to_list() == ["-", spelled, "may/1.pcap", "may/8.pcap"]
    causes = dict(captures.filter(status="failed").select("path", "cause").rows())
    assert list(causes) == ["empty.pcap", "header.pcap", "torn"]
    assert causes["empty.pcap"] == "the file is empty"
    assert "cut short" in causes["torn"]
    assert "cut short" in captures.filter(path=spelled)["notes"][0][0]
    assert table(out, "skipped")["path"].to_list() == ["README"]
    assert {pl.read_parquet_metadata(file)["sshids_batch"] for file in out.glob("*.parquet")} == {"1"}


def test_reports_and_tables_say_what_a_scan_says(first_run):
    archive, out = first_run
    expected = scan([archive / "may/8.pcap"], ScanOptions())
    captures, nodes, findings = (
        table(out, name).filter(path="may/8.pcap") for name in ("captures", "nodes", "findings")
    )
    document = json.loads((out / captures["report"].item()).read_text())
    ranking = [(node.id, node.score, node.flagged) for node in expected.nodes]
    assert [(node["id"], node["score"], node["flagged"]) for node in document["nodes"]] == ranking
    assert nodes.select("node", "score", "flagged").rows() == ranking
    assert findings.select("node", "role", "summary", "start").rows() == [
        (node.id, each.role, each.finding.summary, each.finding.start)
        for node in expected.nodes
        for each in node.evidence
    ]
    sha256 = hashlib.sha256((archive / "may/8.pcap").read_bytes()).hexdigest()
    assert captures["sha256"].item() == document["capture"]["files"][0]["sha256"] == sha256
    assert captures.select("packets", "top_node").row(0) == (expected.capture.packets, GUESSER)


def test_an_attacker_recurs_and_its_victim_does_not(first_run):
    (node,) = table(first_run[1], "recurring").rows(named=True)
    assert (node["node"], node["flagged_captures"]) == (GUESSER, 2)
    assert node["first_seen"].replace(second=0, microsecond=0) == datetime(2024, 5, 1, 9, tzinfo=UTC)
    assert node["last_seen"].replace(second=0, microsecond=0) == datetime(2024, 5, 8, 9, tzinfo=UTC)


@pytest.mark.parametrize("width", [80, 200])
def test_the_summary_keeps_names_as_text(first_run, width):
    screen = io.StringIO()
    Console(file=screen, width=width).print(*summary_parts(first_run[1], Totals(4, 0, 3, 3), width, 10, UTC), sep="\n")
    text = screen.getvalue()
    assert text.startswith("Nodes flagged in 3 of 4 captures. 3 files could not be judged.")
    assert all(part in text for part in (r"[red]caf\xe9\x1b[2J\n", GUESSER, "2024-05-08", "the file is empty"))
    assert "\x1b" not in text


def test_a_second_run_scores_nothing_and_gives_the_same_bytes(first_run, again):
    assert batch(*again) == Totals(scored=0, reused=4, failed=3, flagged=3)
    assert results(again[1]) == results(first_run[1])


def test_only_what_changed_is_scored_again(tmp_path):
    whole, out = GUESSING.read_bytes(), tmp_path / "out"
    archive = fill(tmp_path / "archive", dict.fromkeys(["same", "edited", "gone", "annotated", "unreported"], whole))
    batch(archive, out)
    reports = {path: out / report for path, report in table(out, "captures").select("path", "report").rows()}
    before = (archive / "edited").stat()
    fill(archive, {"edited": whole.replace(b"backup", b"backap"), "new": SPOOFING})
    os.utime(archive / "edited", ns=(before.st_atime_ns, before.st_mtime_ns))
    (archive / "gone").unlink()
    (archive / "same").touch()
    reports["unreported"].unlink()
    reports["annotated"].write_text("my notes")
    fill(out, {"reports/mine.json": b"mine"})
    warnings = []

    assert batch(archive.rename(tmp_path / "moved"), out, say=warnings.append) == Totals(4, 1, 0, 5)
    for name in ("captures", "nodes", "findings"):
        assert set(table(out, name)["path"]) == {"same", "edited", "annotated", "unreported", "new"}
    assert b"backap" in reports["edited"].read_bytes()
    assert (reports["gone"].exists(), reports["unreported"].exists()) == (False, True)
    assert (reports["annotated"].read_text(), (out / "reports/mine.json").read_text()) == ("my notes", "mine")
    assert table(out, "captures").filter(path="annotated")["report"].item() is None
    assert ["will not be overwritten" in warning for warning in warnings] == [True]


def test_other_options_redo_everything(again):
    assert batch(*again, ScanOptions(threshold=1), form=Format.HTML) == Totals(scored=4, reused=0, failed=3, flagged=0)
    reports = [again[1] / name for name in table(again[1], "captures")["report"].drop_nulls()]
    assert sorted(again[1].glob("reports/*")) == sorted(reports)
    assert all(report.suffix == ".html" and b"<html" in report.read_bytes() for report in reports)


def test_a_broken_rule_stops_the_run_and_loses_nothing(first_run, again, tmp_path):
    with pytest.raises(InputError, match=r"bad\.yml, line"):
        batch(*again, ScanOptions(rules=(fill(tmp_path, {"bad.yml": b"a: [\n"}) / "bad.yml",)))
    assert results(again[1]) == results(first_run[1])


@pytest.mark.parametrize("name", ["captures.parquet", "nodes.parquet", "reports"])
def test_a_foreign_file_in_the_way_is_refused(first_run, tmp_path, name):
    with pytest.raises(InputError, match="choose another --out"):
        batch(first_run[0], fill(tmp_path, {name: b"mine"}))
    assert (tmp_path / name).read_bytes() == b"mine"


def test_another_archives_results_are_not_thrown_away(first_run, again, tmp_path):
    with pytest.raises(InputError, match="holds the results for"):
        batch(fill(tmp_path / "other", {"a.pcap": GUESSING}), again[1])
    assert results(again[1]) == results(first_run[1])


def test_a_newer_format_is_refused(again):
    with closing(sqlite3.connect(again[1] / ".sshids-batch/ledger.sqlite")) as ledger:
        ledger.execute("PRAGMA user_version = 2")
    with pytest.raises(InputError, match="newer sshids"):
        batch(*again)


@pytest.mark.parametrize(("name", "cause"), [(".", "no capture in"), ("README", "not a folder"), ("x", "not exist")])
def test_no_archive_makes_no_output(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        batch(fill(tmp_path, {"README": b"words"}) / name, tmp_path / "out")
    assert not (tmp_path / "out").exists()
