"""`consensus db`: the local server."""

from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.audit.wording import count
from reasoning_consensus.cli.options import AsJson
from reasoning_consensus.cli.render.summaries import print_database
from reasoning_consensus.cli.render.terminal import out, plain, print_json
from reasoning_consensus.consensus import Consensus

app = typer.Typer(
    help="Start, stop, locate, back up or restore the Neo4j server.", no_args_is_help=True
)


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


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file, such as consensus.dump.")],
    as_json: AsJson = False,
) -> None:
    """Write the local database to one file. The server is down meanwhile."""
    made = Consensus().db_backup(file)
    if as_json:
        print_json(made)
    else:
        out.print(plain(f"Wrote {made.file} ({made.bytes / 1e6:,.1f} MB)."), soft_wrap=True)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="What `db backup` wrote.")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Needed if there is a database; it is set aside.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Make a backup the local database, once it has been seen to open."""
    done = Consensus().db_restore(file, replace=replace)
    if as_json:
        print_json(done)
        return
    out.print(f"Restored {count(done.questions, 'question')}.")
    if done.replaced:
        kept = f"The earlier database is in {done.replaced}, which works as a CONSENSUS_HOME."
        out.print(plain(f"{kept} Delete it once you are sure."), soft_wrap=True)
