"""`ingest`: take in files, with flags for where their content leaves doubt."""

from collections.abc import Sequence
from typing import Annotated, Any

import typer

from reasoning_consensus.cli.options import AsJson, Budget, ChosenRule, NoWait, with_model_flags
from reasoning_consensus.cli.render import run_reports
from reasoning_consensus.cli.render.run_reports import finish, finish_dry_run
from reasoning_consensus.cli.render.terminal import stage_progress
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import ReadOptions
from reasoning_consensus.formats.readers.known_formats import FORMATS


def _option(flag: str, metavar: str, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help, rich_help_panel="Files")


FormatFlag = Annotated[str | None, _option("--format", "NAME", f"One of {', '.join(FORMATS)}.")]
Map = Annotated[
    list[str] | None,
    _option(
        "--map",
        "FIELD=COLUMN",
        "A field's column, as in gold=Key, or a dotted path into JSON. Repeatable.",
    ),
]
Sheet = Annotated[str | None, _option("--sheet", "NAME", "Read this sheet of a workbook.")]
GoldBase = Annotated[
    int | None, _option("--gold-base", "0|1", "The number that stands for the first choice.")
]
DecimalMarkFlag = Annotated[
    str | None, _option("--decimal-mark", "point|comma", "Whether a table writes 2.5 or 2,5.")
]
TraceModel = Annotated[
    list[str] | None,
    _option("--trace-model", "NAME", "The model of traces that name none. Once, or for each file."),
]
Encoding = Annotated[str | None, _option("--encoding", "NAME", "If not UTF-8; such as cp1252.")]


def columns(options: Sequence[str]) -> dict[str, str]:
    mapped: dict[str, str] = {}
    for option in options:
        field, equals, column = option.partition("=")
        if not equals:
            raise InputError(f"--map {option!r} is not FIELD=COLUMN. Write it like --map gold=Key.")
        field = field.strip()
        mapped[field] = f"{mapped[field]},{column}" if field in mapped else column
    return mapped


@with_model_flags()
def ingest(
    files: Annotated[
        list[str],
        typer.Argument(help="JSON Lines, tables, benchmarks or logs; - is standard input."),
    ],
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="File them here, whatever the lines say.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(metavar="N", help="Read only the first N questions.")
    ] = None,
    prior: Annotated[
        list[str] | None,
        typer.Option(metavar="MODEL=VOTE", help="Give a model a vote other than 1. Repeatable."),
    ] = None,
    rule: ChosenRule = None,
    top_k: Annotated[
        int | None, typer.Option(metavar="K", help="Top proofs, and open positions; 5 by default.")
    ] = None,
    format: FormatFlag = None,
    map: Map = None,
    sheet: Sheet = None,
    gold_base: GoldBase = None,
    decimal_mark: DecimalMarkFlag = None,
    trace_model: TraceModel = None,
    encoding: Encoding = None,
    budget: Budget = None,
    no_wait: NoWait = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Only show what is understood, and the cost.")
    ] = False,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Store questions, sample traces for those without, and compute each one's consensus.

    Run it again to resume, or to add traces, models or samples: nothing is done twice.
    """
    options = ReadOptions(
        format=format,
        columns=columns(map or []),
        sheet=sheet,
        gold_base=gold_base,
        decimal_mark=decimal_mark,
        trace_model=trace_model,
        encoding=encoding,
    )
    with Consensus(**models) as store:
        if dry_run:
            estimate = store.estimate_ingest(*files, collection=collection, limit=limit, **options)
            if not as_json:
                run_reports.print_understood(estimate.read, len(estimate.bad_lines))
            finish_dry_run(estimate, as_json)
            return
        with stage_progress() as progress:
            report = store.ingest(
                *files,
                collection=collection,
                limit=limit,
                priors=dict(_prior(option) for option in prior) if prior else None,
                rule=rule,
                top_k=top_k,
                budget=budget,
                wait=not no_wait,
                progress=progress,
                **options,
            )
    finish(report, as_json)


def _prior(option: str) -> tuple[str, float]:
    model, _, vote = option.rpartition("=")
    try:
        if model:
            return model, float(vote)
    except ValueError:
        pass
    raise InputError(f"--prior {option!r} is not MODEL=VOTE. Write it like --prior big-model=2.5.")
