"""`sshids` and its commands. Each command imports what it needs when it runs, so that starting stays quick."""

import typer

from forensic.cli import baseline, batch, carve, evaluate, explain, export, extract, rules, scan, train
from forensic.cli.help import Group, NodeCommand

app = typer.Typer(cls=Group, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]})


@app.callback(invoke_without_command=True)
def main(context: typer.Context, version: scan.Version = False) -> None:
    """Offline network forensics: which machines in a capture to look at first, with proof."""
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())


app.command(epilog=scan.EXAMPLES)(scan.scan)
app.command(cls=NodeCommand, epilog=explain.EXAMPLES)(explain.explain)
app.command(cls=NodeCommand, epilog=carve.EXAMPLES)(carve.carve)
app.command(epilog=extract.EXAMPLES)(extract.extract)
app.command(epilog=export.EXAMPLES)(export.export)
app.command(epilog=batch.EXAMPLES)(batch.batch)
app.command(epilog=train.EXAMPLES)(train.train)
app.command()(evaluate.evaluate)
app.command()(baseline.baseline)
app.add_typer(rules.app, name="rules")
