"""What a judge hands to triage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

MOST_FRAMES = 10
MOST_TARGETS = 20
MOST_DOMAINS = 20


@dataclass(frozen=True)
class RuleCredit:
    id: str
    name: str  # what an allow-list calls it: the rule's `name`, or else its file's stem
    title: str
    author: str | None
    level: str


@dataclass(frozen=True)
class Finding:
    behaviour: str
    engine: Literal["misuse", "anomaly"]
    summary: str  # one line, secrets masked; may quote the capture, so it is never markup
    strength: float  # 0 to 1: the score of a node with this finding alone
    actor: str | None  # an address; none where sources are spoofed or too many, and the targets are flagged instead
    targets: tuple[str, ...]  # addresses, at most MOST_TARGETS
    target_count: int
    start: datetime
    end: datetime
    events: int  # connections, messages or packets of evidence
    frames: tuple[int, ...] = ()  # at most MOST_FRAMES, in order
    filter: str = ""  # a Wireshark display filter that selects the evidence
    domains: tuple[str, ...] = ()  # every name that the evidence is about, up to MOST_DOMAINS, for allow-lists
    attack: tuple[str, ...] = ()  # ATT&CK technique ids
    rule: RuleCredit | None = None
    rows: Mapping[str, Sequence[int]] = field(default_factory=dict, compare=False, repr=False)  # the evidence, by table


@dataclass(frozen=True)
class Judgement:
    findings: list[Finding] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be judged, a sentence each
