"""Measure the way the default model is made, always on captures that the model under test did not train on."""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from held_out import SIMULATED, Capture, pooled, print_table, read_captures, share, splits
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from trials import timed

from forensic.behaviour.windows.families import HOST, MESH
from forensic.errors import InputError
from forensic.learning.examples import NORMAL, UNLABELLED
from forensic.learning.recipe import Recipe
from forensic.learning.windows.fitting import RECIPE, fit_classifier, fit_window_model
from forensic.learning.windows.labelling import SUSPECT, Labelled
from forensic.learning.windows.validation import held_out_evidence, without_drift
from forensic.scanning.options import Engine

FOLDS = 4
ABLATION_FOLDS = 3
BUNDLED = replace(RECIPE, particles=3, rounds=2)
ENGINES = (Engine.MISUSE, Engine.ANOMALY, Engine.HYBRID)
LENGTHS = {"1": 1, "2 to 11": 2, "12 or more": 12}  # in windows
FALSE_ALARMS = (0, 2, 5)
LABELLED_SHARE = 0.7
RECIPES = {
    "None": replace(RECIPE, learner="none"),
    "Self-training": replace(RECIPE, learner="self-training"),
    "S3VM": replace(RECIPE, learner="s3vm"),
    "Two-step EM": replace(RECIPE, learner="em"),
    "LLGC": replace(RECIPE, learner="llgc"),
    "S3VM, tuned by PSO": BUNDLED,
}
BEHAVIOURS = {
    "Scans and sweeps": (HOST, "port-scan|host-sweep|fingerprint|probe"),
    "Password guessing": (HOST, "bruteforce|spray"),
    "DNS tunnels and generated names": (HOST, "dns-|dga"),
    "Beacons and botnets": (HOST, "^c2-|botnet|^rat$"),
    "Web attacks": (HOST, "sqli|traversal|web|log4shell"),
    "Windows lateral movement": (HOST, "exec|remote-task|dcsync|kerberoast|ad-recon"),
    "Gray and black holes": (MESH, "hole"),
    "Hello floods": (MESH, "hello-flood"),
    "Route request floods": (MESH, "rreq-flood"),
}


def by_source(captures: Sequence[Capture]) -> None:
    """The whole training, calibration included, is done again without each fold's sources."""
    tallies: dict[tuple[str, Engine], Counter[str]] = defaultdict(Counter)
    lengths: dict[str, Counter[str]] = {name: Counter() for name in LENGTHS}
    for training, test in splits(captures, FOLDS):
        model = fit_window_model(pooled(each.labelled for each in training), BUNDLED)
        for capture in test:
            for engine in ENGINES:
                verdict = capture.verdict(model, engine)
                tallies[capture.group, engine] += verdict
                if verdict["false"]:
                    print(f"False alarm ({engine}):", capture.row["path"])
            if capture.listing.kind == "normal":
                flagged = {a for node in capture.scan(model, Engine.ANOMALY) if node.flagged for a in node.addresses}
                for windows in capture.windows:
                    for address, length in zip(windows.addresses, np.bincount(windows.node), strict=True):
                        name = max((least, name) for name, least in LENGTHS.items() if length >= least)[1]
                        lengths[name].update(nodes=1, false=int(address in flagged))
    parts = (("found", "attacks"), ("caught", "attackers"), ("quiet", "ordinary"), ("false", "innocent"))
    print_table(
        ("Captures", "Engine", "Attacks found", "Attackers found", "Ordinary and quiet", "Innocent nodes flagged"),
        ((*key, *(share(tallies[key], *part) for part in parts)) for key in sorted(tallies, key=lambda key: key[0])),
    )
    rows = ((name, share(tally, "false", "nodes")) for name, tally in lengths.items())
    print_table(("An ordinary node's windows", "Flagged by the model alone"), rows)


