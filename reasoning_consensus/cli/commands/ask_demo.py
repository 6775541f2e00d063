"""`demo` and `ask`: a consensus on the examples, or on one question."""

import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.cli.options import AsJson, Budget, DryRunFlag, with_model_flags
from reasoning_consensus.cli.render import run_reports, summaries
from reasoning_consensus.cli.render.result import print_result
from reasoning_consensus.cli.render.run_reports import exit_if_unfinished, finish, finish_dry_run
from reasoning_consensus.cli.render.terminal import out, print_json, stage_progress
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.formats.file_format import question_line
from reasoning_consensus.formats.readers.known_formats import read_text


def demo(as_json: AsJson = False) -> None:
    """Run the whole pipeline on a few example questions."""
    with Consensus() as store:
        with stage_progress() as progress:
            report = store.demo(progress=progress)
        finish(report, as_json)
        if as_json:
            return
        questions = list(store.list(collection="demo"))
        out.print()
        summaries.print_questions(questions)
        out.print()
        print_result(store.show(questions[0].uid))
        command = "consensus" if shutil.which("consensus") else sys.argv[0]
        out.print("\nWhere to look next", style="bold")
        for purpose, arguments in {
            "Another question": f"show {questions[1].id} --top 1",
            "The audit page": "serve",
            "The graph in Browser": f"browse {questions[0].id}",
            "Your own traces": "ingest FILE.jsonl",
            "When you are done": "db stop",
        }.items():
            out.print(f"{purpose:<22}{command} {arguments}", soft_wrap=True)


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
    dry_run: DryRunFlag = False,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Have models reason on one question, and print their consensus."""
    choices, text = choice or [], read_text(context) if context else None
    with Consensus(**models) as store:
        if dry_run:
            line = question_line(question, choices, text, id, open_ended)
            finish_dry_run(store.estimate_ingest(line, collection=collection), as_json)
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
        print_result(asked)
        out.print()
        run_reports.print_asked(asked)
    exit_if_unfinished(asked.report)
    if asked.answer is None:
        raise typer.Exit(1)
