import pytest

from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.misuse.examples import case_of
from forensic.misuse.indicators import judge_indicators, load_indicators

JA3, JA4 = "e7d705a3286e19ea42f587b344ee6865", "t13d1516h2_8daaf6152771_02713d6af862"
CASE = case_of(
    [
        {"id.resp_h": "203.0.113.9"},
        {"id.resp_h": "2001:db8::5"},
        {"id.orig_h": "198.51.100.7"},
        {"table": "dns", "query": ["a.evil.example", "notevil.example", "vendor.example"], "repeat": 3},
        {"table": "dns", "query": "other.test", "answers": ["192.0.2.1"]},
        {"table": "http", "host": "files.test:8080", "uri": "/A b/x.exe?token=hunter2"},
        {"table": "ssl", "ja3": JA3, "ja4": JA4, "server_name": "c2.test"},
    ],
    "conn",
)


def judged(tmp_path, text):
    path = tmp_path / "list.txt"
    path.write_bytes(text.encode())
    return judge_indicators(load_indicators([path]), Facts(CASE))


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("203.0.113.9", ["address"]),
        ("\ufeff# list\r\n\r\n 203[.]0[.]113[.]9:443  # seen with vendor.example\r\n", ["address"]),
        ("203.0.0.0/8\n203.0.1.0/24", ["address"]),
        ("203.0.113.10/31\n203.0.113.8\n2001:db9::/32", []),
        ("2001:DB8:0::5", ["address"]),
        ("203.000.113.009", ["address"]),
        ("2001:db8::/32", ["address"]),
        ("[2001:db8::5]:443", ["address"]),
        ("IP: 198.51.100.7", ["source"]),
        ("192.0.2.1, 203.0.113.9", ["address", "answer"]),
        ("*.EVIL[.]example.", ["query"]),
        ("0.0.0.0 evil.example", ["query"]),
        ("evil.example reported by vendor.example", ["query"]),
        ('date;indicator;reference\n2024-01-01;"evil.example";vendor.example', ["query"]),
        ("hxxps[://]c2[.]test/", ["domain"]),
        ("hxxp://files.test:8080/A%20b/x.exe", ["url"]),
        ("http://files.test/other", []),
        (f"{JA3.upper()},Some bot", ["fingerprint"]),
        (JA4, ["fingerprint"]),
    ],
)
def test_indicators_match_as_pasted(tmp_path, text, rules):
    judgement = judged(tmp_path, text)
    assert [finding.rule.name.removeprefix("ioc-") for finding in judgement.findings] == rules
    assert judgement.notes == []
    assert "hunter2" not in str(judgement)


def test_whoever_connects_is_the_actor(tmp_path):
    outbound, inbound, query = judged(tmp_path, "203.0.113.9\n198.51.100.7\nevil.example").findings
    assert (outbound.actor, outbound.targets) == ("10.0.0.1", ("203.0.113.9",))
    assert (inbound.actor, inbound.targets) == ("198.51.100.7", ("10.0.0.2",))
    assert (query.targets, query.domains) == ((), ("a.evil.example",))


def test_unread_lines_are_said(tmp_path):
    assert "2 of its lines, first on line 2" in judged(tmp_path, "evil.example\n300.1.1.1\n1.2.3.4/40").notes[0]
    for text in ("", "# nothing\nwords only"):
        with pytest.raises(InputError, match="no address"):
            judged(tmp_path, text)


@pytest.mark.parametrize("kind", ['"a, b"', '"a\nb"', "a\tb", "a;b|c", '"a" '])
def test_a_feeds_reference_is_never_an_indicator(tmp_path, kind):
    judgement = judged(tmp_path, f"# indicator,type,reference\nevil.example,{kind},vendor.example\n")
    assert [finding.domains for finding in judgement.findings] == [("a.evil.example",)]


def test_a_stray_quotation_mark_does_not_swallow_a_feed(tmp_path):
    with pytest.raises(InputError, match="line 2: check its quotation marks"):
        judged(tmp_path, 'indicator,comment\na.example,"so\nevil.example,bad\n')
