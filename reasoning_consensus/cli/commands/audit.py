"""`consensus audit`: explain a claim, overrule the models, and read the log."""

from collections.abc import Mapping
from typing import Annotated

import typer

from reasoning_consensus.cli.options import AsJson, Collection
from reasoning_consensus.cli.render.audits import (
    print_explanation,
    print_index,
    print_log,
    print_outcome,
)
from reasoning_consensus.cli.render.terminal import notice, print_json
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.errors import InputError, OutcomeChangedError

app = typer.Typer(
    help="Explain, overrule and review a question's result. No model is called.",
    no_args_is_help=True,
)

Id = Annotated[str, typer.Argument(help="A question's id or uid.")]
ClaimId = Annotated[str, typer.Argument(help="A claim's id, from `show` or `audit explain`.")]
Why = Annotated[str, typer.Option(metavar="TEXT", help="Why, for the log.")]
Preview = Annotated[bool, typer.Option("--preview", help="Show the effect, and store nothing.")]
SeenRevision = Annotated[
    int | None,
    typer.Option(metavar="N", help="The revision you read. Refuse if the effect has changed."),
]
Expect = Annotated[
    str | None,
    typer.Option(metavar="HASH", help="From --preview. Refuse if the outcome is any other."),
]


@app.command()
def explain(
    id: Id,
    claim: Annotated[str | None, typer.Argument(help="With none, list claims and traces.")] = None,
    collection: Collection = None,
    as_json: AsJson = False,
) -> None:
    """Print the arithmetic of a claim's weight, and the steps that were merged into it."""
    with Consensus() as store:
        if claim is not None:
            explanation = store.audit.explain(id, claim, collection=collection)
            (print_json if as_json else print_explanation)(explanation)
            return
        result = store.show(id, collection=collection)
        traces = store.audit.traces(result.uid)
    if as_json:
        print_json({"revision": result.revision, "claims": result.claims, "traces": traces})
    else:
        print_index(result, traces)


@app.command()
def reject(
    id: Id,
    claim: ClaimId,
    reason: Why,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Reject a claim: it weighs 0, and no answer can win that has no proof without it."""
    request = {"action": "reject_claim", "claim": claim, "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def reject_trace(
    id: Id,
    trace: Annotated[str, typer.Argument(help="A trace's id, from `audit explain`.")],
    reason: Why,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Take a trace out of the vote."""
    request = {"action": "reject_trace", "trace": trace, "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def split(
    id: Id,
    claim: ClaimId,
    steps: Annotated[
        list[str], typer.Argument(metavar="TRACE:STEP...", help="As `audit explain` names them.")
    ],
    reason: Why,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Move wrongly merged steps out of a claim, into one new claim."""
    if malformed := [step for step in steps if ":" not in step]:
        raise InputError(f"Write a step as TRACE:STEP, not {malformed[0]!r}.")
    leaving = [dict(zip(("trace", "step"), step.split(":", 1), strict=True)) for step in steps]
    request = {"action": "split", "claim": claim, "steps": leaving, "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def join(
    id: Id,
    claims: Annotated[list[str], typer.Argument(metavar="CLAIM...", help="Two or more ids.")],
    reason: Why,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Merge claims that say the same thing."""
    request = {"action": "join", "claims": claims, "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def dispute(
    id: Id,
    claim: ClaimId,
    other: ClaimId,
    reason: Why,
    dismiss: Annotated[bool, typer.Option("--dismiss", help="They can both hold.")] = False,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Record that two claims cannot both hold. To settle a dispute, reject one of them."""
    action = "dismiss" if dismiss else "dispute"
    request = {"action": action, "claims": [claim, other], "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def review(
    id: Id,
    reason: Annotated[str | None, typer.Option(metavar="TEXT", help="A note for the log.")] = None,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Mark the latest revision as reviewed."""
    request = {"action": "review", "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def undo(
    id: Id,
    entry: Annotated[int, typer.Argument(help="Its number, from `audit log`.")],
    reason: Why,
    collection: Collection = None,
    revision: SeenRevision = None,
    preview: Preview = False,
    expect: Expect = None,
    as_json: AsJson = False,
) -> None:
    """Take back an override or a review. The log keeps both."""
    request = {"action": "undo", "entry": entry, "reason": reason}
    _act(id, collection, request, revision, expect, preview, as_json)


@app.command()
def log(
    id: Annotated[str | None, typer.Argument(help="A question's id or uid.")] = None,
    collection: Collection = None,
    deleted: Annotated[
        bool, typer.Option("--deleted", help="The logs that deleted questions have left.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print who did what, when and why. Exit with 1 if a hash chain is broken."""
    with Consensus() as store:
        if deleted:
            logs = store.audit.deletions(id, collection=collection)
        elif id is not None:
            logs = [store.audit.log(id, collection=collection)]
        else:
            raise InputError("Name a question, or give --deleted.")
    if as_json:
        print_json(logs if deleted else logs[0])
    elif not logs:
        notice("No deleted question has left a log.")
    else:
        for found in logs:
            print_log(found)
    if not all(found.verified for found in logs):
        raise typer.Exit(1)


def _act(
    id: str,
    collection: str | None,
    act: Mapping[str, object],
    revision: int | None,
    expect: str | None,
    preview: bool,
    as_json: bool,
) -> None:
    request = {**act, "revision": revision, "expect": expect}
    with Consensus() as store:
        try:
            outcome = store.audit.override(id, request, collection=collection, preview=preview)
        except OutcomeChangedError as error:
            if not as_json:  # a script would take the new preview for the outcome
                print_outcome(error.preview)
            raise
    (print_json if as_json else print_outcome)(outcome)
