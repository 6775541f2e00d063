"""The list of commands. Only the one that is run gets imported, so that it starts quickly."""

from pkgutil import resolve_name

import typer

_COMMANDS = {
    "demo": "demo:demo",
    "ask": "ask:ask",
    "ingest": "ingest:ingest",
    "show": "stored:show",
    "list": "stored:list_questions",
    "status": "stored:status",
    "search": "search:search",
    "query": "query:query",
    "export": "stored:export",
    "delete": "stored:delete",
    "audit": "audit:app",
    "browse": "browse:browse",
    "calibrate": "calibrate:calibrate",
    "rescore": "calibrate:rescore",
    "eval": "evaluate:app",
    "serve": "serve:serve",
    "worker": "serve:worker",
    "retry": "again:retry",
    "redo": "again:redo",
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
        command = resolve_name(f"reasoning_consensus.cli.{_COMMANDS[name]}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app
