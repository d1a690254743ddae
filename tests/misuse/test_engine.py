from dataclasses import replace

import pytest

from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.misuse.engine import judge
from forensic.misuse.examples import START, case_of
from forensic.misuse.linking import load_files
from forensic.misuse.loading import load_rules
from forensic.misuse.sealing import seal


def rule(table, selection, condition="a", **more):
    logsource = {"category": table} if table in ("webserver", "proxy") else {"product": "zeek", "service": table}
    return {"logsource": logsource, "detection": {"a": selection, "condition": condition}, **more}


def correlation(kind, names, condition=None, group="id.orig_h", aliases=None, **more):
    section = {"type": kind, "rules": names, "group-by": [group], "timespan": "5m"}
    return {"correlation": section | {"condition": condition, "aliases": aliases}, **more}


def judged(rules, table, *rows):
    return judge(rules, Facts(case_of(list(rows), table)))


def test_a_finding_tells_its_evidence(rules_of):
    shown = {"summary": "{value|port}, {sum:orig_bytes} bytes, {span}"}
    counted = correlation("value_count", ["b"], {"field": "id.resp_p", "gte": 5}, level="medium", sshids=shown)
    rules = rules_of(rule("conn", {"proto": "tcp"}, name="b"), counted)
    row = {"repeat": 30, "proto": "tcp", "id.resp_p": "{n}", "orig_bytes": 100, "duration": 2}
    (finding,) = judged(rules, "conn", row).findings
    assert finding.summary == "30 ports, 3,000 bytes, 31 s"
    assert (finding.actor, finding.targets, finding.frames) == ("10.0.0.1", ("10.0.0.2",), tuple(range(1, 11)))
    assert (finding.start, (finding.end - START).seconds) == (START, 31)
    assert 0.55 < finding.strength < 0.65


def test_findings_are_capped_or_put_on_the_target(rules_of):
    flood = {"repeat": 250, "proto": "udp", "id.orig_h": "10.1.0.{n}"}
    capped = judged(
        rules_of(rule("conn", {"proto": "udp"})), "conn", flood, {"proto": "udp", "id.orig_h": "10.1.0.250"}
    )
    assert (len(capped.findings), capped.findings[0].actor) == (200, "10.1.0.250")
    assert "50 more findings" in capped.notes[0]
    (spoofed,) = judged(rules_of(rule("conn", {"proto": "udp"}, sshids={"actor": "none"})), "conn", flood).findings
    assert (spoofed.actor, spoofed.targets, spoofed.events) == (None, ("10.0.0.2",), 250)


def test_nested_correlations_keep_their_order_and_evidence(rules_of):
    rules = rules_of(
        rule("ssh", {"auth_success": False}, name="failed"),
        rule("ssh", {"auth_success": True}, name="entered"),
        correlation("event_count", ["failed"], {"gte": 5}, name="many"),
        correlation("temporal_ordered", ["many", "entered"]),
    )
    failures, success = {"repeat": 8, "auth_success": False}, {"auth_success": True}
    assert [finding.events for finding in judged(rules, "ssh", failures, success).findings] == [9]
    assert judged(rules, "ssh", success, failures).findings == []


def test_aliases_join_tables_through_a_list(rules_of):
    aliases = {"server": {"asked": "answers", "went": "id.resp_h"}}
    rules = rules_of(
        rule("dns", {"query|endswith": ".test"}, name="asked"),
        rule("conn", {"proto": "tcp"}, name="went"),
        correlation(
            "temporal_ordered", ["asked", "went"], group="server", aliases=aliases, sshids={"summary": "{query}"}
        ),
    )
    lookup = {"query": "a.test", "answers": ["192.0.2.1", "192.0.2.2"]}
    visits = {"table": "conn", "repeat": 2, "proto": "tcp", "id.resp_h": "192.0.2.{n+1}"}
    (finding,) = judged(rules, "dns", lookup, visits).findings
    assert (finding.summary, finding.events, finding.domains) == ("a.test", 2, ("a.test",))


def test_many_names_give_their_parent(rules_of):
    (finding,) = judged(rules_of(rule("dns", ["evil"])), "dns", {"repeat": 50, "query": "{n}.t.evil.test"}).findings
    assert finding.domains == ("t.evil.test",)


def test_a_missing_column_never_makes_a_match(rules_of):
    case = case_of([{"uri": "/x"}], "http")
    facts = Facts(replace(case, tables={"http": case.tables["http"].drop("cookie")}))
    negated = judge(rules_of(rule("http", {"cookie": "a"}, "not a")), facts)
    assert (negated.findings, negated.notes) == ([], ["Skipped 1 rule (rule), because the input has no http.cookie."])
    either = judge(rules_of(rule("http", [{"cookie": "a"}, {"uri": "/x"}])), facts)
    assert len(either.findings) == 1
    assert "partly" in either.notes[0]


