"""What a scan ran with."""

from collections.abc import Iterable
from datetime import UTC, datetime, time
from pathlib import Path

from forensic import __version__
from forensic.anomaly.window_model import DEFAULT_MODEL
from forensic.bundled import RULES
from forensic.misuse.documents import rule_files
from forensic.scanning.options import Engine, ScanOptions
from forensic.triage.printable import printable
from forensic.triage.report import Provenance


def provenance_of(options: ScanOptions) -> Provenance:
    rules = rule_files([RULES, *options.rules]) if options.engine is not Engine.ANOMALY else []
    models = [options.model or DEFAULT_MODEL] if options.engine is not Engine.MISUSE else []
    return Provenance(
        version=__version__,
        rules_sha256=_digest(rules),
        indicators_sha256=_digest(options.indicators),
        model_sha256=_digest(models),
        baseline_sha256=_digest([options.baseline] if options.baseline else []),
        options=_as_data(options),
    )


def _digest(files: Iterable[Path]) -> str | None:
    """One file's own SHA-256; for several, that of their sorted digests, so that where they are kept is no matter."""
    import hashlib

    from forensic.tables.manifest import digest

    files = list(files)
    if not files or not all(file.is_file() for file in files):  # a pipe has been used up
        return None
    digests = sorted(map(digest, files))
    return digests[0] if len(digests) == 1 else hashlib.sha256("".join(f"{d}\n" for d in digests).encode()).hexdigest()


def _as_data(options: ScanOptions) -> dict[str, object]:
    def texts(values: Iterable[object]) -> list[str]:
        return [printable(str(value)) for value in values]

    return {
        "engine": options.engine.value,
        "threshold": options.threshold,
        "rules": texts(options.rules),
        "ioc": texts(options.indicators),
        "model": options.model and printable(str(options.model)),
        "baseline": options.baseline and printable(str(options.baseline)),
        "allow": texts(entry.text for entry in options.allow),
        "local-net": texts(options.local_networks),
        "parser": "zeek" if options.use_zeek else "builtin",
        "zeek-script": texts(options.zeek_scripts),
        "since": _spelled(options.since),
        "until": _spelled(options.until),
    } | ({"tz": str(options.zone)} if any(isinstance(each, time) for each in (options.since, options.until)) else {})


def _spelled(bound: datetime | time | None) -> str | None:
    return (bound.astimezone(UTC) if isinstance(bound, datetime) else bound).isoformat() if bound else None
