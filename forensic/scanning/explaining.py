"""Scan, and gather all that is known of one node."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from forensic.anomaly.best_window import BestWindow, best_window
from forensic.anomaly.window_model import load_window_model
from forensic.behaviour.facts import Facts
from forensic.behaviour.profile import profile_of
from forensic.behaviour.windows.gathering import windows_of
from forensic.inputs import Progress
from forensic.misuse.near_misses import near_misses
from forensic.misuse.rules import RuleSet
from forensic.scanning.detectors import Detectors
from forensic.scanning.one_node import report_on_one
from forensic.scanning.options import Engine, ScanOptions
from forensic.scanning.scan import prepare
from forensic.triage.explanation import Explanation, RuleAccount, signs_of
from forensic.triage.printable import printable
from forensic.triage.report import Evidence


def explain(inputs: Sequence[Path], typed: str, options: ScanOptions, progress: Progress | None = None) -> Explanation:
    case, detectors = prepare(inputs, options, progress)
    facts = detectors.facts_of(case)
    report, node = report_on_one(typed, detectors, facts)
    unallowed = node
    if report.analysis.allowed_findings:
        _, unallowed = report_on_one(typed, Detectors(replace(options, allow=())), facts)
    shown = set(node.evidence)
    return Explanation(
        report=report,
        node=node,
        profile=profile_of(node.addresses, facts),
        signs=signs_of(node.evidence),
        rules=_accounts(node.evidence, detectors.rules),
        allowed=tuple(each for each in unallowed.evidence if each not in shown),
        score_unallowed=unallowed.score,
        near_misses=[] if options.engine is Engine.ANOMALY else near_misses(node.addresses, detectors.rules, facts),
        best_window=_best_window(node.addresses, facts, options),
    )


def _best_window(addresses: tuple[str, ...], facts: Facts, options: ScanOptions) -> BestWindow | None:
    if options.engine is Engine.MISUSE:
        return None
    return best_window(addresses, load_window_model(options.model), windows_of(facts), options.engine is Engine.ANOMALY)


def _accounts(evidence: Sequence[Evidence], rules: RuleSet) -> list[RuleAccount]:
    written = {(printable(rule.credit.id), printable(rule.name)): rule.document.content for rule in rules.rules}
    accounts = []
    for credit in dict.fromkeys(each.finding.rule for each in evidence if each.finding.rule):
        content = written.get((credit.id, credit.name), {})
        innocent = content.get("falsepositives") or []
        accounts.append(
            RuleAccount(
                credit,
                " ".join(str(content.get("description") or "").split()) or None,
                tuple(map(str, innocent if isinstance(innocent, list) else [innocent])),
            )
        )
    return accounts
