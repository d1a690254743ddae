"""The network rules' fixtures, with the application rules in their place."""

import pytest

from forensic.bundled import RULES
from forensic.misuse.documents import rule_files
from forensic.misuse.linking import load_files
from tests.rules.network.conftest import capture, verdict

__all__ = ["capture", "verdict"]


@pytest.fixture(scope="session")
def network_rules():
    return load_files(rule_files([RULES / family for family in ("c2", "web", "windows")]))
