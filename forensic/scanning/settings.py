"""The optional `sshids.toml`, and the local networks that it or the command line names."""

import re
from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from forensic.errors import InputError
from forensic.paths import typed_path
from forensic.scanning.allow_lists import allow_entries
from forensic.scanning.options import DEFAULT_THRESHOLD, ScanOptions
from forensic.typed import read_typed_text

DEFAULT_SETTINGS = Path("sshids.toml")

_LISTS = ("allow", "allow-list", "ioc", "local-net", "rules")
_SINGLES = ("baseline", "model", "threshold")


def load_settings(path: Path | None) -> ScanOptions:
    """From the file named, or else from `sshids.toml` in the working folder if there is one."""
    if path is None and not DEFAULT_SETTINGS.is_file():
        return ScanOptions()
    path = path or DEFAULT_SETTINGS
    settings = _parse(path)
    threshold = settings.get("threshold", DEFAULT_THRESHOLD)
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        raise InputError(f"{path}: threshold must be a number from 0 to 1, without quotes")

    def texts(key: str) -> list[str]:
        value = settings.get(key, [])
        values = value if isinstance(value, list) and key in _LISTS else [value] if key in settings else []
        if not all(isinstance(each, str) for each in values):
            raise InputError(f"{path}: {key} must be text in quotes{', or a list of such' if key in _LISTS else ''}")
        return [str(each).strip() for each in values]

    def paths(key: str) -> tuple[Path, ...]:
        return tuple(path.parent / typed_path(text) for text in texts(key))

    return ScanOptions(
        threshold=float(threshold),
        rules=paths("rules"),
        indicators=paths("ioc"),
        model=next(iter(paths("model")), None),
        baseline=next(iter(paths("baseline")), None),
        allow=allow_entries(texts("allow"), str(path), paths("allow-list")),
        local_networks=parse_networks(texts("local-net"), f"{path}: local-net"),
        settings=path,
    )


def parse_networks(texts: Iterable[str], origin: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(word, strict=False) for text in texts for word in re.findall(r"[^,;\s]+", text))
    except ValueError as failure:
        raise InputError(f"{origin}: {failure}") from failure


def _parse(path: Path) -> dict[str, object]:
    import tomllib

    try:
        written = tomllib.loads(read_typed_text(path))
    except ValueError as failure:
        raise InputError(f"{path}: not valid TOML: {failure}") from failure
    except RecursionError as failure:
        raise InputError(f"{path}: it is nested too deeply") from failure
    settings = {key.lower().replace("_", "-"): value for key, value in written.items()}
    if len(settings) < len(written):
        raise InputError(f"{path}: a setting is given twice, in different spellings")
    if unknown := [key for key in settings if key not in (*_LISTS, *_SINGLES)]:
        raise InputError(f"{path}: no setting is called {unknown[0]!r}; there are {', '.join((*_LISTS, *_SINGLES))}")
    return settings
