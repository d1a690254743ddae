import gzip
import hashlib
import json
import subprocess
import sys
from datetime import UTC, datetime

import polars as pl
import pytest

import forensic
from samples.traffic import Capture, Host, dhcp, http
from tests.cli.running import CLEAN, INTRUDER, INTRUSION, SERVER, environment, run
from tests.render.reports import scanned

CLIENT, WEB, ROUTER = Host("10.0.0.5"), Host("10.0.0.80"), Host("10.0.0.1")


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    capture = Capture()
    dhcp.lease(capture, CLIENT, ROUTER, "Desk-7.corp.example")
    for twin in (Host("10.0.0.6"), Host("10.0.0.7")):
        dhcp.lease(capture, twin, ROUTER, "twin")
    capture.udp(Host("2001:db8::5"), Host("2001:db8::80"), 5000)
    with capture.connect(CLIENT, WEB, 80) as connection:
        connection.exchange(http.request("/?password=hunter2", headers={"Cookie": "id=hunter2"}), http.response())
    return capture.write(tmp_path_factory.mktemp("api") / "small.pcap")


def test_nodes_and_findings_are_frames_that_join():
    scan = scanned()
    assert sorted(scan.nodes.filter("flagged")["id"]) == [SERVER, INTRUDER]
    named = scan.findings.join(scan.nodes, left_on="actor", right_on="id")
    assert named.height == scan.findings.height
    assert named.filter(behaviour="port-scan").select("name", "targets").rows() == [("warehouse-pc", [SERVER])]
    assert repr(scan).startswith("2 nodes flagged")


def test_a_clean_capture_gives_empty_frames_with_the_same_columns():
    clean = scanned(CLEAN)
    assert clean.nodes.filter("flagged").is_empty()
    assert (clean.nodes.schema, clean.findings.schema) == (scanned().nodes.schema, scanned().findings.schema)


def test_no_table_holds_a_secret_unless_asked(small):
    scan = scanned(small)
    assert not [name for name in scan.table_names if "hunter2" in str(scan.table(name).rows())]
    assert scan.table("http", secrets=True)["uri"].to_list() == ["/?password=hunter2"]
    assert scan.table("conn").filter(pl.col("id.resp_h").str.ends_with(".80"))["local_orig"].to_list() == [True]


def test_options_are_the_command_lines():
    until = datetime(2024, 5, 1, 9, 8, tzinfo=UTC)
    scan = forensic.scan(str(INTRUSION), engine="misuse", allow="port-scan", until=until, tz="Asia/Tokyo")
    assert {"port-scan", "dns-tunnel", "sqli"} & set(scan.findings["behaviour"]) == {"sqli"}
    assert "18:08:00 JST" in repr(scan)
    options = scan.report.provenance.options
    assert (options["allow"], options["until"]) == (["port-scan"], "2024-05-01T09:08:00+00:00")


@pytest.mark.parametrize(
    ("typed", "ids"),
    [
        (" 10.0.0.5 ", ["10.0.0.5"]),
        ("02-00-0A-00-00-05", ["10.0.0.5"]),
        ("desk-7.CORP.example.", ["10.0.0.5"]),
        ("desk-7", ["10.0.0.5"]),
        ("2001:DB8:0::5", ["2001:db8::5"]),
        ("twin", ["10.0.0.6", "10.0.0.7"]),
        (["10.0.0.5", "desk-7"], ["10.0.0.5"]),
    ],
)
def test_a_node_is_found_as_it_is_typed_even_without_findings(small, typed, ids):
    nodes = json.loads(scanned(small).render("json", nodes=typed))["nodes"]
    assert [(node["id"], node["findings"]) for node in nodes] == [(each, []) for each in ids]


def test_bad_input_raises_one_line(small):
    with pytest.raises(forensic.InputError, match="no such file"):
        forensic.scan(small.with_name("absent"))
    with pytest.raises(forensic.InputError, match=r"no table called 'con'.*conn"):
        scanned(small).table("con")
    with pytest.raises(forensic.InputError, match="twin"):
        scanned(small).render("csv", nodes="twim")


