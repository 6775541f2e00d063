"""Options that several commands share. Those that choose models beat `consensus.toml`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from reasoning_consensus.records.weightings import Rule

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Collection = Annotated[str | None, typer.Option(metavar="NAME", help="Only this collection.")]
ChosenRule = Annotated[
    Rule | None,
    typer.Option("--rule", help="Pick answers by votes, or by weight as the paper does."),
]
Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Questions' ids or uids.")]

Budget = Annotated[
    str | None,
    typer.Option(metavar="AMOUNT", help="Stop after 50000 tokens, say, or 2.50USD. It resumes."),
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Leave the work to `consensus worker`.")]
DryRunFlag = Annotated[
    bool, typer.Option("--dry-run", help="Only estimate the requests, cost and time.")
]

_Command = Callable[..., None]
SAMPLING = (
    "generators",
    "samples",
    "temperature",
    "template",
    "seed",
    "until_settled",
    "min_traces",
)


def _flag(kind: Any, flag: str, metavar: str | None, help: str) -> Any:
    option = typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Models")
    return Annotated[kind | None, option]


_FLAGS = {
    "preset": _flag(str, "--preset", "paper", "The paper's models, in turn on one GPU."),
    "generators": _flag(list[str], "--model", "NAME", "Sample from this model. Repeatable."),
    "extractor": _flag(str, "--extractor", "NAME", "The model that extracts, or builtin."),
    "judge": _flag(str, "--judge", "NAME", "The model that judges merges, or builtin."),
    "endpoint": _flag(str, "--endpoint", "URL", "Where the models named by flags are served."),
    "api_key_env": _flag(str, "--api-key-env", "VARIABLE", "The variable that holds their key."),
    "strategy": _flag(str, "--strategy", "NAME", "partition, or the paper's pairwise."),
    "samples": _flag(int, "--samples", "N", "Samples from each model; 5 by default."),
    "temperature": _flag(float, "--temperature", "T", "For sampling; 0.6 by default."),
    "template": _flag(str, "--template", "NAME", "The task's prompt, such as statute."),
    "seed": _flag(int, "--seed", "N", "From which each sample's own seed is made."),
    "until_settled": _flag(
        bool, "--until-settled/--all-samples", None, "Stop sampling once the answer cannot change."
    ),
    "min_traces": _flag(int, "--min-traces", "N", "The fewest traces to stop at; 3 by default."),
    "ray": _flag(str, "--ray", "ADDRESS", "Run the stages on this Ray cluster: HOST:PORT or auto."),
}


def with_model_flags(*without: str) -> Callable[[_Command], _Command]:
    """Give a command the flags, gathered in its keyword argument `models: ModelOptions`."""
    flags = {name: flag for name, flag in _FLAGS.items() if name not in without}

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def gathering(**arguments: Any) -> None:
            models = {name: arguments.pop(name) for name in flags}
            command(**arguments, models=models)

        own = [p for p in inspect.signature(command).parameters.values() if p.name != "models"]
        added = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=flag)
            for name, flag in flags.items()
        ]
        gathering.__signature__ = inspect.Signature(own + added)  # type: ignore[attr-defined]
        gathering.__annotations__ = {p.name: p.annotation for p in own + added}
        return gathering

    return decorate
