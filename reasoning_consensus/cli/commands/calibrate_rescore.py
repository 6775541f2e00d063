"""`calibrate` and `rescore`: learn a collection's weightings, and apply one."""

from typing import Annotated

import typer

from reasoning_consensus.cli.options import AsJson, ChosenRule, Collection, Ids
from reasoning_consensus.cli.render.summaries import print_calibrated, print_rescored
from reasoning_consensus.cli.render.terminal import print_json, stage_progress
from reasoning_consensus.consensus import Consensus
from reasoning_consensus.records.weightings import DEFAULT_SEED, DEFAULT_SIZE


def calibrate(
    collection: Annotated[str, typer.Option(metavar="NAME", help="Learn from its questions.")],
    size: Annotated[
        int, typer.Option("--calibration", metavar="N", help="The most gold answers to use.")
    ] = DEFAULT_SIZE,
    seed: Annotated[int, typer.Option(metavar="N", help="Picks those questions.")] = DEFAULT_SEED,
    as_json: AsJson = False,
) -> None:
    """Learn each model's vote, and with gold answers a confidence. `rescore` applies them."""
    with Consensus() as store:
        learnt = store.calibrate(collection, size=size, seed=seed)
    (print_json if as_json else print_calibrated)(learnt)


def rescore(
    ids: Ids = None,
    collection: Collection = None,
    weighting: Annotated[
        str | None,
        typer.Option(metavar="NAME[@VERSION]", help="calibrated, accuracy or simple."),
    ] = None,
    rule: ChosenRule = None,
    as_json: AsJson = False,
) -> None:
    """Derive results again, with no model call. A whole collection gets its latest calibration."""
    with Consensus() as store, stage_progress() as progress:
        report = store.rescore(
            *ids or (), collection=collection, weighting=weighting, rule=rule, progress=progress
        )
    (print_json if as_json else print_rescored)(report)
