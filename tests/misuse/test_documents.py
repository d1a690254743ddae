"""Rule files as people save and type them."""

import re

import pytest

from forensic.behaviour.facts import Facts
from forensic.errors import InputError
from forensic.inputs import read_case
from forensic.misuse.checking import problems
from forensic.misuse.documents import rule_files
from forensic.misuse.engine import judge
from forensic.misuse.linking import load_files
from tests.cli.running import CLEAN

RULE = """title: Café
name: asked
logsource:
  product: zeek
  service: dns
detection:
  chosen:
    query|endswith: .test
  condition: chosen
---
title: Often
level: high
correlation:
  type: event_count
  rules: [asked]
  group-by: [id.orig_h]
  timespan: 1m
  condition: {gte: 3}
sshids:
  summary: >
    Asked for
    {query}
"""
SAVED = {
    "with a BOM": "\ufeff" + RULE,
    "with CRLF": RULE.replace("\n", "\r\n"),
    "with blank rows and documents": "\n---\n" + RULE.replace("\n", "\n\n") + "---\n",
    "with capitals": re.sub(
        r"\b(title|level|condition(?=: chosen)|logsource|product|group-by|summary|high|zeek)\b",
        lambda w: w[0].title(),
        RULE,
    ),
}
MISTYPED = {
    "line 4: indent with spaces, not tabs": RULE.replace("  product", "\tproduct"),
    "line 1: not valid YAML: '`' cannot start a value": "```yaml\n" + RULE,
    "line 16: `correlation` takes .*; not `group_by`": RULE.replace("group-by", "Group_By"),
    "line 11: a key is given twice": RULE + "Level: low\n",
}


def meaning(folder, text):
    (folder / "rule.yml").write_bytes(text.encode())
    (rule,) = load_files([folder / "rule.yml"]).rules
    return rule.credit, rule.presentation, rule.correlation.group_by, rule.all_searches[0].condition


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_it_means_what_the_clean_file_means(tmp_path, text):
    assert meaning(tmp_path, text) == meaning(tmp_path, RULE)


@pytest.mark.parametrize("cause", MISTYPED)
def test_a_slip_is_named(tmp_path, cause):
    with pytest.raises(InputError, match=cause):
        meaning(tmp_path, MISTYPED[cause])


def test_a_network_needs_no_modifier(tmp_path):
    plain, modified = (RULE.replace("query|endswith: .test", f"id.resp_h{how}: 10.2.0.0/16") for how in ("", "|cidr"))
    assert meaning(tmp_path, plain) == meaning(tmp_path, modified)


def test_a_misspelt_key_and_a_list_with_commas_are_pointed_out(tmp_path):
    text = RULE.replace("level", "levl").replace("query|endswith: .test", "id.resp_p: 53, 5353")
    (tmp_path / "rule.yml").write_text(text)
    rules = load_files([tmp_path / "rule.yml"])
    assert "line 12: `levl` has no effect; did you mean `level`?" in next(problems(rules.rules[0]))
    notes = judge(rules, Facts(read_case([CLEAN]))).notes
    assert notes == ["Skipped 1 rule (rule), because a value is not of its column's kind."]


def test_linked_folders_are_followed_and_each_file_is_found_once(tmp_path):
    for name in ("mine", "shared"):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.yml").touch()
    (tmp_path / "mine" / "linked").symlink_to("../shared")
    (tmp_path / "shared" / "back").symlink_to("../mine")
    for paths in ([tmp_path / "mine"], [tmp_path / "mine", tmp_path / "shared", tmp_path / "shared" / "shared.yml"]):
        assert sorted(file.name for file in rule_files(paths)) == ["mine.yml", "shared.yml"]
