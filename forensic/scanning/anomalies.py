"""The part of the model and of the baseline in a scan."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from forensic.anomaly.engine import Scoring, score_windows, spells_of
from forensic.anomaly.window_model import load_window_model
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.behaviour.windows.gathering import Windows, unmeasured, windows_of
from forensic.findings import Finding
from forensic.scanning.options import Engine, ScanOptions

if TYPE_CHECKING:
    from forensic.anomaly.baseline import Baseline


class Anomalies:
    def __init__(self, options: ScanOptions) -> None:
        self._options = options
        self._model = None if options.engine is Engine.MISUSE else load_window_model(options.model)
        self._baseline: Baseline | None = None
        if options.baseline:
            from forensic.anomaly.baseline import load_baseline

            self._baseline = load_baseline(options.baseline)

    @property
    def behaviours(self) -> list[str]:
        """That an allow-list may name, whichever engine runs."""
        if not self._options.allow:
            return []
        from forensic.anomaly.departures import STRENGTHS

        model = self._model or load_window_model(self._options.model)
        return [*STRENGTHS, *(expert.behaviour for expert in model.experts)]

    def windows_of(self, facts: Facts) -> list[Windows]:
        return windows_of(facts) if self._model or self._baseline else []

    def judge(self, facts: Facts, windows: list[Windows], signatures: Sequence[Finding], machines: Machines) -> Scoring:
        """All the findings, with the signatures'. Those that are hidden later still explain their windows."""
        options, baseline, scoring = self._options, self._baseline, Scoring()
        if self._model:
            explained, alone = spells_of(signatures, machines, options.threshold), options.engine is Engine.ANOMALY
            quieting = baseline.is_usual if baseline else None
            scoring = score_windows(self._model, windows, explained, options.threshold, alone, quieting)
            scoring.notes += unmeasured(facts)
        if not baseline:
            return replace(scoring, findings=[*signatures, *scoring.findings])
        from forensic.anomaly.departures import departures

        unusual, departed = baseline.unusual(signatures, machines), departures(baseline, facts, windows)
        notes = [*scoring.notes, *departed.notes]
        if quieted := len(signatures) - len(unusual) + scoring.quieted_nodes:
            notes.append(f"Findings left out as usual in the baseline: {quieted:,}.")
        return replace(scoring, findings=[*unusual, *scoring.findings, *departed.findings], notes=notes)
