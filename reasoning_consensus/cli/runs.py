"""What the commands that run the pipeline share: their flags, and how they end."""

from typing import Annotated

import typer

from reasoning_consensus.cli import run_summaries
from reasoning_consensus.cli.terminal import print_json
from reasoning_consensus.records.reports import Estimate, IngestReport

Budget = Annotated[
    int | None, typer.Option(metavar="TOKENS", help="Stop after this many; run again to resume.")
]
NoWait = Annotated[bool, typer.Option("--no-wait", help="Leave the work to `consensus worker`.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Only estimate the requests, tokens and time.")
]


def finish(report: IngestReport, as_json: bool) -> None:
    run_summaries.print_bad_lines(report.bad_lines)
    (print_json if as_json else run_summaries.print_report)(report)
    exit_if_unfinished(report)


def exit_if_unfinished(report: IngestReport) -> None:
    if report.bad_lines or report.failed or report.partial or report.pending:
        raise typer.Exit(2 if report.bad_lines else 1)


def print_estimate(estimate: Estimate, as_json: bool) -> None:
    run_summaries.print_bad_lines(estimate.bad_lines)
    (print_json if as_json else run_summaries.print_estimate)(estimate)
    if estimate.bad_lines:
        raise typer.Exit(2)
