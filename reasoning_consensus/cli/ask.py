"""The command that has models reason on one question."""

from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.cli import run_summaries
from reasoning_consensus.cli.model_flags import with_model_flags
from reasoning_consensus.cli.options import AsJson
from reasoning_consensus.cli.runs import Budget, DryRun, exit_if_unfinished, print_estimate
from reasoning_consensus.cli.show import print_result
from reasoning_consensus.cli.terminal import out, print_json, stage_progress
from reasoning_consensus.config.panel import ModelOptions
from reasoning_consensus.facade import Consensus
from reasoning_consensus.formats.jsonl import question_line
from reasoning_consensus.formats.sources import read_text


@with_model_flags()
def ask(
    question: Annotated[str, typer.Argument(help="The question, in quotes.")],
    choice: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help="A possible answer. Repeatable.")
    ] = None,
    context: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The statute, story or premises, as text.")
    ] = None,
    id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="Store it under this id.")
    ] = None,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="File it here.")] = None,
    open_ended: Annotated[
        bool | None,
        typer.Option("--open-ended/--no-open-ended", help="Compare the verdicts by meaning."),
    ] = None,
    budget: Budget = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Have models reason on one question, and print their consensus."""
    choices, text = choice or [], read_text(context) if context else None
    with Consensus(**models) as store:
        if dry_run:
            line = question_line(question, choices, text, id, open_ended)
            print_estimate(store.estimate_ingest(line, collection=collection), as_json)
            return
        with stage_progress() as progress:
            asked = store.ask(
                question,
                choices=choices,
                context=text,
                id=id,
                collection=collection,
                open_ended=open_ended,
                budget=budget,
                progress=progress,
            )
    if as_json:
        print_json(asked)
    else:
        print_result(asked, top=0)
        out.print()
        run_summaries.print_asked(asked)
    exit_if_unfinished(asked.report)
    if asked.answer is None:
        raise typer.Exit(1)
