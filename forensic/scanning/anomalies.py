"""The model's part in a scan."""

from collections.abc import Sequence

from forensic.anomaly.engine import Scoring, score_windows, spells_of
from forensic.anomaly.window_model import load_window_model
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines
from forensic.behaviour.windows.gathering import Windows, windows_of
from forensic.findings import Finding
from forensic.scanning.options import Engine, ScanOptions


class Anomalies:
    def __init__(self, options: ScanOptions) -> None:
        self._options = options
        self._model = None if options.engine is Engine.MISUSE else load_window_model(options.model)

    @property
    def behaviours(self) -> list[str]:
        """That an allow-list may name, whichever engine runs."""
        model = self._model or (self._options.allow and load_window_model(self._options.model))
        return [expert.behaviour for expert in model.experts] if model else []

    def windows_of(self, facts: Facts) -> list[Windows]:
        return windows_of(facts) if self._model else []

    def judge(self, windows: list[Windows], signatures: Sequence[Finding], machines: Machines) -> Scoring:
        """Signatures that an allow-list hides still explain their windows, or the model would raise them again."""
        if not self._model:
            return Scoring()
        threshold = self._options.threshold
        explained = spells_of(signatures, machines, threshold)
        return score_windows(self._model, windows, explained, threshold, self._options.engine is Engine.ANOMALY)
