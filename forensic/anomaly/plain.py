"""Typed access to a model file's plain data, which may be damaged or hostile."""

import base64
import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from forensic.errors import InputError, cause_of

LARGEST_FILE = 512 << 20

Floats = NDArray[np.floating[Any]]
Plain = dict[str, Any]
Value = TypeVar("Value")

_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
"""Control codes, direction overrides and lone surrogates: a model's names are shown in reports."""


class DamagedModelError(ValueError):
    """What is wrong with a model's data."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise DamagedModelError(_UNSAFE.sub("?", problem))


def read_document(path: Path, noun: str) -> Plain:
    """Empty if the file's JSON is not an object."""
    try:
        with path.open("rb") as file:
            stored = file.read(min(path.stat().st_size or LARGEST_FILE, LARGEST_FILE) + 1)  # a pipe has no size
        if len(stored) > LARGEST_FILE:
            raise InputError(f"{path} is not a {noun}: it is larger than {LARGEST_FILE >> 20} MiB")
        document = json.loads(stored)
    except OSError as error:
        raise InputError(f"cannot read the {noun} {path}: {cause_of(error)}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a {noun}: it is not whole JSON") from error
    return document if isinstance(document, dict) else {}


def pack(array: NDArray[Any], dtype: str = "<f8") -> str:
    """An array as base64 text, which is a third the size of JSON numbers and loads ten times faster."""
    return base64.b64encode(np.ascontiguousarray(array, dtype=dtype).tobytes()).decode("ascii")


@dataclass(frozen=True)
class Fields:
    """One JSON object."""

    plain: Plain

    def has(self, key: str) -> bool:
        return self.plain.get(key) is not None

    def get(self, key: str, kind: type[Value]) -> Value:
        value: Any = self.plain.get(key)
        require(type(value) is kind, f"'{key}' is missing or is not of type {kind.__name__}")
        return value

    def part(self, key: str) -> "Fields":
        return Fields(self.get(key, dict))

    def number(self, key: str) -> float:
        value: Any = self.plain.get(key)
        require(type(value) in (int, float) and -1e300 < value < 1e300, f"'{key}' is missing or is not a number")
        return float(value)

    def names(self, key: str) -> tuple[str, ...]:
        names = self.get(key, list)
        require(
            all(type(name) is str and not _UNSAFE.search(name) for name in names), f"'{key}' is not a list of names"
        )
        require(len(set(names)) == len(names), f"'{key}' repeats a name")
        return tuple(names)

    def array(self, key: str, *shape: int, dtype: str = "<f8", finite: bool = True) -> NDArray[Any]:
        """The packed array of this shape, whose first length may be -1 for any."""
        text = self.get(key, str)
        try:
            array = np.frombuffer(base64.b64decode(text, validate=True), dtype=dtype)
        except ValueError as error:
            raise DamagedModelError(f"'{key}' is not a packed array") from error
        row = math.prod(shape[1:])
        rows = array.size // max(row, 1) if shape[0] == -1 else shape[0]
        require(row and array.size == rows * row, f"'{key}' has the wrong length")
        if array.dtype.kind == "f" and (missing := np.isnan(array)).any():
            array = np.where(missing, np.nan, array)  # a signalling NaN would make NumPy warn
        # The bound keeps every product of stored numbers finite.
        require(not finite or (np.abs(array) < np.float64(1e60)).all(), f"'{key}' holds a number out of range")
        return array.reshape(rows, *shape[1:])
