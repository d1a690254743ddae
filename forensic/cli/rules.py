"""`sshids rules`: list, check and test Sigma rules."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from forensic.paths import real_path
from forensic.triage.printable import printable

if TYPE_CHECKING:
    from forensic.misuse.rules import Rule

app = typer.Typer(help="List, check and test Sigma rules.", no_args_is_help=True)

Paths = Annotated[
    list[Path] | None, typer.Argument(help="Rule files or folders; the bundled rules if none.", show_default=False)
]


@app.command("list")
def list_rules(paths: Paths = None) -> None:
    """Show each rule's name, level, tables, ATT&CK techniques and title."""
    rules, skipped = _chosen(paths)
    rows = [
        (
            rule.name,
            rule.credit.level,
            ",".join(dict.fromkeys(search.table for search in rule.all_searches)),
            ",".join(rule.attack) or "-",
            rule.credit.title,
        )
        for rule in rules
    ]
    rows.insert(0, ("NAME", "LEVEL", "TABLES", "ATT&CK", "TITLE"))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        _say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
    for reason, names in skipped.items():
        _say(f"Skipped {len(names):,}, because {reason}.")


@app.command()
def check(paths: Paths = None) -> None:
    """Find rules that cannot run, such as those with a misspelt column. Exits with 1 if there are any."""
    from forensic.misuse.checking import problems
    from forensic.misuse.parsing import OTHER_LOGS

    rules, skipped = _chosen(paths)
    others = len(skipped.pop(OTHER_LOGS, []))
    found = {rule: list(problems(rule)) for rule in rules}
    lines = [*dict.fromkeys(line for some in found.values() for line in some)]
    lines += [f"Skipped {', '.join(names)}, because {reason}." for reason, names in skipped.items()]
    for line in lines:
        _say(line)
    sound = sum(not some for some in found.values())
    total = len(rules) + sum(map(len, skipped.values()))
    _say(f"Sound: {sound:,} of {total:,} network rules." + (f" Rules for other logs: {others:,}." if others else ""))
    raise typer.Exit(1 if lines else 0)


@app.command("test")
def try_examples(
    paths: Paths = None,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show the finding that each example gives.")] = False,
) -> None:
    """Try each rule on its examples. Exits with 1 if one fails."""
    from forensic.misuse.examples import trials

    rules, _ = _chosen(paths)
    passed = failed = without = 0
    for rule in rules:
        results = list(trials(rule))
        without += not results
        for trial in results:
            passed += trial.passed
            failed += not trial.passed
            if not trial.passed or (verbose and trial.findings):
                seen = (
                    trial.notes or [f"{f.actor or 'nobody'}: {f.summary}" for f in trial.findings[:1]] or ["no finding"]
                )
                kind = "match" if trial.should_match else "no_match"
                _say(f"{'ok' if trial.passed else 'FAILED'} {rule.name}, {kind} {trial.number}: {' '.join(seen)}")
    _say(f"Examples: {passed:,} passed, {failed:,} failed." + (f" Rules without any: {without:,}." if without else ""))
    raise typer.Exit(1 if failed else 0)


def _chosen(paths: list[Path] | None) -> tuple[list[Rule], dict[str, list[str]]]:
    """The rules in these files, which may refer to bundled ones, and the names of those skipped, by reason."""
    from forensic.bundled import RULES
    from forensic.misuse.documents import rule_files
    from forensic.misuse.loading import load_rules

    loaded = load_rules(paths or ())
    files = {real_path(file) for file in rule_files(paths or [RULES])}
    rules = [rule for rule in loaded.rules if real_path(rule.document.path) in files]
    return rules, dict(loaded.skipped)


def _say(line: str) -> None:
    typer.echo(printable(line))
