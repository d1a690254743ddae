"""Rule files that would take long, fill memory or overflow the stack."""

import os

import pytest

from forensic.errors import InputError
from forensic.misuse.documents import rule_files
from forensic.misuse.linking import load_files


def rule(selection="{uri: x}", condition="a"):
    head = "title: t\nname: r0\nlogsource: {product: zeek, service: http}\n"
    return head + f"detection:\n  a: {selection}\n  condition: '{condition}'\n"


def correlations(numbers, members=1, condition="{gte: 1}", kind="event_count"):
    return "".join(
        f"---\ntitle: c\nname: r{number}\ncorrelation: {{type: {kind}, rules: {[f'r{number - 1}'] * members}, "
        f"group-by: [id.orig_h], timespan: 1m, condition: {condition}}}\n"
        for number in numbers
    )


def multiplied(first, step):
    return f"l0: &l0 {first}\n" + "".join(f"l{n + 1}: &l{n + 1} {step.replace('*', f'*l{n}')}\n" for n in range(30))


REFUSED = {
    "a huge file": ("#" * (9 << 20), "at most 8 MiB"),
    "aliases of aliases": (rule() + multiplied("[a, a]", "[*, *]"), "over 200,000 values"),
    "merges of merges": (rule() + multiplied("{a: 1}", "{<<: [*, *]}"), "over 200,000 values"),
    "aliases of long text": (rule() + multiplied("a" * 60_000, "[*, *]"), "over 8 MiB of text"),
    "an alias within itself": (rule("&x [*x]"), "line 5: an alias stands within itself"),
    "nesting": (rule("[" * 40 + "]" * 40), "line 5: it is nested more than 32 deep"),
    "a long expression": (rule("{uri|re: " + "a" * 70_000 + "}"), "line 5: a value is longer than 65,536"),
    "a tag": (rule("{uri: !!bool x}"), "line 5: put a value that starts with ! in quotes"),
    "brackets": (rule(condition="(" * 11 + "a" + ")" * 11), "line 6: the condition's brackets are more than 10"),
    "negations": (rule(condition="not " * 1000 + "a"), "line 6: it is nested too deeply"),
    "a long condition": (rule(condition="a or " * 1000 + "a"), "line 6: the condition is longer than 4,096"),
    "selections named often": (rule(f"{{uri: {[*range(999)]}}}", "1 of them or " * 250 + "a"), "over 200,000 values"),
    "modifiers that multiply": (rule("{uri" + "|base64offset" * 20 + ": x}"), "repeats a modifier"),
    "a formula": (rule() + correlations([1], 1, "(" * 99 + "r0" + ")" * 99, "temporal"), "more than 10 deep"),
    "a threshold": (rule() + correlations([1], 1, "{gte: 1.0e-320}"), "a threshold is out of range"),
    "a chain, upwards": (rule() + correlations(range(1, 10)), "nested more than 8 deep"),
    "a chain, downwards": (rule() + correlations(range(999, 0, -1)), "nested more than 8 deep"),
    "members of members": (rule() + correlations(range(1, 4), 9), "over 256 rules lie beneath it"),
}
ACCEPTED = {
    "an alias": "shared: &x {uri: x}\n" + rule("*x"),
    "brackets": rule(condition="(a or not " * 10 + "a" + ")" * 10),
    "a chain": rule() + correlations(range(1, 9), 2),
}


@pytest.mark.parametrize(("text", "cause"), REFUSED.values(), ids=REFUSED)
def test_past_a_limit_one_line_names_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "rule.yml").write_text(text)
    with pytest.raises(InputError, match=rf"\A\S*rule\.yml\b.*{cause}.*\Z"):
        load_files([tmp_path / "rule.yml"])


@pytest.mark.parametrize("text", ACCEPTED.values(), ids=ACCEPTED)
def test_up_to_the_limits_a_rule_loads(tmp_path, text):
    (tmp_path / "rule.yml").write_text(text)
    assert len(load_files([tmp_path / "rule.yml"]).rules) == 1


def test_a_folder_that_cannot_be_listed_is_not_passed_over(tmp_path, monkeypatch):
    (tmp_path / "rule.yml").write_text(rule())
    (tmp_path / "locked").mkdir()

    def scandir(path, real=os.scandir):
        if os.fspath(path).endswith("locked"):  # permissions would not stop root
            raise PermissionError(13, "", path)
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    with pytest.raises(InputError, match="locked: permission denied"):
        rule_files([tmp_path])
