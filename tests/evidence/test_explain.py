import json
from datetime import UTC
from io import StringIO

import pytest
from rich.console import Console

from forensic.behaviour import profile
from forensic.errors import InputError
from forensic.render.explanation_json import render_explanation
from forensic.render.explanation_text import explanation_parts
from forensic.render.listing import as_shown
from forensic.scanning.explaining import explain
from forensic.scanning.options import Engine, Entry, ScanOptions
from samples.traffic import Capture, Host, dns, http
from tests.cli.running import INTRUDER, INTRUSION, SAMPLES, SERVER, run

RULES_ONLY = ScanOptions(engine=Engine.MISUSE)
PC, WEB, RESOLVER = Host("10.0.0.5"), Host("10.0.0.80"), Host("10.0.0.53")


def as_json(story):
    return json.loads(render_explanation(story))


def as_text(story, width=80):
    console = Console(file=StringIO(), width=width, color_system=None)
    return as_shown(explanation_parts(story, UTC, 10), console).decode()


def look_up(capture, name, *answers):
    dns.lookup(capture, PC, RESOLVER, name, *answers)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    capture = Capture()
    look_up(capture, "shop.example.com", WEB.ip)
    look_up(capture, "[red]\x1b[2J\u202e.example.com", WEB.ip)
    look_up(capture, "both.example.com", WEB.ip, RESOLVER.ip)
    for _ in range(2):
        with capture.connect(PC, WEB, 80) as connection:
            connection.send(http.request()).reply(http.response(body=b"hello"))
    capture.refused(WEB, PC, 23)
    return capture.write(tmp_path_factory.mktemp("explain") / "small.pcap")


def test_a_flagged_node_is_told_with_its_rules_and_how_its_score_adds_up():
    done = run("sshids", "explain", INTRUSION, "Warehouse-PC", "--format", "json", "--engine", "misuse")
    story = json.loads(done.stdout)
    node, signs = story["node"], story["score"]["signs"]
    assert (node["id"], node["flagged"]) == (INTRUDER, True)
    assert signs[0]["alone"] == signs[0]["running"] < signs[1]["running"] <= signs[-1]["running"] == node["score"]
    assert {rule["name"] for rule in story["rules"]} == {finding["rule"]["name"] for finding in node["findings"]}
    scan = next(rule for rule in story["rules"] if rule["name"] == "port-scan")
    assert (scan["level"], scan["author"], bool(scan["false_positives"])) == ("high", "sshids", True)
    assert story["peers"][0]["address"] == SERVER


def test_what_the_allow_list_hides_is_shown_with_the_score_that_it_would_give():
    options = ScanOptions(engine=Engine.MISUSE, allow=(Entry(INTRUDER, "--allow"),))
    story = explain([INTRUSION], INTRUDER, options)
    assert (story.node.flagged, story.signs) == (False, [])
    assert story.score_unallowed > 0.9
    assert "port-scan to" in as_text(story).partition("Hidden by the allow-list")[2]


def test_the_models_score_is_that_of_its_finding_and_names_its_features():
    story = as_json(explain([INTRUSION], INTRUDER, ScanOptions(engine=Engine.ANOMALY)))
    model, findings = story["score"]["model"], story["node"]["findings"]
    finding = next(each for each in findings if each["role"] == "actor")
    assert finding["strength"] <= model["score"] <= 1
    assert all(words in finding["summary"] for words in model["features"][0]["phrase"].split("{}"))
    assert sum(each["share"] for each in model["features"]) == pytest.approx(1, abs=0.01)


def test_a_victim_is_told_that_it_is_one():
    text = as_text(explain([SAMPLES / "ftp-guessing.pcap"], "192.168.1.20", RULES_ONLY), 200)
    assert "is not flagged" in text
    assert "as the target of others" in text


def test_a_node_without_findings_still_has_peers_services_and_names(small):
    story = as_json(explain([small], PC.mac.upper().replace(":", "-"), RULES_ONLY))
    assert (story["node"]["id"], story["node"]["findings"]) == (PC.ip, [])
    web = story["peers"][0]
    assert (web["address"], web["outgoing"], web["incoming"]) == (WEB.ip, 2, 1)
    assert (web["sent"], web["received"]) == (2 * len(http.request()), 2 * len(http.response(body=b"hello")))
    used = [(each["port"], each["protocol"], each["connections"]) for each in story["services_used"]]
    assert used == [(53, "dns", 3), (80, "http", 2)]
    assert (story["services_offered"], story["unanswered_incoming"]) == ([], 1)
    assert {"name": "shop.example.com", "queries": 1, "failed": 0} in story["lookups"]


def test_names_from_the_capture_stay_text(small):
    text = as_text(explain([small], "shop", RULES_ONLY), 200)
    assert "[red]" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("typed", "cause"),
    [("both.example.com", f"2 nodes are called .*{RESOLVER.ip}, {WEB.ip}"), ("shop.exampel.com", "shop.example.com")],
)
def test_an_ambiguous_or_unknown_name_gets_help(small, typed, cause):
    with pytest.raises(InputError, match=cause):
        explain([small], typed, RULES_ONLY)


def test_the_rule_that_a_node_nearly_met_is_named(small, tmp_path):
    rule = tmp_path / "many.yml"
    rule.write_text(
        "title: Query\nname: any-query\nlogsource: {product: zeek, service: dns}\n"
        "detection: {any: {query|contains: example}, condition: any}\n---\n"
        "title: Many names\nname: many-names\nlevel: high\ncorrelation: {type: value_count, rules: [any-query],"
        " group-by: [id.orig_h], timespan: 1m, condition: {field: query, gt: 4}}\n"
    )
    options = ScanOptions(engine=Engine.MISUSE, rules=(rule,))
    misses = explain([small], PC.ip, options).near_misses
    assert [(miss.reached, miss.needed) for miss in misses if miss.rule == "many-names"] == [(3, 5)]
    assert not explain([small], RESOLVER.ip, options).near_misses


def test_long_lists_end_and_are_counted(small, monkeypatch):
    monkeypatch.setattr(profile, "MOST_LISTED", 1)
    story = explain([small], PC.ip, RULES_ONLY)
    assert (len(as_json(story)["lookups"]), as_json(story)["totals"]["lookups"]) == (1, 3)
    assert "2 more; --top 1 lists the most." in as_text(story)
