"""Where pathlib would raise an error of its own, these leave the refusal to the system, which names the cause."""

import os
from pathlib import Path


def real_path(path: Path) -> Path:
    """Also of a link that leads to itself."""
    return Path(os.path.realpath(path))


def typed_path(text: str | os.PathLike[str]) -> Path:
    """With `~` expanded, unless nobody here has that name."""
    return Path(os.path.expanduser(text).replace("\0", "\\0"))  # noqa: PTH111
