"""`check`, `reembed` and `delete`: look after what is stored."""

from typing import Annotated

import typer

from reasoning_consensus.audit.wording import count
from reasoning_consensus.cli.options import AsJson, Collection, Ids
from reasoning_consensus.cli.render.summaries import print_checked
from reasoning_consensus.cli.render.terminal import out, plain, print_json, stage_progress
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError


def check(
    ids: Ids = None,
    collection: Collection = None,
    rebuild: Annotated[
        bool, typer.Option("--rebuild", help="Derive again whatever is wrong and can be derived.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Verify the graph, the audit logs, and that stored weights equal recomputed ones."""
    with Consensus() as store, stage_progress() as progress:
        report = store.check(*ids or (), collection=collection, rebuild=rebuild, progress=progress)
    if as_json:
        print_json(report)
    else:
        print_checked(report, rebuild)
    if not report.ok:
        raise typer.Exit(1)


def reembed(ids: Ids = None, collection: Collection = None, as_json: AsJson = False) -> None:
    """Replace stored vectors with those of the `embedder` setting. It resumes if run again."""
    with Consensus() as store, stage_progress() as progress:
        report = store.reembed(*ids or (), collection=collection, progress=progress)
    if as_json:
        print_json(report)
    else:
        done = f"Embedded {count(report.embedded, 'question')} with {report.embedder}"
        out.print(plain(f"{done}; {report.skipped:,} had its vectors already."))
        if report.busy:
            out.print(f"A worker has {report.busy:,} more in hand. Run this again for those.")
    if report.busy:
        raise typer.Exit(1)


def _delete_trace(
    ids: list[str], trace: str, collection: str | None, reviewed: bool, as_json: bool
) -> None:
    if len(ids) != 1:
        raise InputError("A trace belongs to one question. Give exactly one ID with --trace.")
    with Consensus() as store:
        after = store.delete_trace(ids[0], trace, collection=collection, reviewed=reviewed)
    if as_json:
        print_json(after)
    elif after.revision:
        result = f"the answer {after.answer}" if after.answer else "no answer"
        traces = count(after.traces_scored, "scored trace")
        out.print(
            plain(f"Deleted the trace. Revision {after.revision} has {result}, from {traces}.")
        )
    else:
        out.print("Deleted the trace. The question has no result yet.")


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
        _delete_trace(ids or [], trace, collection, reviewed, as_json)
        return
    if collection is not None and not ids and not yes:
        raise InputError(f"This would erase all of {collection!r}. Add --yes if you mean it.")
    with Consensus() as store:
        deleted = store.delete(*ids or (), collection=collection, reviewed=reviewed)
    if as_json:
        print_json({"deleted": deleted})
    else:
        out.print(f"Deleted {count(deleted, 'question')}.")
