"""The command that takes in files."""

from typing import Annotated

import typer

from reasoning_consensus.cli import file_flags, run_summaries
from reasoning_consensus.cli.model_flags import with_model_flags
from reasoning_consensus.cli.options import AsJson, ChosenRule
from reasoning_consensus.cli.runs import Budget, NoWait, finish, print_estimate
from reasoning_consensus.cli.terminal import stage_progress
from reasoning_consensus.config.panel import ModelOptions
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade import Consensus
from reasoning_consensus.formats.readers.options import ReadOptions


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
        int | None, typer.Option(metavar="K", help="Top proofs, and open positions; 5 at first.")
    ] = None,
    format: file_flags.Format = None,
    map: file_flags.Map = None,
    sheet: file_flags.Sheet = None,
    gold_base: file_flags.GoldBase = None,
    decimal_mark: file_flags.DecimalMark = None,
    trace_model: file_flags.TraceModel = None,
    encoding: file_flags.Encoding = None,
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
        columns=file_flags.columns(map or []),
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
                run_summaries.print_understood(estimate.read, len(estimate.bad_lines))
            print_estimate(estimate, as_json)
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
