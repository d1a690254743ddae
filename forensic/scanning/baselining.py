"""Learn a baseline from a case, and say what it will take for normal."""

from forensic.anomaly.baseline import Baseline, learn_baseline
from forensic.behaviour.facts import Facts
from forensic.behaviour.windows.gathering import windows_of
from forensic.errors import InputError
from forensic.misuse.engine import judge
from forensic.misuse.rules import RuleSet

_MOST_NAMED = 10


def baseline_of(facts: Facts, rules: RuleSet, threshold: float) -> tuple[Baseline, list[str]]:
    signatures = judge(rules, facts).findings
    baseline = learn_baseline(facts, windows_of(facts), signatures)
    if not baseline.addresses:
        raise InputError("the input holds too little traffic for a baseline")
    links, ranges = (0 if table is None else table.height for table in (baseline.links, baseline.modbus))
    strong = [finding for finding in signatures if finding.actor and finding.strength >= threshold]
    account = [
        *facts.case.health.notes,
        f"Nodes: {len(baseline.addresses):,}. Links to local services: {links:,}. Modbus ranges: {ranges:,}.",
    ]
    if strong:
        account.append(f"Check that this traffic is clean. Findings that will be taken for normal: {len(strong):,}.")
        account += [f"  {each.actor}: {each.behaviour}: {each.summary}" for each in strong[:_MOST_NAMED]]
    return baseline, account
