"""The commands: each parses its arguments, calls the facade and prints."""

import json
import shutil
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.cli import db, summaries
from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.show import print_result
from reasoning_consensus.cli.terminal import count, notice, out, print_json, stage_progress
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade import Consensus
from reasoning_consensus.records.reports import IngestReport

app = typer.Typer(
    help="What language models agree on, and why. Start with `consensus demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # a traceback's local variables could show a password
)
app.add_typer(db.app, name="db")

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="Questions' ids or uids.")]


class ExportFormat(StrEnum):
    jsonl = "jsonl"


@app.command()
def demo(as_json: AsJson = False) -> None:
    """Run the whole pipeline on a few example questions."""
    with Consensus() as store:
        with stage_progress() as progress:
            report = store.demo(progress=progress)
        _finish(report, as_json)
        if as_json:
            return
        questions = list(store.list(collection="demo"))
        out.print()
        summaries.print_questions(questions)
        out.print()
        print_result(store.show(questions[0].uid), top=0)
        command = "consensus" if shutil.which("consensus") else sys.argv[0]
        out.print("\nWhere to look next", style="bold")
        for purpose, arguments in {
            "Another question": f"show {questions[1].id} --top 1",
            "The graph in Browser": "db status",
            "Your own traces": "ingest FILE.jsonl",
            "When you are done": "db stop",
        }.items():
            out.print(f"{purpose:<22}{command} {arguments}", soft_wrap=True)


@app.command()
def ingest(
    files: Annotated[list[Path], typer.Argument(help="JSON Lines, a question a line.")],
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
    top_k: Annotated[
        int | None, typer.Option(metavar="K", help="Top proofs to keep for an answer; 5 at first.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Store questions with their traces, and compute each one's consensus.

    Run it again to resume, or to add traces: nothing is done twice.
    """
    with Consensus() as store, stage_progress() as progress:
        report = store.ingest(
            *files,
            collection=collection,
            limit=limit,
            priors=dict(map(_prior, prior)) if prior else None,
            top_k=top_k,
            progress=progress,
        )
    _finish(report, as_json)


@app.command()
def show(
    id: Annotated[str, typer.Argument(help="A question's id or uid.")],
    collection: Collection = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier result; the first is 1.")
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also draw the N proofs of most total weight.")
    ] = 0,
    as_json: AsJson = False,
) -> None:
    """Print a question's answer, its proof and the dissent."""
    with Consensus() as store:
        result = store.show(id, collection=collection, revision=revision)
    if as_json:
        print_json(result)
    else:
        print_result(result, top)


@app.command("list")
def list_questions(collection: Collection = None, as_json: AsJson = False) -> None:
    """List the stored questions with their answers."""
    with Consensus() as store:
        (print_json if as_json else summaries.print_questions)(store.list(collection=collection))


@app.command()
def status(as_json: AsJson = False) -> None:
    """Count what is done, pending and failed in each collection."""
    with Consensus() as store:
        (print_json if as_json else summaries.print_status)(store.status())


@app.command()
def export(
    ids: Ids = None,
    collection: Collection = None,
    format: Annotated[ExportFormat, typer.Option(help="The file format.")] = ExportFormat.jsonl,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Write questions with their DAGs, clusters and results, ready to ingest elsewhere."""
    with Consensus() as store:
        lines = (json.dumps(q) + "\n" for q in store.export(*ids or (), collection=collection))
        if output:
            _write_whole(output, lines)
            notice(f"Wrote {output}")
        else:
            sys.stdout.writelines(lines)


@app.command()
def delete(
    ids: Ids = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="With no ID, the whole collection.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Needed for a whole collection.")] = False,
    as_json: AsJson = False,
) -> None:
    """Erase questions for good, with their traces, vectors and revisions."""
    if collection is not None and not ids and not yes:
        raise InputError(f"This would erase all of {collection!r}. Add --yes if you mean it.")
    with Consensus() as store:
        deleted = store.delete(*ids or (), collection=collection)
    if as_json:
        print_json({"deleted": deleted})
    else:
        out.print(f"Deleted {count(deleted, 'question')}.")


def _finish(report: IngestReport, as_json: bool) -> None:
    summaries.print_bad_lines(report)
    (print_json if as_json else summaries.print_report)(report)
    if report.bad_lines or report.failed:
        raise typer.Exit(2 if report.bad_lines else 1)


def _prior(option: str) -> tuple[str, float]:
    model, _, vote = option.rpartition("=")
    try:
        if model:
            return model, float(vote)
    except ValueError:
        pass
    raise InputError(f"--prior {option!r} is not MODEL=VOTE. Write it like --prior big-model=2.5.")


def _write_whole(path: Path, lines: Iterable[str]) -> None:
    """An export that breaks off must not replace an earlier, whole one."""
    special = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
    draft = path if special else path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.writelines(lines)
        if not special:
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check --output.") from None
