import pytest

from forensic.misuse.checking import problems
from forensic.misuse.examples import trials
from forensic.misuse.loading import load_rules

RULES = load_rules()


def test_every_rule_loads_under_its_own_name():
    assert not RULES.skipped
    assert len({rule.name for rule in RULES.rules}) == len(RULES.rules) > 0


@pytest.mark.parametrize("rule", RULES.rules, ids=lambda rule: rule.name)
def test_rule_is_documented_and_proven(rule):
    assert list(problems(rule)) == []
    assert rule.attack
    assert rule.credit.author == "sshids"
    assert rule.document.content.get("falsepositives")
    results = list(trials(rule))
    assert {trial.should_match for trial in results} == {True, False}
    assert [trial for trial in results if not trial.passed] == []
