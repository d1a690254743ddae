"""The model that a scan uses: several experts, and what it remembers of ordinary nodes."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from forensic.anomaly.documents import Format
from forensic.anomaly.experts import Expert, amounts
from forensic.anomaly.plain import DamagedModelError, Fields, Floats, Plain, pack, require
from forensic.behaviour.windows.families import FAMILIES, Family
from forensic.tables.grouping import Indices

DEFAULT_MODEL = Path(__file__).with_name("default_model.json")
FORMAT = Format("sshids-window-model", 1, "model", "sshids train")

MOST_EXPERTS = 256
_MOST_REMEMBERED_BYTES = 1 << 28


@dataclass(frozen=True)
class Ordinary:
    """What a family's ordinary nodes do. It holds no address, name or time."""

    usual: Floats
    """What nine in ten of those that do a thing at all stay within."""
    memory: bytes
    """A row for each node, compressed, since only further training reads it: its source's number, then its peaks."""

    @classmethod
    def of(cls, peaks: Floats, sources: Indices) -> "Ordinary":
        usual = [np.quantile(each[each > 0], 0.9, method="lower") if each.any() else 0 for each in peaks.T]
        # Ten bits of each number are plenty, and the rest would not compress.
        rounded = (np.ascontiguousarray(peaks, "<f4").view("<u4") & 0xFFFFE000).view("<f4")
        rows = np.column_stack([sources, rounded]).astype("<f4")
        return cls(np.array(usual, np.float32), zlib.compress(rows.tobytes("F")))

    def recalled(self) -> tuple[Floats, Floats]:
        """The peaks and the sources."""
        try:
            numbers = np.frombuffer(zlib.decompressobj().decompress(self.memory, _MOST_REMEMBERED_BYTES), "<f4")
            rows = numbers.reshape(len(self.usual) + 1, -1).T
        except (zlib.error, ValueError) as error:
            raise DamagedModelError("'memory' is not a compressed table") from error
        require(((rows >= 0) & (rows < 1e30)).all(), "'memory' holds a number out of range")
        return rows[:, 1:], rows[:, 0]

    def plain(self) -> Plain:
        return {"usual": pack(self.usual, "<f4"), "memory": pack(np.frombuffer(self.memory, "u1"), "u1")}

    @classmethod
    def read(cls, fields: Fields, family: Family) -> "Ordinary":
        return cls(amounts(fields, "usual", family), fields.array("memory", -1, dtype="u1", finite=False).tobytes())


@dataclass(frozen=True)
class WindowModel:
    experts: tuple[Expert, ...]
    ordinary: dict[str, Ordinary]  # by family

    def experts_on(self, family: Family) -> list[Expert]:
        return [expert for expert in self.experts if expert.family is family]

    def false_positive_rate(self, family: Family, alone: bool = False) -> float:
        """At most this share of new ordinary nodes is expected to score 0.8."""
        calibrations = (expert.alone if alone else expert.beside_rules for expert in self.experts_on(family))
        return min(1, sum(calibration.false_positive_rate for calibration in calibrations))

    def to_json(self) -> str:
        ordinary = {name: each.plain() for name, each in self.ordinary.items()}
        return FORMAT.dumps({"experts": [expert.plain() for expert in self.experts], "ordinary": ordinary})


def load_window_model(path: Path | None = None) -> WindowModel:
    return FORMAT.load(path or DEFAULT_MODEL, _read)


def _read(fields: Fields) -> WindowModel:
    listed, parts = fields.get("experts", list), fields.part("ordinary")
    require(listed and all(type(each) is dict for each in listed), "'experts' is not a list of experts")
    require(len(listed) <= MOST_EXPERTS, f"it has more than {MOST_EXPERTS} experts")
    experts = tuple(Expert.read(Fields(each)) for each in listed)
    names = dict.fromkeys(expert.family.name for expert in experts)
    return WindowModel(experts, {name: Ordinary.read(parts.part(name), FAMILIES[name]) for name in names})
