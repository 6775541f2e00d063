"""`consensus db`: the local server."""

import typer

from reasoning_consensus.cli.options import AsJson
from reasoning_consensus.cli.summaries import print_database
from reasoning_consensus.cli.terminal import out, print_json
from reasoning_consensus.facade import Consensus

app = typer.Typer(help="Start, stop or locate the Neo4j server.", no_args_is_help=True)


@app.command()
def start(as_json: AsJson = False) -> None:
    """Start the local server, as any command does when it needs one."""
    with Consensus() as store:
        (print_json if as_json else print_database)(store.db_start())


@app.command()
def stop(as_json: AsJson = False) -> None:
    """Stop the local server. Its data stays."""
    stopped = Consensus().db_stop()
    if as_json:
        print_json({"stopped": stopped})
    else:
        out.print("Neo4j stopped." if stopped else "Neo4j was not running.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the server runs, and where. It starts nothing."""
    (print_json if as_json else print_database)(Consensus().db_status())
