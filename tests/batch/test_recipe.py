import os
from dataclasses import replace
from datetime import UTC, datetime
from ipaddress import ip_network

import pytest

import forensic
from forensic.batch.recipe import recipe_of
from forensic.errors import InputError
from forensic.scanning.options import Engine, Entry, ScanOptions
from tests.batch.archives import fill


def options_in(folder):
    fill(folder, {"rules/a.yml": b"a", "ioc.txt": b"b", "model.json": b"c", "own.zeek": b"d"})
    return ScanOptions(
        rules=(folder / "rules",),
        indicators=(folder / "ioc.txt",),
        model=folder / "model.json",
        use_zeek=True,
        zeek_scripts=(folder / "own.zeek",),
    )


@pytest.mark.parametrize("name", ["rules/a.yml", "rules/new.yml", "ioc.txt", "model.json", "own.zeek"])
def test_the_content_of_each_file_counts(tmp_path, name):
    options = options_in(tmp_path)
    before = recipe_of(options, "json")
    fill(tmp_path, {name: b"z"})
    assert recipe_of(options, "json") != before


def test_where_the_files_are_kept_does_not(tmp_path):
    assert recipe_of(options_in(tmp_path / "a"), "json") == recipe_of(options_in(tmp_path / "b"), "json")


def test_each_option_the_format_and_the_version_count(monkeypatch):
    changes = {
        "engine": Engine.MISUSE,
        "threshold": 0.5,
        "allow": (Entry("10.0.0.1", "--allow"),),
        "local_networks": (ip_network("10.0.0.0/8"),),
        "use_zeek": True,
        "since": datetime(2024, 5, 1, tzinfo=UTC),
        "until": datetime(2024, 5, 1, tzinfo=UTC),
    }
    recipes = [recipe_of(replace(ScanOptions(), **{name: value}), "json") for name, value in changes.items()]
    recipes += [recipe_of(ScanOptions(), "json"), recipe_of(ScanOptions(), "html")]
    monkeypatch.setattr(forensic, "__version__", "99")
    recipes.append(recipe_of(ScanOptions(), "json"))
    assert len(set(recipes)) == len(recipes)


def test_a_pipe_is_refused_since_only_one_worker_could_read_it(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="must be a regular file"):
        recipe_of(ScanOptions(indicators=(tmp_path / "pipe",)), "json")
