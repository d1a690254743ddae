import json

import pytest
from typer.testing import CliRunner

from forensic.cli.app import app
from tests.cli.running import assert_refused, run
from tests.learning.made_up import mostly_hidden, traffic


def sshids(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_table_trains_a_model_that_another_table_judges(tmp_path):
    first, second, model, plots = (tmp_path / name for name in ("a.csv", "b.parquet", "model.json", "curves.png"))
    table, labels = traffic()
    table.with_columns(Class=mostly_hidden(labels)).write_csv(first, separator=";", include_bom=True)
    table, labels = traffic(seed=1)
    table.with_columns(labels).write_parquet(second)

    trained = sshids("train", first, "--label", "class", "--learner", "EM", "--trees", 10, "--out", model)
    assert "Unlabelled rows: 200" in trained.stderr
    document = json.loads(sshids("evaluate", second, "--model", model, "--format", "json", "--plots", plots).stdout)
    assert document["rows"] == 300
    assert document["accuracy"] > 0.97
    assert plots.read_bytes().startswith(b"\x89PNG")

    text = sshids("evaluate", first, "--label", "class", "--trees", 5).stdout
    assert all(figure in text for figure in ("AUC", "equation 6", "Training CPU seconds", "Truth \\ verdict"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--labelled", "70"], "shares from 0 to 1"), (["--model", "m.json", "--trees", "5"], "already trained")],
)
def test_options_that_make_no_sense_are_refused(arguments, cause):
    assert_refused(run("sshids", "evaluate", "table.csv", *arguments), cause)
