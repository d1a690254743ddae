from datetime import UTC, datetime

import pytest

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.errors import InputError
from forensic.findings import Finding, RuleCredit
from forensic.tables.case import Case, Health
from forensic.triage.allowing import not_allowed, parse_allowance
from forensic.triage.ranking import rank

NOW = datetime(2024, 5, 1, tzinfo=UTC)
MACHINES = Machines([("10.0.0.1", "02:00:00:00:00:01")])


def finding(strength=0.85, behaviour="port-scan", actor="10.0.0.1", targets=("10.0.0.2",), **more):
    return Finding(behaviour, "misuse", "Did it", strength, actor, targets, len(targets), NOW, NOW, 1, **more)


def ranked(*findings, threshold=0.8):
    nodes = rank(findings, Facts(Case({}, Health((), 0, None, None))), MACHINES, threshold)
    return [(node.id, node.flagged) for node in nodes]


@pytest.mark.parametrize("threshold", [0.1, 0.8])
def test_a_victim_is_listed_below_its_attacker_and_not_flagged(threshold):
    assert ranked(finding(), threshold=threshold) == [("10.0.0.1", True), ("10.0.0.2", False)]


def test_the_victim_of_spoofed_sources_is_flagged():
    assert ranked(finding(actor=None)) == [("10.0.0.2", True)]


def test_repeats_of_a_weak_sign_never_flag_but_different_signs_do():
    assert ranked(*[finding(0.65)] * 500)[0] == ("10.0.0.1", False)
    assert ranked(*(finding(0.55, kind) for kind in "abc"))[0] == ("10.0.0.1", True)
    assert ranked(*(finding(0.3, str(kind)) for kind in range(8)))[0] == ("10.0.0.1", False)


def test_one_machine_is_one_node():
    assert ranked(finding(targets=()), finding(actor="02:00:00:00:00:01", targets=())) == [("10.0.0.1", True)]


@pytest.mark.parametrize(
    ("entry", "hides"),
    [
        ("10.0.0.1", True),
        ("10.0.0.77/24", True),
        ("02-00-00-00-00-01", True),
        ("0200.0000.0001", True),
        ("10.0.0.2", False),
        ("to:10.0.0.2", True),
        ("Example.COM.", True),
        ("*.example.com", True),
        ("ample.com", False),
        ("a.example.com", False),
        ("Port-Scan", True),
        ("rule: closed-ports", True),
        ("10.0.0.1 port-scan", True),
        ("10.0.0.1 sqli", False),
    ],
)
def test_allow_entries(entry, hides):
    found = finding(domains=("a.example.com", "example.com"), rule=RuleCredit("1", "closed-ports", "T", None, "high"))
    assert not_allowed([found], [parse_allowance(entry, "here")], MACHINES) == ([] if hides else [found])


@pytest.mark.parametrize("entry", ["10.0.0", "10.0.0.256", "10.0.0.1 10.0.0.2", "to:example.com", "10.0.0.0/33"])
def test_an_entry_that_could_never_match_is_refused(entry):
    with pytest.raises(InputError, match=r"^here: "):
        parse_allowance(entry, "here")
