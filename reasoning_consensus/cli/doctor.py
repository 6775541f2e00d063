"""`consensus doctor`: what works, and how to mend the rest."""

from collections.abc import Sequence
from itertools import groupby

import typer

from reasoning_consensus.cli.model_flags import with_model_flags
from reasoning_consensus.cli.options import AsJson
from reasoning_consensus.cli.terminal import count, out, plain, print_json
from reasoning_consensus.config.panel import ModelOptions
from reasoning_consensus.facade import Consensus
from reasoning_consensus.records.checks import Check

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


@with_model_flags("strategy", "samples", "temperature", "template", "seed")
def doctor(as_json: AsJson = False, *, models: ModelOptions) -> None:
    """Check the database and each model's endpoint, and say how to mend what fails."""
    with Consensus(**models) as store:
        checks = store.doctor()
    (print_json if as_json else _print_checks)(checks)
    if any(check.status == "failed" for check in checks):
        raise typer.Exit(1)


def _print_checks(checks: Sequence[Check]) -> None:
    for subject, group in groupby(checks, key=lambda check: check.subject):
        out.print(plain(subject, "bold"), soft_wrap=True)
        for check in group:
            status = plain(check.status, _STYLES[check.status])
            status.pad_right(7 - len(status))
            out.print(" ", status, f"{check.name:<9}", plain(check.detail), soft_wrap=True)
            if check.fix:  # never folded, since it may hold a command to copy
                out.print(" " * 9, f"{'fix':<9}", plain(check.fix), soft_wrap=True)
    failed = sum(check.status == "failed" for check in checks)
    warnings = sum(check.status == "warning" for check in checks)
    out.print(f"{count(len(checks), 'check')}: {failed} failed, {count(warnings, 'warning')}")
