"""What a run did or would do, and the exit status that follows from it."""

import shlex
from collections.abc import Iterator, Sequence
from datetime import timedelta

import typer

from reasoning_consensus.audit.wording import count, percent
from reasoning_consensus.cli.render.summaries import print_costs, print_failures
from reasoning_consensus.cli.render.terminal import first, notice, out, plain, print_json, say
from reasoning_consensus.records.endings import CutOff
from reasoning_consensus.records.evidence import NO_VERDICT, NOT_EXTRACTED
from reasoning_consensus.records.reports import Asked, BadLine, Estimate, IngestReport, Understood

_REDO = "Once the cause is mended (see `consensus doctor`), `consensus redo` tries again."


def print_bad_lines(bad_lines: Sequence[BadLine]) -> None:
    for line in first([str(bad) for bad in bad_lines]):
        notice(line, "red")


def print_report(report: IngestReport) -> None:
    parts = [f"{report.done:,} done", f"{report.skipped:,} skipped (already stored)"]
    if report.waiting:
        parts.append(f"{report.waiting:,} waiting (no traces: give some, or name a model)")
    if report.queued:
        parts.append(f"{report.queued:,} queued")
    if report.pending:
        parts.append(f"{report.pending:,} pending")
    if report.failed:
        parts.append(f"{report.failed:,} failed")
    say(f"{count(report.questions, 'question')} in {report.seconds:g} s: {', '.join(parts)}")
    discards = f"; the questions done have {report.discarded.total():,} discarded"
    say(f"{count(report.traces_added, 'trace')} added{discards if report.done else ''}")
    for line in first([f"{n:,}: {reason}" for reason, n in report.discarded.most_common()]):
        say(line, indent=2)
    if report.duplicates:
        say(f"{count(report.duplicates, 'duplicate trace')} added no vote")
        say(
            "If they are separate samples, give each its own `id` (in a table, `trace_id`).",
            indent=2,
        )
    if report.partial:
        say(f"{count(report.partial, 'partial result')}; `consensus retry` samples what is missing")
    for missing in report.missing_samples:
        say(f"{count(missing.samples, 'sample')}: {missing.reason}", indent=2)
    if saved := report.samples_saved:
        panel = saved + report.samples_taken
        say(
            f"Stopping once settled saved {saved:,} of {panel:,} samples ({percent(saved / panel)})"
        )
    if report.bad_lines:
        say(f"{count(len(report.bad_lines), 'bad line')} left out; mend and ingest again")
    if report.unknown_fields:
        say(f"Unknown fields, kept for export: {', '.join(first(report.unknown_fields))}")
    print_failures(report.failures)
    _print_spending(report)
    for name in report.worth_calibrating:
        command = f"consensus calibrate --collection {shlex.quote(name)}"
        out.print(plain(f"`{command}` may give better answers, even with no gold."), soft_wrap=True)


def print_asked(asked: Asked) -> None:
    """What follows the result."""
    if asked.report.skipped:
        say("No model was asked, since this was stored. Add a model or samples, or see `redo`.")
    if asked.partial:
        say("Ask again to retry what is missing.")
    _print_spending(asked.report)


def print_understood(read: Understood, bad_lines: int) -> None:
    for file in read.files:
        say(f"{file.file}: {file.format}")
        columns = [f"{column} -> {field}" for column, field in file.columns.items()]
        for line in [*columns, *file.notes]:
            say(line, indent=2)
    gold = f"{read.with_gold:,} with a gold answer"
    say(f"Read {count(read.questions, 'question')} ({gold}) and {count(read.traces, 'trace')}")
    for model, traces in read.models.items():
        missing = read.verdicts_not_found[model]
        lack = f", {count(missing, 'verdict')} not found" if missing else ""
        say(f"{model}: {count(traces, 'trace')}{lack}", indent=2)
    for template, questions in read.templates.items():
        say(f"{count(questions, 'question')} to sample with the template {template}", indent=2)
    if read.metadata:
        say(f"Kept as metadata: {', '.join(first(read.metadata))}")
    if bad_lines:
        say(f"{count(bad_lines, 'bad line')} would be left out")


def print_estimate(estimate: Estimate) -> None:
    work = f"Dry run: {count(estimate.questions, 'question')} to work on"
    if not estimate.costs:
        say(f"{work}, with no request to a language model.")
        return
    say(f"{work}. Nothing was stored, and these are estimates.")
    print_costs(estimate.costs)
    wait = timedelta(seconds=round(estimate.seconds))
    basis = "as in earlier runs" if estimate.measured else "in part assumed; run a few to measure"
    say(f"About {wait} of waiting for replies. Their length and pace are {basis}.")
    if estimate.may_stop_early:
        say("These figures are for all the samples. Stopping once settled will save some.")


def _print_spending(report: IngestReport) -> None:
    print_costs(report.costs)
    for line in _advice(report):
        say(line)


def _advice(report: IngestReport) -> Iterator[str]:
    if report.queued:
        yield "`consensus worker` finishes what is queued. `consensus status` shows how it goes."
    if report.pending:
        yield "The budget is spent. Run the same command again to resume."
    if report.unreadable_verdicts:
        judgements = count(report.unreadable_verdicts, "unreadable judgement")
        yield f"The judge gave {judgements}, which merged nothing. {_REDO}"
    if report.outdated:
        questions = count(report.outdated, "question")
        yield (
            f"Another extractor or judge did {questions}. `consensus redo` uses the present ones; "
            "add --given if the input brought the DAGs or clusters."
        )
    extracted = any(cost.stage == "extract" for cost in report.costs)
    if extracted and any(reason.startswith(NOT_EXTRACTED) for reason in report.discarded):
        yield f"The extractor had to discard some traces. {_REDO}"
    sampled = sum(cost.requests for cost in report.costs if cost.stage == "sample")
    if sampled and report.discarded[CutOff.LIMIT]:
        yield "Raise a generator's `max_tokens` so that fewer replies are cut off."
    if sampled and 4 * report.discarded[NO_VERDICT] >= sampled:
        yield "Many replies gave no verdict. `constrain = true` makes a generator give one."


def finish(report: IngestReport, as_json: bool) -> None:
    print_bad_lines(report.bad_lines)
    (print_json if as_json else print_report)(report)
    exit_if_unfinished(report)


def exit_if_unfinished(report: IngestReport) -> None:
    if report.bad_lines or report.failed or report.partial or report.pending:
        raise typer.Exit(2 if report.bad_lines else 1)


def finish_dry_run(estimate: Estimate, as_json: bool) -> None:
    print_bad_lines(estimate.bad_lines)
    (print_json if as_json else print_estimate)(estimate)
    if estimate.bad_lines:
        raise typer.Exit(2)
