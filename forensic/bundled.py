"""Where the rules and Zeek scripts that ship with sshids are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds them inside the package, a checkout beside it.
_ROOT = _PACKAGE if (_PACKAGE / "rules").is_dir() else _PACKAGE.parent

RULES = _ROOT / "rules"
ZEEK_SCRIPTS = _ROOT / "zeek_scripts"
