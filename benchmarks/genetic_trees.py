"""The genetic algorithm with both forests: `python benchmarks/genetic_trees.py UNSW_NB15 KDD_TRAIN KDD_TEST`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from trials import Results, likeliest, run, split, timed

from forensic.errors import InputError
from forensic.learning.examples import NORMAL, UNLABELLED, Examples, label_codes
from forensic.learning.feature_table import FeatureTable, read_feature_table
from forensic.learning.layout import Layout
from forensic.learning.pipeline import Detector
from forensic.learning.recipe import Classifier, Recipe
from forensic.learning.reduction import Reduction

UNSW = Layout("attack_cat", drop=("id", "label"))
KDD = Layout("label", drop=("difficulty",))
KDD_FAMILIES = {
    "dos": "apache2 back land mailbomb neptune pod processtable smurf teardrop udpstorm worm",
    "probe": "ipsweep mscan nmap portsweep saint satan",
    "r2l": "ftp_write guess_passwd httptunnel imap multihop named phf sendmail snmpgetattack snmpguess spy "
    "warezclient warezmaster xlock xsnoop",
    "u2r": "buffer_overflow loadmodule perl ps rootkit sqlattack xterm",
}
FORESTS: dict[str, Classifier] = {"Random Forest": "random-forest", "Extra-Trees": "extra-trees"}
RECIPE = Recipe(selector="genetic", keep=16, learner="none", trees=50)
TOLERANCE = 0.005


def reproduce(unsw_path: Path, kdd_train_path: Path, kdd_test_path: Path, seeds: range) -> None:
    unsw = read_feature_table(unsw_path, UNSW).distinct().examples()
    kdd = _official_split(kdd_train_path, kdd_test_path)
    print(f"UNSW-NB15: {len(unsw.labels):,} distinct rows, {unsw.matrix.shape[1]} features.")
    print(f"NSL-KDD: {len(kdd[0].labels):,} rows to train on, {len(kdd[1].labels):,} to test.")
    results = Results(("Data", "Task", "Forest"), every=".2%", chosen=".2%", change="+.2%", kept=".1f", cpu=".0f")
    for seed in seeds:
        for name, parts in {"UNSW-NB15": split(unsw, seed), "NSL-KDD": kdd}.items():
            _compare(results, (name, "binary"), _binary(parts[0]), _binary(parts[1]), seed)
            _compare(results, (name, "multiclass"), *parts, seed)
    results.print("Accuracy, all features", "Accuracy, selected", "Change", "Features", "CPU s to select")
    missed = [", ".join(row) for row in results.cells if results.mean(row, "change") < -TOLERANCE]
    print(f"More than half a point below all features: {'; '.join(missed) or 'none'}.")


def _official_split(train_path: Path, test_path: Path) -> tuple[Examples, Examples]:
    train = _by_family(read_feature_table(train_path, KDD)).distinct().examples()
    test = _by_family(read_feature_table(test_path, KDD, train.encoding))
    labels = label_codes(test.labels, train.classes)
    if (labels == UNLABELLED).any():
        raise InputError(f"{test_path} has labels that are not in {train_path}")
    return train, replace(
        train, matrix=train.encoding.encode(test.features), labels=labels, weights=np.ones(len(labels))
    )


def _by_family(table: FeatureTable) -> FeatureTable:
    families = {attack: family for family, attacks in KDD_FAMILIES.items() for attack in attacks.split()}
    return replace(table, labels=table.labels.replace(families))


def _binary(examples: Examples) -> Examples:
    return replace(examples, classes=("normal", "attack"), labels=(examples.labels > NORMAL).astype(np.intp))


def _compare(results: Results, task: tuple[str, str], train: Examples, test: Examples, seed: int) -> None:
    selection, cpu = timed(Reduction(replace(RECIPE, seed=seed)).fit, train.matrix, train.labels, train.weights)
    for name, forest in FORESTS.items():
        detector = Detector(replace(RECIPE, selector="none", classifier=forest, seed=seed))
        every, chosen = (
            likeliest(
                detector.fit(train.matrix, train.labels, reduction=each).predict_proba(test.matrix), test
            ).class_accuracy
            for each in (None, selection)
        )
        results.add(
            (*task, name), every=every, chosen=chosen, change=chosen - every, kept=len(selection.columns_), cpu=cpu
        )


if __name__ == "__main__":
    run(reproduce, __doc__, unsw_nb15="a part of UNSW-NB15", kdd_train="KDDTrain+ with a header", kdd_test="KDDTest+")
