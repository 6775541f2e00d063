"""The `consensus` command. Results go to standard output, and all else to standard error.

To add a command, write it in `commands/` and list it below. Only the command that is run gets
imported, so that it starts quickly.
"""

import logging
import signal
import sys
from pkgutil import resolve_name

import typer

from reasoning_consensus.cli.render.terminal import NoticeHandler, notice
from reasoning_consensus.errors import ConsensusError, InputError

_COMMANDS = {
    "demo": "ask_demo:demo",
    "ask": "ask_demo:ask",
    "ingest": "ingest:ingest",
    "show": "show_list_status:show",
    "list": "show_list_status:list_questions",
    "status": "show_list_status:status",
    "search": "query_search:search",
    "query": "query_search:query",
    "export": "export:export",
    "delete": "upkeep:delete",
    "audit": "audit:app",
    "browse": "browse:browse",
    "calibrate": "calibrate_rescore:calibrate",
    "rescore": "calibrate_rescore:rescore",
    "eval": "eval:app",
    "serve": "serve_worker:serve",
    "worker": "serve_worker:worker",
    "mcp": "serve_worker:mcp",
    "retry": "retry_redo:retry",
    "redo": "retry_redo:redo",
    "reembed": "upkeep:reembed",
    "check": "upkeep:check",
    "doctor": "doctor:doctor",
    "db": "db:app",
}


def application(wanted: str | None) -> typer.Typer:
    """With all commands unless `wanted` is one, so that the help can list them."""
    app = typer.Typer(
        help="What language models agree on, and why. Start with `consensus demo`.",
        callback=lambda: None,  # a lone command would otherwise lose its name
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,  # a traceback's local variables could show a password
    )
    for name in [wanted] if wanted and wanted in _COMMANDS else _COMMANDS:
        command = resolve_name(f"reasoning_consensus.cli.commands.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def main() -> None:
    """Exit with 0 when done, 1 if some work failed, 2 on bad usage or input, 130 if interrupted."""
    log = logging.getLogger("reasoning_consensus")
    log.setLevel(logging.INFO)
    log.handlers = [NoticeHandler()]
    logging.getLogger("neo4j").setLevel(logging.CRITICAL)  # it logs faults that it also raises
    on_sigterm = signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
    try:
        application(next(iter(sys.argv[1:]), None))(prog_name="consensus")
    except (ConsensusError, OSError) as error:
        notice(f"Error: {error}", "red")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        signal.signal(signal.SIGTERM, on_sigterm)
