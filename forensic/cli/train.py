"""`sshids train`."""

from pathlib import Path
from typing import Annotated

import typer

from forensic.cli.learning_options import layout_options, recipe_options, training_progress
from forensic.cli.option_groups import with_options
from forensic.learning.layout import Layout
from forensic.learning.recipe import Recipe


@with_options("recipe", recipe_options)
@with_options("layout", layout_options)
def train(
    table: Annotated[Path, typer.Argument(metavar="TABLE", help="Features and labels, as CSV or Parquet.")],
    layout: Layout,
    recipe: Recipe,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="FILE", help="The model to write.", show_default=False)],
) -> None:
    """Train a model on labelled and unlabelled rows."""
    from forensic.cli.output import check_destination, writing
    from forensic.learning import training
    from forensic.learning.describing import describe
    from forensic.learning.feature_table import read_feature_table
    from forensic.triage.printable import printable

    check_destination(out, [table])
    with training_progress() as progress:
        data = read_feature_table(table, layout)
        model = training.train(data.examples(), recipe, progress).model
    with writing(out) as file:
        file.write(model.to_json().encode())
    for line in (*data.notes, *describe(model), f"Saved {out}"):
        typer.echo(printable(line), err=True)
