"""Lists, counts and the summary of a run, for a person."""

from collections.abc import Iterable, Sequence

from rich.table import Column, Table

from reasoning_consensus.cli.terminal import count, notice, out, percent, plain
from reasoning_consensus.records.reports import (
    DatabaseStatus,
    Failure,
    IngestReport,
    QuestionSummary,
    StoreStatus,
)

_LISTED = 20  # of bad lines, failures or reasons; --json has them all
_EMPTY = "The store is empty. Try `consensus demo`, or `consensus ingest FILE`."


def print_questions(questions: Iterable[QuestionSummary]) -> None:
    table = _table("id", "collection", "answer", "share", "majority", "gold", "scored")
    for q in questions:
        answer = f"{q.answer} (tied)" if q.tied else q.answer or "none"
        cells = [
            answer if q.status == "done" else f"({q.status})",
            "" if q.share is None else percent(q.share),
            "(tied)" if q.majority_tied else q.majority or "",
            q.gold or "",
            f"{q.traces_scored}/{q.traces_total}",
        ]
        table.add_row(plain(q.id), plain(q.collection), *(plain(c, limit=20) for c in cells))
    out.print(table if table.rows else _EMPTY)


def print_status(status: StoreStatus) -> None:
    table = _table(
        "collection", "questions", "done", "pending", "waiting", "failed", "traces scored"
    )
    for c in status.collections:
        numbers = (c.questions, c.done, c.pending, c.waiting, c.failed)
        table.add_row(plain(c.collection), *map(str, numbers), f"{c.traces_scored}/{c.traces}")
    out.print(table if table.rows else _EMPTY)
    if status.pending_by_stage:
        stages = ", ".join(f"{n} at {stage}" for stage, n in status.pending_by_stage.items())
        out.print(f"Pending: {stages}. If no ingest is running, run that again to finish them.")
    _print_failures(status.failures)


def print_database(status: DatabaseStatus) -> None:
    lines = {
        "Neo4j": "running" if status.running else "not running",
        "Reason": status.error,
        "Process": status.pid,
        "Bolt": status.bolt_uri,
        "Browser": status.browser_url,
        "Login": status.password_file and f"neo4j, with the password in {status.password_file}",
        "Home": status.home,
    }
    for label, value in lines.items():
        if value:
            out.print(f"{label:<8}", plain(str(value)), soft_wrap=True)


def print_bad_lines(report: IngestReport) -> None:
    for line in _first([str(bad) for bad in report.bad_lines]):
        notice(line, "red")


def print_report(report: IngestReport) -> None:
    parts = [f"{report.done:,} done", f"{report.skipped:,} skipped (already stored)"]
    if report.waiting:
        parts.append(f"{report.waiting:,} waiting (no traces: ingest them again with some)")
    if report.failed:
        parts.append(f"{report.failed:,} failed")
    _say(f"{count(report.questions, 'question')} in {report.seconds:g} s: {', '.join(parts)}")
    discards = f"; the questions done have {report.discarded.total():,} discarded"
    _say(f"{count(report.traces_added, 'trace')} added{discards if report.done else ''}")
    for line in _first([f"{n:,}: {reason}" for reason, n in report.discarded.most_common()]):
        _say(line, indent=2)
    if report.bad_lines:
        _say(f"{count(len(report.bad_lines), 'bad line')} left out; mend and ingest again")
    if report.unknown_fields:
        _say(f"Unknown fields, kept for export: {', '.join(_first(report.unknown_fields))}")
    _print_failures(report.failures)


def _print_failures(failures: Sequence[Failure]) -> None:
    for line in _first(
        [f"{f.id} ({f.collection}) failed at {f.stage}: {f.error}" for f in failures]
    ):
        _say(line)
    if failures:
        _say("Ingesting a failed question again retries it.")


def _say(line: str, indent: int = 0) -> None:
    out.print(" " * indent, plain(line), sep="", soft_wrap=True)


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _LISTED
    return [*lines[:_LISTED], f"and {more:,} more, listed by --json"] if more > 0 else lines


def _table(key: str, *headers: str) -> Table:
    """The first column is for copying, so the others give way to it."""
    columns = (Column(header, overflow="fold") for header in headers)
    return Table(Column(key, no_wrap=True, overflow="fold"), *columns, box=None, pad_edge=False)
