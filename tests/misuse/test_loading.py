import pytest

from forensic.bundled import RULES
from forensic.misuse import loading
from forensic.misuse.documents import rule_files
from forensic.misuse.linking import load_files
from forensic.misuse.loading import load_rules

RULE = """
title: {}
logsource: {{product: zeek, service: conn}}
detection:
  chosen: {{id.orig_h|cidr: [10.0.0.0/8, "fd00::/8"], duration|gt: 1.5, service|re: ^h}}
  condition: not chosen
"""


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    (tmp_path / "own.yml").write_text(RULE.format("First"))
    return tmp_path / "cache"


def test_kept_rules_are_the_parsed_ones_and_a_damaged_copy_is_replaced(tmp_path, cache):
    parsed = load_rules([tmp_path / "own.yml"])
    (file,) = (file for file in cache.rglob("*.json") if "own.yml" in file.read_text())
    written = file.stat().st_mtime_ns
    kept = load_rules([tmp_path / "own.yml"])
    assert (repr(kept), len(kept.searches), file.stat().st_mtime_ns) == (repr(parsed), len(parsed.searches), written)
    file.write_text('{"RuleSet": [1, 2, 3]}')
    assert repr(load_rules([tmp_path / "own.yml"])) == repr(parsed)


def test_an_edited_rule_is_parsed_again(tmp_path, cache):
    load_rules([tmp_path / "own.yml"])
    (tmp_path / "own.yml").write_text(RULE.format("Later"))
    assert load_rules([tmp_path / "own.yml"]).rules[-1].credit.title == "Later"


def test_rules_load_where_nothing_can_be_kept(tmp_path, cache):
    cache.write_text("not a folder")
    assert load_rules([tmp_path / "own.yml"]).rules[-1].credit.title == "First"


def test_what_the_build_parsed_needs_no_cache_and_may_be_installed_anywhere(tmp_path, cache, monkeypatch):
    monkeypatch.setattr(loading, "BUILT", tmp_path / "built")
    loading.parse_bundled()
    rules = load_rules()
    assert not cache.exists()
    assert str(RULES) not in next(loading.BUILT.iterdir()).read_text()
    monkeypatch.setattr(loading, "BUILT", tmp_path / "absent")
    assert repr(load_rules()) == repr(rules)


FILTER = """
title: Spare the resolver
logsource: {product: sshids, service: dns_domain}
filter: {rules: [missing-domain], own: {id.orig_h: 10.0.0.53}, condition: not own}
"""


@pytest.mark.parametrize("own", [RULE.format("First"), RULE.format("First") + "name: random-domain", FILTER])
def test_adding_to_the_parsed_rules_gives_what_parsing_them_all_gives(tmp_path, cache, own):
    (tmp_path / "own.yml").write_text(own)
    assert repr(load_rules([tmp_path / "own.yml"])) == repr(load_files(rule_files([RULES, tmp_path / "own.yml"])))