def ablation(captures: Sequence[Capture]) -> None:
    """The host classifier alone. The cut is set afterwards, to compare the recipes at equal false alarms."""
    data = pooled(each.labelled for each in captures if each.listing.kind != "attack" or each.group != SIMULATED)[HOST]
    print_table(
        ("Learner", "AUC", *(f"Found at {count} false" for count in FALSE_ALARMS), "CPU seconds"),
        ((name, *_ablated(data, recipe)) for name, recipe in RECIPES.items()),
    )


def _ablated(data: Labelled, recipe: Recipe) -> list[str]:
    (evidence, _), cpu = timed(held_out_evidence, data, ABLATION_FOLDS, lambda part: fit_classifier(HOST, part, recipe))
    evidence, _ = without_drift(evidence, data)
    highest = np.full((2, data.captures.max() + 1), -np.inf)
    known = data.labels != UNLABELLED
    np.maximum.at(highest, (data.labels[known], data.captures[known]), evidence[known])
    normal, attack = (np.sort(highest[label][np.isfinite(highest[label])]) for label in (NORMAL, SUSPECT))
    auc = roc_auc_score([0] * len(normal) + [1] * len(attack), [*normal, *attack])
    found = (f"{(attack > normal[-1 - count]).sum()} of {len(attack)}" for count in FALSE_ALARMS)
    return [f"{auc:.3f}", *found, f"{cpu:.0f}"]


def unseen_behaviours(captures: Sequence[Capture]) -> None:
    """No rule runs, and no capture that shows the behaviour is trained on; nor any unlabelled one, which might."""
    rows = []
    for name, (family, pattern) in BEHAVIOURS.items():
        test = [c for c in captures if c.listing.kind == "attack" and re.search(pattern, c.listing.behaviour)]
        training = [c for c in captures if c not in test and c.listing.kind != "unlabelled"]
        model = fit_window_model({family: pooled(each.labelled for each in training)[family]})
        # In a capture of two behaviours, the one that was learnt could be what is found.
        pure = [each for each in test if all(re.search(pattern, one) for one in each.listing.behaviour.split(","))]
        tally = sum((each.verdict(model, Engine.ANOMALY) for each in pure), Counter[str]())
        rows.append((name, share(tally, "found", "attacks")))
    print_table(("Behaviour left out", "Attacks still found"), rows)


def paper(captures: Sequence[Capture]) -> None:
    """The three systems on simulated runs, by node: 70% of the training nodes labelled, and a threshold of 0.8."""
    random = np.random.default_rng(0)
    tallies: dict[tuple[str, Engine], Counter[str]] = defaultdict(Counter)
    for training, test in splits([each for each in captures if each.group == SIMULATED], FOLDS):
        data = pooled(each.labelled for each in training)[MESH]
        truth = np.where(data.labels == SUSPECT, SUSPECT, NORMAL)
        shown = (random.random(data.nodes.max() + 1) < LABELLED_SHARE)[data.nodes]
        model = fit_window_model({MESH: replace(data, labels=np.where(shown, truth, UNLABELLED))})
        for capture in test:
            for engine in ENGINES:
                verdict = capture.verdict(model, engine)
                for size in ("All", capture.row["hosts"]):
                    tallies[size, engine] += verdict
    print_table(
        ("Nodes", "Engine", "Accuracy", "False-positive rate", "Attackers found"),
        ((*key, *_rates(tallies[key])) for key in sorted(tallies, key=lambda key: key[0].zfill(9))),
    )


def _rates(tally: Counter[str]) -> tuple[str, str, str]:
    right, nodes = tally["caught"] + tally["innocent"] - tally["false"], tally["attackers"] + tally["innocent"]
    return f"{right / nodes:.2%}", f"{tally['false'] / tally['innocent']:.2%}", share(tally, "caught", "attackers")


PARTS = {"sources": by_source, "ablation": ablation, "unseen": unseen_behaviours, "paper": paper}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--part", action="append", choices=PARTS, help="repeatable (default: all)")
    options = parser.parse_args()
    try:
        with threadpool_limits(1):
            captures = read_captures(options.manifest, SIMULATED if options.part == ["paper"] else None)
            for name in options.part or PARTS:
                PARTS[name](captures)
                print(f"{time.process_time():,.0f} CPU seconds so far.", flush=True)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
