"""Load the rules. Parsing them takes a sixth of a large scan, so the result is kept in the user's cache folder."""

import os
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from forensic.behaviour.catalogue import SCHEMAS
from forensic.bundled import RULES
from forensic.misuse.documents import rule_files
from forensic.misuse.plain import from_json, to_json
from forensic.misuse.rules import RuleSet

_MOST_KEPT = 8


def load_rules(extra: Sequence[Path] = ()) -> RuleSet:
    """The bundled rules, and those in these files and folders."""
    files = rule_files([RULES, *extra])
    kept = _cache_file(files)
    if kept:
        with suppress(OSError, ValueError):
            return from_json(kept.read_bytes())

    from forensic.misuse.linking import load_files

    rules = load_files(files)
    if kept and kept == _cache_file(files):  # unless a rule was edited meanwhile
        with suppress(OSError, ValueError):
            _keep(to_json(rules), kept)
    return rules


def _cache_file(files: Sequence[Path]) -> Path | None:
    """Named by everything that the result depends on: the rules, the code that parses them, and the schemas."""
    try:
        if not all(map(Path.is_file, files)):  # a pipe can be read only once
            return None
        code = sorted(file for file in Path(__file__).parent.iterdir() if file.suffix in (".py", ".yml"))
        digest = sha256()
        for file in (*files, *code):
            digest.update(os.fsencode(file) + sha256(file.read_bytes()).digest())
        for table in SCHEMAS.values():
            digest.update(f"{table.name} {[(column.name, column.kind.name) for column in table.columns]}".encode())
        home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    except (OSError, RuntimeError):
        return None
    return home / "sshids" / f"rules-{digest.hexdigest()[:32]}.json"


def _keep(text: str, file: Path) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = file.with_suffix(f".{os.getpid()}.part")
    try:
        draft.write_text(text, encoding="ascii")
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    for old in sorted(file.parent.glob("rules-*"), key=lambda each: each.stat().st_mtime)[:-_MOST_KEPT]:
        old.unlink()
