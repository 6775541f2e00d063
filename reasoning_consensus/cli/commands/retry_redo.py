"""`retry` and `redo`: go over stored questions again."""

from typing import Annotated

import typer

from reasoning_consensus.cli.options import (
    SAMPLING,
    AsJson,
    Budget,
    Collection,
    DryRunFlag,
    Ids,
    NoWait,
    with_model_flags,
)
from reasoning_consensus.cli.render.run_reports import finish, finish_dry_run
from reasoning_consensus.cli.render.terminal import out, stage_progress
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus


@with_model_flags("samples", "template", "seed", "until_settled", "min_traces")
def retry(
    ids: Ids = None,
    collection: Collection = None,
    budget: Budget = None,
    no_wait: NoWait = False,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Take up again the questions that failed or lack samples."""
    with Consensus(**models) as store, stage_progress() as progress:
        report = store.retry(
            *ids or (), collection=collection, budget=budget, wait=not no_wait, progress=progress
        )
    if report.questions or as_json:
        finish(report, as_json)
    else:
        out.print("No question has failed or lacks samples.")


@with_model_flags(*SAMPLING)
def redo(
    ids: Ids = None,
    collection: Collection = None,
    given: Annotated[
        bool, typer.Option("--given", help="Also replace DAGs and clusters from the input.")
    ] = False,
    budget: Budget = None,
    dry_run: DryRunFlag = False,
    as_json: AsJson = False,
    *,
    models: ModelOptions,
) -> None:
    """Have a better extractor or judge go over stored questions. Earlier revisions stay."""
    ids = ids or []
    with Consensus(**models) as store:
        if dry_run:
            finish_dry_run(store.estimate_redo(*ids, collection=collection, given=given), as_json)
            return
        with stage_progress() as progress:
            report = store.redo(
                *ids, collection=collection, given=given, budget=budget, progress=progress
            )
    finish(report, as_json)
