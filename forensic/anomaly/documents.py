"""The JSON files that depend on the features: window models and baselines."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from forensic.anomaly.plain import DamagedModelError, Fields, Plain, read_document
from forensic.behaviour.windows import families
from forensic.errors import InputError

Read = TypeVar("Read")


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    noun: str
    command: str  # that makes one

    def dumps(self, body: Plain, indent: int | None = None) -> str:
        features = {name: family.names for name, family in families.FAMILIES.items()}
        head = {"format": self.name, "version": self.version, "features_version": families.VERSION}
        return json.dumps(head | {"features": features} | body, indent=indent, allow_nan=False) + "\n"

    def load(self, path: Path, read: Callable[[Fields], Read]) -> Read:
        again = f"make one with `{self.command}`"
        document = read_document(path, self.noun)
        if document.get("format") != self.name:
            raise InputError(f"{path} is not a {self.noun} for scanning: {again} from captures or logs")
        if document.get("version") != self.version:
            raise InputError(f"{path} is in another version's format: {again}")
        features = {name: list(family.names) for name, family in families.FAMILIES.items()}
        if (document.get("features_version"), document.get("features")) != (families.VERSION, features):
            raise InputError(f"{path} was made with other features than this version of sshids has: {again}")
        try:
            return read(Fields(document))
        except DamagedModelError as error:
            raise InputError(f"the {self.noun} {path} is damaged: {error}") from error