@pytest.mark.parametrize("raw_uri", ["/a.php?q=%3Cscript%3E", None])
@pytest.mark.parametrize(
    "selection",
    [
        {"cs-uri-query|contains": "%3Cscript"},
        {"cs-uri-query|startswith": "q=<script"},
        {"cs-uri-stem": "/a.php", "c-uri-extension": "php"},
        {"c-uri|startswith": "http://site.test/a"},
        {"cs-user-agent|base64offset|contains": "whoami", "ts|year": 2024},
        {"|all": ["%3Cscript%3E", "GET"]},
    ],
)
def test_web_rules_match_either_input(rules_of, selection, raw_uri):
    row = {"method": "GET", "host": "site.test", "uri": "/a.php?q=<script>", "raw_uri": raw_uri}
    assert judged(rules_of(rule("webserver", selection)), "http", row | {"user_agent": "eHdob2FtaXg="}).findings


def test_a_filter_suppresses(rules_of):
    section = {"rules": ["web"], "own": {"src_ip": "10.0.0.1"}, "condition": "not own"}
    rules = rules_of(rule("proxy", {"cs-host": "a.test"}, name="web"), {"logsource": {}, "filter": section})
    found = judged(rules, "ssl", {"repeat": 2, "server_name": "a.test", "id.orig_h": "10.0.0.{n}"}).findings
    assert [finding.actor for finding in found] == ["10.0.0.2"]


def test_a_sealed_case_gives_the_same_findings(rules_of):
    shown = {"summary": "{decoded_uri} {cookie} {distinct:cookie}"}
    rules = rules_of(rule("http", {"decoded_uri|contains": "' or 1"}, sshids=shown), rule("http", {"cookie|re": "<h"}))
    case = case_of(
        [{"uri": "/?pw=s3%26a=b%27+or+1&u=1", "cookie": "s3{n}", "repeat": 2}, {"uri": "/?q=' or 1"}], "http"
    )
    before, sealed = judge(rules, Facts(case)), seal(case, rules)
    assert [(f.events, f.summary) for f in before.findings] == [(3, "/?pw=<hidden>&u=1 <hidden> 2")]
    assert judge(rules, Facts(sealed)) == before
    assert "s3" not in str(sealed.tables["http"].rows())
    assert seal(sealed, rules).tables["http"].equals(sealed.tables["http"])
    assert "masked" in judge(rules_of(rule("http", {"cookie": "new"})), Facts(sealed)).notes[0]


HEAD = "title: T\nlogsource: {category: dns}\ndetection:\n  a:\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "    query|contain: x\n  condition: a", "line 5: Unknown modifier"),
        (HEAD + "    query: x\n  condition: b", "line 6: Detection 'b' not defined"),
        (HEAD + "    query: x\n    query: y\n  condition: a", "line 6: .*given twice"),
        (HEAD + "    query: x\n  condition: a\nlevel: severe", "line 7: `level`"),
        (HEAD + "\tquery: x", "line 5: indent with spaces"),
        ("title: T\ncorrelation:\n  type: temporal\n  rules: [gone]", "line 4: no rule has"),
        (HEAD + "    query|re: a(?=b)\n  condition: a", "line 5: Regular expression"),
        ("", "holds no rule"),
    ],
)
def test_a_broken_file_gives_line_and_cause(tmp_path, capfd, text, message):
    (tmp_path / "bad.yml").write_text(text)
    with pytest.raises(InputError, match=f"bad.yml.*{message}"):
        load_files([tmp_path / "bad.yml"])
    assert capfd.readouterr().err == ""


def test_an_id_replaces_only_a_bundled_rule(tmp_path):
    bundled = load_rules().rules[0].credit
    copy = f"{HEAD}    query: x\n  condition: a\nid: {bundled.id}\n"
    (tmp_path / "copies.yml").write_text(f"{copy}name: {bundled.name}\n---\n{copy}name: other")
    titles = [each.credit.title for each in load_rules([tmp_path]).rules if each.credit.id == bundled.id]
    assert titles == ["T", "T"]


def test_a_condition_that_nothing_can_meet_finds_nothing(rules_of):
    rules = rules_of(rule("dns", {"query": "a"}, name="a"), correlation("temporal", ["a"], {"gte": 2}))
    assert judged(rules, "dns", {"query": "a"}).findings == []
