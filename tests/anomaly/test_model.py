import json
import subprocess
import sys
from functools import cache

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forensic.anomaly.model import load_model
from forensic.anomaly.plain import pack
from forensic.errors import InputError
from forensic.learning.training import fit_model
from tests.learning.made_up import quick, traffic

KINDS = {
    "trees": quick(folds=2),
    "forest": quick(classifier="extra-trees", selector="pca", keep=5),
    "kernels": quick(learner="s3vm", classifier="none"),
}
TABLE, LABELS = traffic(120)


@cache
def trained(kind="trees"):
    return fit_model(TABLE, LABELS, KINDS[kind])


def damaged(folder, kind, place, value):
    document = holder = json.loads(trained(kind).to_json())
    *parents, key = place.split(".")
    for parent in parents:
        holder = holder[parent]
    holder[key] = value(holder[key]) if callable(value) else value
    (folder / "model.json").write_text(json.dumps(document))
    return folder / "model.json"


def places(document, prefix=""):
    for key, value in document.items():
        yield prefix + key
        if isinstance(value, dict) and key != "about":
            yield from places(value, f"{prefix}{key}.")


def test_scoring_needs_none_of_the_learners(tmp_path):
    TABLE.write_parquet(tmp_path / "table")
    for kind in KINDS:
        trained(kind).save(tmp_path / kind)
    script = f"""
import json, pathlib, sys
sys.modules.update(dict.fromkeys(["sklearn", "scipy", "perpetual", "pyswarms"]))
import polars
from forensic.anomaly.model import load_model
folder = pathlib.Path(sys.argv[1])
table = polars.read_parquet(folder / "table")
print(json.dumps([load_model(folder / kind).score(table).tolist() for kind in {list(KINDS)}]))
"""
    scores = json.loads(subprocess.check_output([sys.executable, "-c", script, tmp_path]))
    np.testing.assert_allclose(scores, [trained(kind).score(TABLE) for kind in KINDS], atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_column_order_type_and_slicing_do_not_change_a_score(kind):
    model = trained(kind)
    other = TABLE.select(*reversed(TABLE.columns), extra=1).with_columns(
        pl.col("ports").cast(pl.UInt16),
        pl.col("jitter").fill_nan(None),
        pl.col("service").str.to_uppercase().cast(pl.Categorical),
    )
    np.testing.assert_allclose(model.score(other[50:]), model.score(TABLE)[50:], atol=1e-9)
    assert model.score(TABLE.clear()).shape == (0,)
    assert model.contributions(TABLE.clear()).shape == (0, TABLE.width)


def test_an_unseen_category_is_missing_and_not_its_neighbour():
    encoded = trained().encoding.encode(TABLE[:2].with_columns(service=pl.Series(["smb", "ssh"])))
    np.testing.assert_equal(encoded[:, 2], [np.nan, 2])


def test_data_that_does_not_fit_the_model_is_refused():
    with pytest.raises(InputError, match="lacks: ports"):
        trained().score(TABLE.drop("ports"))
    with pytest.raises(InputError, match="numbers in column 'ports'"):
        trained().score(TABLE.with_columns(ports=pl.lit("many")))


@pytest.mark.parametrize("kind", KINDS)
def test_contributions_name_the_cause_and_add_up(kind):
    model, scans, usual = trained(kind), TABLE.filter(LABELS == "scan"), TABLE.filter(LABELS == "normal")[0]
    assert model.features[model.contributions(scans).to_numpy().mean(axis=0).argmax()] == "ports"
    shares = model.contributions(scans, usual)
    np.testing.assert_allclose(shares.sum_horizontal(), model.evidence(scans) - model.evidence(usual), atol=1e-6)
    np.testing.assert_allclose(shares["constant"], 0, atol=1e-9)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not whole JSON"),
        (b"\xff\x00", "not whole JSON"),
        (b"[" * 100_000, "not whole JSON"),
        (b"[]", "not a model"),
    ],
    ids=range(4),
)
def test_other_files_are_not_models(content, cause, tmp_path):
    (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_model(tmp_path / "model.json")


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("version", 2, "train it again"),
        ("features", lambda names: names[:3], "feature that does not exist"),
        ("classes", lambda names: [*names, "\x1b[2J"], "list of names"),
        ("scorer.trees.nodes", pack(np.ones(99), "<u2"), "whole trees"),
        ("scorer.trees.outputs", lambda text: "/" * (len(text) // 4 * 4 - 4) + text[-4:], "output that does not exist"),
        ("scorer.trees.leaves", pack(np.zeros(1), "<f4"), "wrong length"),
        ("scorer.trees.bias", pack(np.full(3, np.nan)), "out of range"),
        ("calibration.slope", -1, "out of range"),
    ],
)
def test_damage_is_named(place, value, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        load_model(damaged(tmp_path, "trees", place, value))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_any_damage_is_refused_or_harmless(tmp_path_factory, data):
    def garble(value):
        if isinstance(value, str) and data.draw(st.booleans()):
            at, letters = data.draw(st.integers(0, len(value))), data.draw(st.text("A/+f8", min_size=1, max_size=4))
            return value[:at] + letters + value[at + len(letters) :]
        return data.draw(
            st.sampled_from([None, True, -1, 0, 10**400, 1e299, float("nan"), "", "é", [], [[]], {}, {"a": 1}])
        )

    kind = data.draw(st.sampled_from(list(KINDS)))
    place = data.draw(st.sampled_from(list(places(json.loads(trained(kind).to_json())))))
    try:
        scores = load_model(damaged(tmp_path_factory.getbasetemp(), kind, place, garble)).score(TABLE)
    except InputError:
        return
    assert ((scores >= 0) & (scores <= 1)).all()
