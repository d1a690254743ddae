"""The optional `sshids.toml`, and the lists that it and the command line name."""

import re
from collections.abc import Iterable, Iterator
from ipaddress import IPv4Network, IPv6Network, ip_network
from itertools import zip_longest
from pathlib import Path

from forensic.errors import InputError
from forensic.scanning.options import DEFAULT_THRESHOLD, Entry, ScanOptions
from forensic.typed import heading_key, read_typed_text, table_rows

DEFAULT_SETTINGS = Path("sshids.toml")

_LISTS = ("allow", "allow-list", "ioc", "local-net", "rules")
_RULE_NAME = re.compile(r"(?i)(?!(..-){5,7}..$)(rule:)?[\w-]+")  # and not a link address
_SINGLES = ("baseline", "model", "threshold")
_TERM_COLUMNS = {
    **dict.fromkeys(("entry", "allow", "actor", "source", "src", "address", "ip", "ip address", "mac", "network"), ""),
    **dict.fromkeys(("cidr", "domain", "rule", "behaviour", "behavior"), ""),
    **dict.fromkeys(("target", "to", "destination", "dst"), "to:"),
}
_REMARK_COLUMN = re.compile(r"(comment|note|remark|reason|description|name|owner|ticket|date|added( \w+)?)s?")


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
        return tuple(path.parent / Path(text).expanduser() for text in texts(key))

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


def allow_entries(texts: Iterable[str], origin: str, files: Iterable[Path]) -> tuple[Entry, ...]:
    entries = [entry for text in texts for entry in _entries(text, origin)]
    for file in files:
        lines = read_typed_text(file).split("\n")
        if (first := _heading_line(lines)) is not None:
            entries += _table_entries(lines, first, file)
            continue
        for number, line in enumerate(lines, 1):
            entries += _entries(line, f"{file}, line {number}", file)
    return tuple(entries)


def parse_networks(texts: Iterable[str], origin: str) -> tuple[IPv4Network | IPv6Network, ...]:
    try:
        return tuple(ip_network(word, strict=False) for text in texts for word in re.findall(r"[^,;\s]+", text))
    except ValueError as failure:
        raise InputError(f"{origin}: {failure}") from failure


def _entries(line: str, origin: str, file: Path | None = None) -> list[Entry]:
    parts = (part.strip().strip("\"'").strip() for part in re.split("[,;]", line.partition("#")[0]))
    texts = [part for part in parts if part]
    lone_terms = [text for text in texts if len(text.split()) == 1]
    rules = [text for text in lone_terms if _RULE_NAME.fullmatch(text)]
    # A spreadsheet's row of address and rule would otherwise turn the rule off for every machine.
    if 0 < len(rules) < len(lone_terms):
        raise InputError(
            f"{origin}: {line.strip()!r} is ambiguous; join its terms with spaces, "
            f"or give {rules[0]!r} a line of its own to allow it everywhere"
        )
    return [Entry(text, origin, file) for text in texts]


def _heading_line(lines: list[str]) -> int | None:
    """It may stand below a title, but not below an address or a domain."""
    for place, line in enumerate(text.partition("#")[0] for text in lines):
        if any(heading_key(name.strip()) in _TERM_COLUMNS for name in re.split(r'[,;\t|"]', line)):
            return place
        if re.search(r"\w[.:]\w", line):
            break
    return None


def _table_entries(lines: list[str], first: int, file: Path) -> Iterator[Entry]:
    """A row is one entry, for which all its terms must hold."""
    (_, headings), *rows = table_rows(lines, first, file)
    for number, cells in rows:
        terms, origin = [], f"{file}, line {number}"
        for heading, cell in zip_longest(map(heading_key, headings), cells, fillvalue=""):
            if cell and heading in _TERM_COLUMNS:
                terms.append(_TERM_COLUMNS[heading] + cell.removeprefix(_TERM_COLUMNS[heading]))
            elif cell and not _REMARK_COLUMN.fullmatch(heading):
                # It may be meant to narrow the entry, as a port would.
                raise InputError(f"{origin}: {cell!r} is in no column such as actor, target, domain, rule or comment")
        if terms:
            yield Entry(" ".join(terms), origin, file)


def _parse(path: Path) -> dict[str, object]:
    import tomllib

    try:
        written = tomllib.loads(read_typed_text(path))
    except tomllib.TOMLDecodeError as failure:
        raise InputError(f"{path}: not valid TOML: {failure}") from failure
    settings = {key.lower().replace("_", "-"): value for key, value in written.items()}
    if len(settings) < len(written):
        raise InputError(f"{path}: a setting is given twice, in different spellings")
    if unknown := [key for key in settings if key not in (*_LISTS, *_SINGLES)]:
        raise InputError(f"{path}: no setting is called {unknown[0]!r}; there are {', '.join((*_LISTS, *_SINGLES))}")
    return settings
