"""Model and baseline files that are too large, too deep, or odd in ways that only damage makes them."""

import json

import numpy as np
import pytest

from forensic.anomaly import plain
from forensic.anomaly.baseline import load_baseline
from forensic.anomaly.model import load_model
from forensic.anomaly.plain import DamagedModelError, Fields, pack
from forensic.anomaly.trees import Trees
from forensic.anomaly.window_model import DEFAULT_MODEL, MOST_EXPERTS, load_window_model
from forensic.errors import InputError


@pytest.mark.parametrize("load", [load_model, load_window_model, load_baseline])
@pytest.mark.parametrize(("size", "cause"), [(100_000, "not whole JSON"), (2 << 20, "larger than 1 MiB")])
def test_a_deep_or_huge_file_is_refused(tmp_path, monkeypatch, load, size, cause):
    monkeypatch.setattr(plain, "LARGEST_FILE", 1 << 20)
    (tmp_path / "file.json").write_text("[" * size)
    with pytest.raises(InputError, match=rf"file\.json is not a .*{cause}"):
        load(tmp_path / "file.json")


def test_a_model_has_a_bounded_number_of_experts(tmp_path):
    document = json.loads(DEFAULT_MODEL.read_bytes())
    (tmp_path / "model.json").write_text(json.dumps(document | {"experts": [{}] * (MOST_EXPERTS + 1)}))
    with pytest.raises(InputError, match="more than 256 experts"):
        load_window_model(tmp_path / "model.json")


@pytest.mark.parametrize("leaning", ["left", "right"])
def test_a_tree_may_be_as_deep_as_it_is_large(leaning):
    depth = 20_000
    steps = np.arange(1, depth + 1, dtype=np.float32)
    values = np.append(0, steps).astype(np.float32)
    if leaning == "left":
        nodes, thresholds, leaves = [1] * depth + [0] * (depth + 1), steps[::-1].copy(), values
    else:
        nodes, thresholds, leaves = [1, 0] * depth + [0], steps, values
    tree = Trees(np.array(nodes, np.uint16), thresholds, leaves[:, None], np.zeros(1, np.uint16), np.zeros(1))
    rows = values[::4, None]
    assert (tree.apply(rows) == rows).all()


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_is_a_plain_one():
    fields = Fields({"a": pack(np.array([0x7F800001]), "<u4")})
    assert np.isnan(fields.array("a", 1, dtype="<f4", finite=False) * np.float64(2)).all()
    with pytest.raises(DamagedModelError, match="out of range"):
        fields.array("a", 1, dtype="<f4")


def test_a_key_in_a_refusal_stays_on_its_line():
    with pytest.raises(DamagedModelError, match=r"^'a\?b\?' is missing"):
        Fields({}).number("a\nb\x1b")
