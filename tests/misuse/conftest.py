import pytest
import yaml

from forensic.misuse.linking import load_files


@pytest.fixture
def rules_of(tmp_path):
    def load(*documents):
        path = tmp_path / "rule.yml"
        path.write_text(yaml.safe_dump_all({"title": "Test", **document} for document in documents))
        return load_files([path])

    return load
