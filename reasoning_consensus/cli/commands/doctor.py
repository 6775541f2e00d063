"""`doctor`: what works, and how to mend the rest."""

import typer

from reasoning_consensus.cli.options import SAMPLING, AsJson, with_model_flags
from reasoning_consensus.cli.render.summaries import print_checks
from reasoning_consensus.cli.render.terminal import print_json
from reasoning_consensus.config.choosing import ModelOptions
from reasoning_consensus.consensus import Consensus


@with_model_flags(*(name for name in SAMPLING if name != "generators"), "strategy")
def doctor(as_json: AsJson = False, *, models: ModelOptions) -> None:
    """Check the database and each model's endpoint, and say how to mend what fails."""
    with Consensus(**models) as store:
        checks = store.doctor()
    (print_json if as_json else print_checks)(checks)
    if any(check.status == "failed" for check in checks):
        raise typer.Exit(1)
