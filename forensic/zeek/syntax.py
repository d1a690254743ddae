"""Check a user's Zeek script before a long run. Only Zeek itself can find faults of type or name."""

from pathlib import Path

import zeekscript

from forensic.errors import InputError, blaming


def check_script(path: Path) -> None:
    """A folder is a package, and all its scripts are checked."""
    if path.is_dir() and not (path / "__load__.zeek").is_file():
        raise InputError(f"{path}: a folder of Zeek scripts needs a __load__.zeek")
    for file in sorted(path.rglob("*.zeek")) if path.is_dir() else [path]:
        try:
            with blaming(file), file.open("rb") as source:
                script = zeekscript.Script(source)
                script.parse()
        except (zeekscript.Error, UnicodeDecodeError) as failure:
            raise InputError(f"{file}: not a Zeek script: {failure}") from failure
        if script.has_error():
            _, line, cause = script.get_error()
            raise InputError(f"{file}, line {line + 1}: {' '.join(cause.split())[:200]}")
