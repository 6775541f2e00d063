"""`show`, `list` and `status`: read what is stored."""

from typing import Annotated

import typer

from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.render import summaries
from reasoning_consensus.cli.render.result import print_result
from reasoning_consensus.cli.render.terminal import print_json
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError


def show(
    id: Annotated[str, typer.Argument(help="A question's id or uid.")],
    collection: Collection = None,
    revision: Annotated[
        int | None, typer.Option(metavar="N", help="An earlier result; the first is 1.")
    ] = None,
    as_of: Annotated[
        str | None, typer.Option(metavar="DATE", help="The result at that day's end, or time.")
    ] = None,
    full: Annotated[
        bool, typer.Option("--full", help="Every step, dispute and rival, with the weights.")
    ] = False,
    top: Annotated[
        int, typer.Option(metavar="N", min=0, help="Also draw the N proofs of most total weight.")
    ] = 0,
    unaltered: Annotated[
        bool, typer.Option("--unaltered", help="The models' own consensus, without overrides.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a question's answer, its proof, what is disputed and what to check."""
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
        print_result(result, top, unaltered, full)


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
