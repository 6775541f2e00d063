"""The commands that read and manage what is stored."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from reasoning_consensus.cli import summaries, upkeep
from reasoning_consensus.cli.options import AsJson, Collection, Ids
from reasoning_consensus.cli.show import print_result
from reasoning_consensus.cli.terminal import count, notice, out, print_json
from reasoning_consensus.errors import InputError
from reasoning_consensus.facade import Consensus
from reasoning_consensus.records.queries import ExportFormat


def show(
    id: Annotated[str, typer.Argument(help="A question's id or uid.")],
    collection: Collection = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier result; the first is 1.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The result at that day's end, or time.")
    ] = None,
    top: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also draw the N proofs of most total weight.")
    ] = 0,
    unaltered: Annotated[
        bool, typer.Option("--unaltered", help="The models' own consensus, without overrides.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a question's answer, its proof and the dissent."""
    if unaltered and (revision is not None or as_of is not None):
        raise InputError("--unaltered shows the latest result. Leave out --revision and --as-of.")
    with Consensus() as store:
        if unaltered:
            result = store.audit.unaltered(id, collection=collection)
        else:
            result = store.show(id, collection=collection, revision=revision, as_of=as_of)
    if as_json:
        print_json(result)
    else:
        print_result(result, top, unaltered)


def list_questions(
    collection: Collection = None,
    review_below: Annotated[
        float | None,
        typer.Option(metavar="P", help="Only the unreviewed ones with less confidence, or none."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the stored questions with their answers."""
    with Consensus() as store:
        questions = store.list(collection=collection, review_below=review_below)
        if as_json:
            print_json(questions)
        elif review_below is None:
            summaries.print_questions(questions)
        else:
            summaries.print_questions(questions, "No question needs review at that threshold.")


def status(as_json: AsJson = False) -> None:
    """Count what is done, pending and failed, with the work's rate and time left."""
    with Consensus() as store:
        (print_json if as_json else summaries.print_status)(store.status())


def export(
    ids: Ids = None,
    collection: Collection = None,
    format: Annotated[ExportFormat, typer.Option(help="The file format.")] = "jsonl",
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="Report on this revision of the one question.")
    ] = None,
) -> None:
    """Write questions as JSON Lines, ready to ingest elsewhere, or their graphs for other tools."""
    with Consensus() as store:
        lines = store.export_as(format, *ids or (), collection=collection, revision=revision)
        if output:
            _write_whole(output, lines)
            notice(f"Wrote {output}")
        else:
            sys.stdout.buffer.writelines(line.encode() for line in lines)


def delete(
    ids: Ids = None,
    collection: Annotated[
        str | None, typer.Option(metavar="NAME", help="With no ID, the whole collection.")
    ] = None,
    trace: Annotated[
        str | None, typer.Option(metavar="TRACE", help="Only this trace of the one question.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Needed for a whole collection.")] = False,
    reviewed: Annotated[
        bool, typer.Option("--reviewed", help="Needed if a question has been reviewed.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Erase questions for good, with their traces, vectors and revisions; or one trace."""
    if trace is not None:
        upkeep.delete_trace(ids or [], trace, collection, reviewed, as_json)
        return
    if collection is not None and not ids and not yes:
        raise InputError(f"This would erase all of {collection!r}. Add --yes if you mean it.")
    with Consensus() as store:
        deleted = store.delete(*ids or (), collection=collection, reviewed=reviewed)
    if as_json:
        print_json({"deleted": deleted})
    else:
        out.print(f"Deleted {count(deleted, 'question')}.")


def _write_whole(path: Path, lines: Iterable[str]) -> None:
    """An export that breaks off must not replace an earlier, whole one."""
    special = path.is_symlink() or (path.exists() and not path.is_file())  # such as /dev/stdout
    draft = path if special else path.with_name(f"{path.name}.partial")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.writelines(lines)
        if not special:
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check --output.") from None
