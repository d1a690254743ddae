"""`sshids train`."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Any

import typer

from forensic.cli.learning_options import layout_options, recipe_options, training_progress
from forensic.cli.option_groups import with_options
from forensic.cli.options import parse_zone
from forensic.errors import InputError
from forensic.learning.layout import Layout
from forensic.learning.recipe import Recipe
from forensic.scanning.options import ScanOptions
from forensic.scanning.settings import load_settings, parse_networks

EXAMPLES = """
sshids train incident.pcap --attacker 10.0.0.5 --behaviour mail-worm --out model.json

sshids train --manifest captures.csv --out model.json

sshids train features.csv --label class --out table-model.json
"""


def _option(metavar: str | None, text: str, *names: str) -> Any:  # noqa: ANN401
    return typer.Option(*names, metavar=metavar, help=text, rich_help_panel="Captures and logs")


@dataclass(frozen=True)
class Knowledge:
    """What is known of the captures, and what to build on."""

    manifest: Annotated[Path | None, _option("FILE", "Lists captures: path, kind, attackers, start, end.")] = None
    attacker: Annotated[list[str] | None, _option("ADDRESS[,START,END]", "An attacker in the INPUTs.")] = None
    attackers: Annotated[list[Path] | None, _option("FILE", "A file of such attackers.")] = None
    benign: Annotated[list[Path] | None, _option("PATH", "A capture known to be clean. Repeatable.")] = None
    unlabelled: Annotated[list[Path] | None, _option("PATH", "A capture for signatures to label. Repeatable.")] = None
    behaviour: Annotated[str | None, _option("NAME", "What findings will call the new attack.")] = None
    base: Annotated[Path | None, _option("FILE", "The model to add to, in place of the bundled one.")] = None
    fresh: Annotated[bool, _option(None, "Build on no model.", "--fresh")] = False
    rules: Annotated[list[Path] | None, _option("PATH", "More Sigma rules, whose hits serve as labels.")] = None
    local_net: Annotated[list[str] | None, _option("CIDR", "The site's networks.")] = None
    tz: Annotated[str, _option("ZONE", "For the attackers' times.")] = "UTC"


@with_options("recipe", recipe_options)
@with_options("layout", layout_options)
@with_options("knowledge", Knowledge)
def train(
    context: typer.Context,
    knowledge: Knowledge,
    layout: Layout,
    recipe: Recipe,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The model to write.", show_default=False)],
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[INPUT]...", help="Captures or logs, each a case; or one table of features and labels."
        ),
    ] = None,
) -> None:
    """Teach the model a new attack from captures or logs, or train one on a feature table."""
    from forensic.cli.output import check_destination, writing
    from forensic.triage.printable import printable

    inputs = inputs or []
    if not (inputs or knowledge.manifest or knowledge.benign or knowledge.unlabelled):
        raise InputError("name captures, logs, a --manifest or a feature table to learn from")
    named = ScanOptions(rules=tuple(knowledge.rules or ()), model=knowledge.base).files
    check_destination(out, [*inputs, *named, *(knowledge.attackers or ()), *filter(None, [knowledge.manifest])])
    if knowledge == Knowledge() and len(inputs) == 1 and not _is_traffic(inputs[0]):
        model, account = _from_table(inputs[0], layout, recipe)
    elif layout != Layout():
        raise InputError("the options that name columns are for a feature table, not for captures or logs")
    else:
        typed = {each.name: getattr(recipe, each.name) for each in fields(recipe) if _is_typed(context, each.name)}
        model, account = _from_traffic(inputs, knowledge, typed)
    with writing(out) as file:
        file.write(model.encode())
    for line in (*account, f"Saved {out}"):
        typer.echo(printable(line), err=True)


def _is_typed(context: typer.Context, option: str) -> bool:
    source = context.get_parameter_source(option)
    return source is not None and source.name != "DEFAULT"


def _is_traffic(path: Path) -> bool:
    from forensic.inputs.sources import Content, examine

    return path.is_dir() or (path.is_file() and examine(path).content is not Content.OTHER)


def _from_table(table: Path, layout: Layout, recipe: Recipe) -> tuple[str, list[str]]:
    from forensic.learning import training
    from forensic.learning.describing import describe
    from forensic.learning.feature_table import read_feature_table

    with training_progress() as progress:
        data = read_feature_table(table, layout)
        model = training.table_model(data.examples(), recipe, progress)
    return model.to_json(), [*data.notes, *describe(model)]


def _from_traffic(inputs: list[Path], known: Knowledge, typed: dict[str, Any]) -> tuple[str, list[str]]:
    from forensic.anomaly.window_model import load_window_model
    from forensic.learning.windows.fitting import RECIPE
    from forensic.learning.windows.manifest import Listing, read_attackers, read_manifest
    from forensic.learning.windows.teaching import teach

    if known.fresh and known.base:
        raise InputError("give --fresh or --base, not both")
    zone, settings = parse_zone(known.tz), load_settings(None)
    attackers = read_attackers(known.attacker or (), known.attackers or (), zone)
    if attackers and not inputs:
        raise InputError("name the captures or logs that the attackers are in")
    listings = [
        *(Listing(path, "attack" if attackers else "unlabelled", attackers) for path in inputs),
        *(Listing(path, "normal") for path in known.benign or ()),
        *(Listing(path, "unlabelled") for path in known.unlabelled or ()),
        *(read_manifest(known.manifest, zone) if known.manifest else ()),
    ]
    options = replace(
        settings,
        rules=(*settings.rules, *(known.rules or ())),
        local_networks=(*settings.local_networks, *parse_networks(known.local_net or (), "--local-net")),
    )
    base = None if known.fresh else load_window_model(known.base)
    with training_progress() as progress:
        taught = teach(listings, replace(RECIPE, **typed), base, known.behaviour, options, progress)
    return taught.model.to_json(), taught.account