def test_saving_follows_the_extension_replaces_a_report_and_spares_every_input(small, tmp_path):
    (tmp_path / "bad.csv").write_text("203.0.113.9\n")
    (tmp_path / "allow.txt").write_text("10.0.0.9\n")
    scan = forensic.scan(small, engine="misuse", ioc=tmp_path / "bad.csv", allow_list=tmp_path / "allow.txt")
    for name, form in 2 * [("a.json", "json"), ("a.csv", "csv"), ("a.html", "html"), ("a.flows", "openflow")]:
        scan.save(tmp_path / name)
        assert (tmp_path / name).read_text() == scan.render(form)
    for file in (small, tmp_path / "bad.csv", tmp_path / "allow.txt"):
        with pytest.raises(forensic.InputError, match="will not be overwritten"):
            scan.save(file)


def test_inputs_are_hashed_as_stored_and_only_on_request(small, tmp_path):
    (tmp_path / "in.gz").write_bytes(packed := gzip.compress(small.read_bytes()))
    (file,) = forensic.scan(tmp_path / "in.gz", engine="misuse", hash_inputs=True).report.capture.files
    assert file.sha256 == hashlib.sha256(packed).hexdigest()
    assert scanned(small).report.capture.files[0].sha256 is None


def test_the_rules_digest_follows_their_content_and_not_their_place(small, tmp_path):
    def digest(name, port):
        rule = f"title: T\nlogsource: {{product: zeek, service: conn}}\ndetection: {{s: {{id.resp_p: {port}}}, condition: s}}"  # noqa: E501
        (tmp_path / name).write_text(rule)
        return forensic.scan(small, engine="misuse", rules=tmp_path / name).report.provenance.rules_sha256

    assert digest("a.yml", 1) == digest("b.yml", 1) != digest("a.yml", 2)


def test_importing_the_package_loads_nothing_heavy():
    script = "import forensic, sys; print('scan' in dir(forensic), {'polars', 'typer', 'rich'} & set(sys.modules))"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=environment())
    assert done.stdout == "True set()\n"


def test_a_wrong_word_raises_one_line(small):
    for wrong in ({"engine": "rules"}, {"parser": "bro"}):
        with pytest.raises(forensic.InputError, match="must be one of"):
            forensic.scan(small, **wrong)
    with pytest.raises(forensic.InputError, match="json"):
        scanned(small).render("pdf")


def test_a_baseline_is_used_and_digested_and_neither_it_nor_a_rule_in_a_folder_is_overwritten(small, tmp_path):
    baseline, rule = tmp_path / "site.json", tmp_path / "rules" / "web" / "a.YAML"
    run("sshids", "baseline", small, "--out", baseline)
    rule.parent.mkdir(parents=True)
    rule.write_text("title: T\nlogsource: {product: zeek, service: conn}\ndetection: {s: {proto: x}, condition: s}")
    scan = forensic.scan(small, baseline=baseline, rules=tmp_path / "rules")
    assert scan.report.provenance.baseline_sha256 == hashlib.sha256(baseline.read_bytes()).hexdigest()
    for file in (baseline, rule):
        with pytest.raises(forensic.InputError, match="will not be overwritten"):
            scan.save(file)


def test_a_private_report_stays_private_when_it_is_replaced(small, tmp_path):
    (tmp_path / "a.json").touch(0o600)
    scanned(small).save(tmp_path / "a.json")
    assert (tmp_path / "a.json").stat().st_mode & 0o777 == 0o600


def test_an_indicators_rule_can_be_allowed_by_the_name_that_the_report_gives(tmp_path):
    (listed := tmp_path / "ioc.txt").write_text("203.0.113.66")

    def rules(**options):
        return set(forensic.scan(INTRUSION, engine="anomaly", ioc=listed, **options).findings["rule"].drop_nulls())

    assert rules() == {"ioc-address", "ioc-answer"}
    assert rules(allow="ioc-answer") == {"ioc-address"}
