"""The rules, indicators, model and allow-list of a scan, loaded once and applied to any number of cases."""

from dataclasses import replace
from functools import cache, cached_property
from itertools import chain

from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import find_machines
from forensic.behaviour.locality import PRIVATE_NETWORKS
from forensic.behaviour.mesh import unjudged_relays
from forensic.findings import Judgement
from forensic.misuse.engine import Run, judge
from forensic.misuse.indicators import BEHAVIOUR, RULE_NAMES, judge_indicators, load_indicators
from forensic.misuse.loading import load_rules
from forensic.scanning.anomalies import Anomalies
from forensic.scanning.extras import with_extras
from forensic.scanning.options import NO_EXTRAS, Engine, Extras, ScanOptions
from forensic.scanning.provenance import provenance_of
from forensic.scanning.sharing import do_ahead
from forensic.tables.case import Case
from forensic.tables.periods import narrowed
from forensic.triage.allowing import check_rule_words, not_allowed, parse_allowance
from forensic.triage.printable import printable
from forensic.triage.ranking import rank
from forensic.triage.report import Analysis, CaptureSummary, Provenance, Report


class Detectors:
    def __init__(self, options: ScanOptions) -> None:
        self.options = options
        self.rules = load_rules(options.rules)
        self._indicators = load_indicators(options.indicators) if options.indicators else None
        self._anomalies = Anomalies(options)
        self._allowances = [parse_allowance(entry.text, entry.origin) for entry in options.allow]
        words = [(rule.credit.name, rule.credit.id, rule.presentation.behaviour) for rule in self.rules.rules]
        check_rule_words(self._allowances, [BEHAVIOUR, *RULE_NAMES, *self._anomalies.behaviours, *chain(*words)])

    @cached_property
    def provenance(self) -> Provenance:
        return provenance_of(self.options)

    @property
    def wants_files(self) -> bool:
        return bool(self._indicators and len(self._indicators.hashes))

    def facts_of(self, case: Case) -> Facts:
        case = narrowed(case, self.options.since, self.options.until)
        return Facts(case, self.options.local_networks or PRIVATE_NETWORKS)

    def report_on(self, case: Case, extras: Extras = NO_EXTRAS) -> Report:
        return self.report_on_facts(self.facts_of(case), extras)

    def report_on_facts(self, facts: Facts, extras: Extras = NO_EXTRAS) -> Report:
        options = self.options
        uses_rules = options.engine is not Engine.ANOMALY
        finding_machines = cache(lambda: find_machines(facts))
        gathering_windows = cache(lambda: self._anomalies.windows_of(facts))
        run = Run(self.rules, facts)
        do_ahead([gathering_windows, finding_machines, *(run.searches_by_table() if uses_rules else ())], facts.case)
        windows, machines = gathering_windows(), finding_machines()
        signatures = judge(self.rules, facts, run) if uses_rules else Judgement()
        del run  # with all that it remembers of the columns
        if self._indicators:
            listed = judge_indicators(self._indicators, facts)
            signatures = Judgement(signatures.findings + listed.findings, signatures.notes + listed.notes)
        scoring = self._anomalies.judge(facts, windows, signatures.findings, machines)
        found = scoring.findings
        findings = not_allowed(found, self._allowances, machines)
        analysis = Analysis(
            engine=options.engine.value,
            threshold=options.threshold,
            rules=len(self.rules.rules) if uses_rules else 0,
            matched_events=sum(finding.events for finding in signatures.findings),
            scored_windows=scoring.scored_windows,
            explained_windows=scoring.explained_windows,
            allowed_findings=len(found) - len(findings),
            settings=printable(str(options.settings)) if options.settings else None,
        )
        report = Report(
            _summary(facts.case, [*unjudged_relays(facts), *signatures.notes, *scoring.notes]),
            analysis,
            rank(findings, facts, machines, options.threshold),
            provenance=self.provenance if extras.provenance else None,
        )
        return with_extras(report, extras, facts, machines)


def _summary(case: Case, notes: list[str]) -> CaptureSummary:
    health = case.health
    if not any(table.height for table in case.tables.values()):
        notes = ["The input holds no traffic that sshids can judge.", *notes]
    return CaptureSummary(
        files=tuple(replace(file, path=printable(file.path)) for file in health.files),
        packets=health.packets,
        flows=case.tables["conn"].height if "conn" in case.tables else 0,
        start=health.start,
        end=health.end,
        notes=tuple(map(printable, (*health.notes, *notes))),
    )
