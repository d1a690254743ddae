"""Damaged rules, models and baselines."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from forensic.anomaly.baseline import learn_baseline
from forensic.anomaly.experts import Classifier
from forensic.anomaly.kernels import Kernels, Space
from forensic.anomaly.model import load_model
from forensic.anomaly.preparation import Encoding, Projection, Scaling
from forensic.anomaly.scorer import Scorer
from forensic.anomaly.window_model import DEFAULT_MODEL, load_window_model
from forensic.behaviour.facts import Facts
from forensic.behaviour.identity import Machines, find_machines
from forensic.behaviour.windows.gathering import Windows, windows_of
from forensic.bundled import RULES
from forensic.errors import InputError
from forensic.findings import Finding
from forensic.inputs import read_case
from forensic.misuse.checking import problems
from forensic.misuse.documents import rule_files
from forensic.misuse.engine import judge
from forensic.misuse.examples import trials
from forensic.misuse.linking import load_files
from forensic.misuse.loading import load_rules
from forensic.render.formats import Format, extras_for
from forensic.scanning.anomalies import Anomalies
from forensic.scanning.detectors import Detectors
from forensic.scanning.options import ScanOptions

from .judging import WrongResultError, render_all, sound_case
from .mutation import Tree, damaged_text, damaged_tree, parts_of
from .seeds import Named
from .target import Round, Target

_MODIFIERS = "re re|i cidr all contains startswith cased exists fieldref gte lt neq base64 base64offset|contains wide"
_MODIFIERS += " utf16 windash expand hour week"
_SIGMA: list[Tree] = [
    *(f"|{modifier}" for modifier in _MODIFIERS.split()),
    *(
        " and not 1 of them",
        " or all of *",
        " or (",
        "not ",
        "*",
        "{sum:ts}",
        "{max:uid|a/b}",
        "{list:answers}",
        "{value}",
    ),
    *(
        "value_sum",
        "value_avg",
        "value_median",
        "value_percentile",
        "temporal",
        "temporal_ordered",
        "0s",
        "-1h",
        "9999999y",
    ),
    *("ts", "answers", "id.orig_h", "duration", "local_orig", "service", "10.0.0.0/8", "::/0", "(a+)+$", "a{999}{999}"),
]
_INTRUSION = Path(__file__).parents[2] / "samples" / "office-intrusion.pcap"


def detector_targets(named: Named) -> dict[str, Target]:
    return {
        "rules": Target(partial(_play_rule, tuple(named.rules)), 30_000, thorough_every=5),
        "scan-models": Target(partial(_play_for_scan, "model", _window_model), 10_000, thorough_every=100),
        "baselines": Target(partial(_play_for_scan, "baseline", _baseline), 10_000, thorough_every=100),
        "table-models": Target(_play_table_model, 20_000),
    }


@cache
def _facts() -> Facts:
    return Facts(sound_case())


@cache
def _rule_seeds(named: tuple[Path, ...]) -> tuple[list[Tree], list[Tree]]:
    """Each file's documents, and their parts."""
    files = [list(yaml.load_all(file.read_bytes(), yaml.CSafeLoader)) for file in rule_files([RULES, *named])]
    parts = parts_of(files)
    return files, parts + _SIGMA * (len(parts) // len(_SIGMA))


def _play_rule(named: tuple[Path, ...], game: Round) -> int:
    dice, path = game.dice, game.folder / "rule.yml"
    files, grafts = _rule_seeds(named)
    documents = list(dice.choice(files))
    if dice.random() < 0.1:
        rule = documents[0]
        documents.append({"title": "-", "logsource": rule.get("logsource"), "filter": rule.get("detection")})
    at = dice.randrange(len(documents))
    # Most keys are remarks, which no damage can disturb.
    key = dice.choice([key for key in ("detection", "correlation", "filter", "sshids") if key in documents[at]])
    if (kind := dice.random()) < 0.7:
        documents[at] = documents[at] | {key: damaged_tree(dice, documents[at][key], grafts)}
    elif kind < 0.85:
        documents[at] = damaged_tree(dice, documents[at], grafts)
    text = yaml.dump_all(documents, Dumper=yaml.CSafeDumper, sort_keys=False).encode()
    path.write_bytes(text if kind < 0.85 else damaged_text(dice, text))
    rules = load_files([path])
    judge(rules, _facts())
    for rule in rules.rules:
        list(problems(rule))
        if game.is_thorough:
            list(trials(rule))
    return 1


@cache
def _intrusion() -> tuple[Facts, list[Windows], list[Finding], Machines]:
    facts = Facts(read_case([_INTRUSION]))
    return facts, windows_of(facts), judge(load_rules(), facts).findings, find_machines(facts)


@cache
def _window_model() -> Tree:
    return json.loads(DEFAULT_MODEL.read_bytes())


@cache
def _baseline() -> Tree:
    facts, windows, findings, _ = _intrusion()
    plant = learn_baseline(_facts(), [], [])
    return json.loads(replace(learn_baseline(facts, windows, findings), modbus=plant.modbus).to_json())


def _write_damaged(game: Round, document: Tree) -> Path:
    path, dice = game.folder / "file.json", game.dice
    if dice.random() < 0.1:
        path.write_bytes(damaged_text(dice, json.dumps(document).encode()))
        return path
    for _ in range(dice.choice((1, 1, 2))):
        # A damaged head is refused at once, so most cases leave it be.
        head = {key: document[key] for key in list(document)[:4]} if isinstance(document, dict) else {}
        changed = damaged_tree(dice, document, [])
        while head and dice.random() < 0.9 and not (isinstance(changed, dict) and head.items() <= changed.items()):
            changed = damaged_tree(dice, document, [])
        document = changed
    path.write_text(json.dumps(document))
    return path


def _play_for_scan(option: str, seed: Callable[[], Tree], game: Round) -> int:
    path = _write_damaged(game, seed())
    options = ScanOptions(model=path) if option == "model" else ScanOptions(baseline=path)
    facts, windows, findings, machines = _intrusion()
    Anomalies(options).judge(facts, windows, findings if option == "baseline" else [], machines)
    if game.is_thorough:
        render_all(Detectors(options).report_on_facts(facts, extras_for(*Format)))
    return 1


@cache
def _table_models() -> tuple[list[Tree], pl.DataFrame]:
    """One of trees and one of kernels, and rows for them."""
    trees = next(each.judge.model for each in load_window_model().experts if isinstance(each.judge, Classifier))
    numbers = np.random.default_rng(0).random
    kernels = Kernels(
        Space(*numbers((3, 2))), numbers((4, 2)), numbers((4, 2)), numbers(4), numbers((4, 1)), numbers(1), True
    )
    other = replace(
        trees,
        encoding=Encoding(("a", "b", "kind"), {"kind": ("tcp", "udp")}),
        scaling=Scaling(*numbers((2, 3))),
        projection=Projection(numbers(3), numbers((2, 3))),
        scorer=Scorer(kernels, "shares"),
        usual=numbers(3),
    )
    rows = pl.DataFrame({name: numbers(4) * 99 for name in (*trees.features, "a", "b")}).with_columns(
        kind=pl.lit("tcp")
    )
    return [json.loads(model.to_json()) for model in (trees, other)], rows


def _play_table_model(game: Round) -> int:
    models, rows = _table_models()
    model = load_model(_write_damaged(game, game.dice.choice(models)))
    try:
        scores = model.score(rows)
    except InputError:  # it is sound, but for another table
        return 1
    if not ((scores >= 0) & (scores <= 1)).all():
        raise WrongResultError("a score is not between 0 and 1")
    model.classify(rows)
    if game.is_thorough:
        model.contributions(rows)
    return 1
