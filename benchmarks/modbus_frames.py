"""PerpetualBooster against six tuned and untuned rivals on Modbus frames: `python benchmarks/modbus_frames.py FOLDER`.

The folder holds captures, each with NAME.labels.csv beside it, whose lines are `frame;0` or `frame;1`. Needs tshark.
"""

import shutil
import subprocess
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from lightgbm import LGBMClassifier
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from trials import Results, run, timed

from forensic.errors import InputError
from forensic.learning.booster import Booster
from forensic.learning.examples import Examples, Mask, gather_examples
from forensic.learning.metrics import measure
from forensic.learning.recipe import Recipe
from forensic.learning.reduction import Reduction
from forensic.learning.sampling import undersample

# Addresses, ports, checksums, sequence numbers and transaction ids would only name the one malicious exchange.
FIELDS = (
    "ip.len", "tcp.len", "mbtcp.len", "mbtcp.unit_id", "modbus.func_code", "modbus.exception_code",
    "modbus.reference_num", "modbus.word_cnt", "modbus.bit_cnt", "modbus.byte_cnt", "modbus.regnum16",
    "modbus.regval_uint16", "modbus.bitnum", "modbus.bitval",
)  # fmt: skip
TRAINING_SHARE = 0.8
KEEP = 8
PERPETUAL = "PerpetualBooster"


def rivals(seed: int) -> dict[str, tuple[Any, dict[str, list[Any]]]]:
    boosting: dict[str, list[Any]] = {"learning_rate": [0.03, 0.1, 0.3], "max_depth": [3, 6]}
    sizes = {"n_estimators": [100, 200]}
    return {
        "LightGBM": (LGBMClassifier(random_state=seed, n_jobs=1, verbose=-1), boosting | sizes),
        "HistGradientBoosting": (
            HistGradientBoostingClassifier(random_state=seed),
            boosting | {"max_iter": [100, 200]},
        ),
        "GradientBoosting": (GradientBoostingClassifier(random_state=seed), boosting | sizes),
        "Random Forest": (
            RandomForestClassifier(random_state=seed),
            sizes | {"max_depth": [5, 10, None], "min_samples_leaf": [1, 5]},
        ),
        "SVM": (SVC(), {"C": [0.1, 1, 10, 100], "gamma": [0.1, 1, 10]}),
        "MLP": (MLPClassifier(random_state=seed), {"hidden_layer_sizes": [(50,), (100,)], "alpha": [1e-4, 1e-2]}),
    }


def reproduce(folder: Path, seeds: range) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    frames = _labelled_frames(folder)
    examples = gather_examples(frames.select(FIELDS), frames["label"])
    early = frames["early"].to_numpy()
    test = examples.take(~early)
    novel = frames.select(pl.struct(FIELDS).is_first_distinct()).to_series().to_numpy()[~early]
    print(f"{frames.height:,} Modbus frames, {frames['label'].sum():,} malicious; {len(test.labels):,} to test.")
    print(
        f"{novel.sum():,} test frames repeat no earlier one, and {test.labels[novel].sum():,} of those are malicious."
    )
    results = Results(("Classifier", "Settings"), accuracy=".2%", false=".2%", f1=".4f", novel=".2%", cpu=".3f")
    for seed in seeds:
        train = examples.take(early)
        train = train.take(undersample(train.labels, 1, 0, np.random.default_rng(seed)))
        reduction = Reduction(Recipe(scale=True, selector="neurofs", keep=KEEP, seed=seed))
        _, cpu = timed(reduction.fit, train.matrix, train.labels, train.weights)
        kept = ", ".join(FIELDS[column] for column in reduction.columns_)
        print(f"Seed {seed}: {len(train.labels):,} frames to train on. NeuroFS kept {kept} in {cpu:.1f} CPU seconds.")
        _compare(results, reduction, train, test, novel, seed)
    results.print("Accuracy", "False positives", "F1", "Accuracy without repeats", "CPU s to train")
    ours = results.mean((PERPETUAL, "default"), "cpu")
    for settings in ("grid search", "default"):
        cpu, name = min((results.mean((name, settings), "cpu"), name) for name in rivals(0))
        print(f"The fastest rival by {settings}, {name}, takes {cpu / ours:.2f} times as long as {PERPETUAL}.")


def _compare(results: Results, reduction: Reduction, train: Examples, test: Examples, novel: Mask, seed: int) -> None:
    # Some rivals cannot take missing values, so all get a value below the scaled range.
    seen, unseen = (np.nan_to_num(reduction.transform(part.matrix), nan=-1) for part in (train, test))
    contenders = {(PERPETUAL, "default"): Booster()}
    contenders |= {(name, "grid search"): GridSearchCV(*rival, cv=3) for name, rival in rivals(seed).items()}
    contenders |= {(name, "default"): classifier for name, (classifier, _) in rivals(seed).items()}
    for row, classifier in contenders.items():
        if row[1] == "default":  # the first call to a library also pays for its start-up
            classifier.fit(seen, train.labels)
        _, cpu = timed(classifier.fit, seen, train.labels)
        verdicts = classifier.predict(unseen)
        metrics = measure(test.labels, verdicts, verdicts.astype(np.float64), test.classes)
        figures = {"accuracy": metrics.accuracy, "false": metrics.false_positive_rate, "f1": metrics.f1}
        results.add(row, **figures, novel=(verdicts == test.labels)[novel].mean() if novel.any() else None, cpu=cpu)


def _labelled_frames(folder: Path) -> pl.DataFrame:
    labelled = sorted(folder.glob("*.labels.csv"))
    if not labelled or not shutil.which("tshark"):
        raise InputError(f"this needs tshark, and captures with NAME.labels.csv in {folder}")
    return pl.concat(
        _frames(labels.with_name(labels.name.replace(".labels.csv", ".pcap")), labels) for labels in labelled
    )


def _frames(capture: Path, labels: Path) -> pl.DataFrame:
    """A capture's Modbus frames, with its first four fifths marked as early."""
    command = [
        "tshark",
        "-n",
        "-r",
        str(capture),
        "-Y",
        "mbtcp",
        "-T",
        "fields",
        "-E",
        "header=y",
        "-E",
        "occurrence=f",
    ]
    command += [f"-e{field}" for field in ("frame.number", *FIELDS)]
    tshark = subprocess.run(command, capture_output=True, check=False)
    if tshark.returncode:
        raise InputError(f"tshark could not read {capture}")
    cells = pl.read_csv(tshark.stdout, separator="\t", infer_schema=False)
    frames = cells.select(pl.all().replace({"True": "1", "False": "0"}).cast(pl.Int64))
    truth = pl.read_csv(labels, separator=";", has_header=False, new_columns=["frame.number", "label"])
    frames = frames.join(truth, "frame.number", maintain_order="left")
    return frames.with_columns(early=pl.int_range(pl.len()) < TRAINING_SHARE * pl.len())


if __name__ == "__main__":
    run(reproduce, __doc__, folder="Lemay's captures and their labels")
