"""Load the rules. Parsing them takes as long as a small scan, so the build does it, and other sets are cached."""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from forensic.behaviour.catalogue import SCHEMAS
from forensic.bundled import RULES
from forensic.drafts import whole_file
from forensic.errors import InputError
from forensic.misuse.documents import rule_files
from forensic.misuse.plain import from_json, to_json
from forensic.misuse.rules import RuleSet

BUILT = RULES / ".parsed"
_MOST_KEPT = 8


def load_rules(extra: Sequence[Path] = ()) -> RuleSet:
    """The bundled rules, and those in these files and folders."""
    files = rule_files([RULES, *extra])
    name = _name_of(files)
    if not name:
        return _parsed(files)
    with suppress(OSError, ValueError, RuntimeError):
        return from_json(((BUILT if (BUILT / name).exists() else _cache_folder()) / name).read_bytes())
    rules = _parsed(files)
    if name == _name_of(files):  # unless a rule was edited meanwhile
        with suppress(OSError, ValueError, RuntimeError, InputError):
            _cache_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _keep(rules, _cache_folder() / name, _MOST_KEPT)
    return rules


def parse_bundled() -> None:
    """For setup.py."""
    files = rule_files([RULES])
    _keep(_parsed(files), BUILT / str(_name_of(files)), 1)


def _parsed(files: Sequence[Path]) -> RuleSet:
    from forensic.misuse.linking import add_files, load_files

    own = [file for file in files if not file.is_relative_to(RULES)]
    return add_files(load_rules(), own) if own else load_files(files)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sshids"


def _name_of(files: Sequence[Path]) -> str | None:
    """From everything that the result depends on: the rules, the code that parses them, and the schemas."""
    digest, bundled = sha256(), os.fsencode(f"{RULES}/")
    try:
        if not all(map(Path.is_file, files)):  # a pipe can be read only once
            return None
        for file in files:
            path = os.fsencode(file)
            digest.update(b"\0" + path.removeprefix(bundled) if path.startswith(bundled) else path)
            digest.update(sha256(file.read_bytes()).digest())
        for file in sorted(file for file in Path(__file__).parent.iterdir() if file.suffix in (".py", ".yml")):
            digest.update(file.read_bytes())
    except OSError:
        return None
    for table in SCHEMAS.values():
        digest.update(f"{table.name} {[(column.name, column.kind.name) for column in table.columns]}".encode())
    return f"rules-{digest.hexdigest()[:32]}.json"


def _keep(rules: RuleSet, destination: Path, most: int) -> None:
    with whole_file(destination) as file:
        file.write(to_json(rules).encode())
    for old in sorted(destination.parent.glob("rules-*"), key=lambda each: each.stat().st_mtime)[:-most]:
        old.unlink()
