"""Lists and counts of what is stored, and what a check or a calibration found."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from itertools import groupby

from reasoning_consensus.audit.wording import count, percent
from reasoning_consensus.cli.render.terminal import first, out, plain, say, table_of
from reasoning_consensus.records.costs import Cost, Usage, money, total
from reasoning_consensus.records.reports import Check, Checked
from reasoning_consensus.records.status import (
    Backlog,
    DatabaseStatus,
    Failure,
    QuestionSummary,
    StoreStatus,
)
from reasoning_consensus.records.weightings import FEWEST, Calibrated, Rescored

_EMPTY = "The store is empty. Try `consensus demo`, or `consensus ingest FILE`."

_GENERATED_ID = re.compile(r"[0-9a-f]{16}")  # which says nothing of its question

_STYLES = {"ok": "green", "warning": "yellow", "failed": "red"}


def print_questions(listed: Iterable[QuestionSummary], empty: str = _EMPTY) -> None:
    questions = list(listed)
    table = table_of("id", "collection", "answer", "share", "majority", "gold", "scored")
    if is_calibrated := any(q.confidence is not None for q in questions):
        table.add_column("confidence")
    if has_unnamed := any(_GENERATED_ID.fullmatch(q.id) for q in questions):
        table.add_column("question")
    for q in questions:
        answer = f"{q.answer} (tied)" if q.tied else q.answer or "none"
        cells = [
            answer if q.status == "done" else f"({q.status})",
            "" if q.share is None else percent(q.share),
            "(tied)" if q.majority_tied else q.majority or "",
            q.gold or "",
            f"{q.traces_scored}/{q.traces_total}" + " (partial)" * q.partial,
        ]
        if is_calibrated:
            cells.append("" if q.confidence is None else percent(q.confidence))
        asked = [plain(q.question, limit=40)] * has_unnamed
        table.add_row(
            plain(q.id), plain(q.collection), *(plain(c, limit=20) for c in cells), *asked
        )
    out.print(table if table.rows else empty)


def print_status(status: StoreStatus) -> None:
    table = table_of(
        "collection", "questions", "done", "pending", "waiting", "failed", "traces scored"
    )
    for c in status.collections:
        numbers = (c.questions, c.done, c.pending, c.waiting, c.failed)
        table.add_row(plain(c.collection), *map(str, numbers), f"{c.traces_scored}/{c.traces}")
    out.print(table if table.rows else _EMPTY)
    if status.pending_by_stage:
        stages = ", ".join(f"{n} at {stage}" for stage, n in status.pending_by_stage.items())
        say(f"Pending: {stages}")
    for line in _about_work(status.backlog, sum(status.pending_by_stage.values())):
        say(line)
    print_failures(status.failures)
    print_costs(status.costs)


def _about_work(backlog: Backlog, pending: int) -> Iterator[str]:
    for r in backlog.runners:
        yield f"Running: {r.command} on {r.host}, process {r.pid}{'' if r.busy else ' (idle)'}"
    if backlog.seconds_left is not None:
        rates = ", ".join(f"{rate:,.1f} at {stage}" for stage, rate in backlog.per_minute.items())
        yield f"Questions a minute: {rates}"
        is_whole = "score" in backlog.per_minute
        left = timedelta(seconds=backlog.seconds_left)
        yield f"Time left: about {left}" + ("" if is_whole else ", and the stages with no rate yet")
    yield from first([f"Held up: {delay}" for delay in backlog.delays])
    if backlog.budgeted:
        yield f"{backlog.budgeted:,} are under a budget, so only their own command resumes them."
    if backlog.queued and not any(r.command == "worker" for r in backlog.runners):
        yield f"{backlog.queued:,} are queued, and no worker runs. Start `consensus worker`."
    elif backlog.lacking_models:
        yield f"No worker has {', '.join(backlog.lacking_models)}. Start one that does."
    elif pending > backlog.budgeted and not backlog.runners:
        yield "Nothing works on them. Run their command again, or start `consensus worker`."


def print_costs(costs: Sequence[Cost]) -> None:
    table = table_of("stage", "model", "requests", "tokens in", "out", "seconds")
    table.padding = (0, 1, 0, 0)  # models have long names
    whole = total(costs)
    if is_priced := whole.dollars is not None:
        table.add_column("cost")
    for column in table.columns[2:]:
        column.justify = "right"

    def add_row(stage: str, model: str, usage: Usage, seconds: float) -> None:
        numbers = (usage.requests, usage.prompt_tokens, usage.completion_tokens, seconds)
        price = ["no price" if usage.dollars is None else money(usage.dollars)] * is_priced
        table.add_row(stage, plain(model), *(f"{number:,.0f}" for number in numbers), *price)

    for cost in costs:
        add_row(cost.stage, cost.model, cost, cost.seconds)
    if len(costs) > 1:
        add_row("all", "", whole, sum(cost.seconds for cost in costs))
    if costs:
        out.print(table)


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


def print_failures(failures: Sequence[Failure]) -> None:
    for line in first(
        [f"{f.id} ({f.collection}) failed at {f.stage}: {f.error}" for f in failures]
    ):
        say(line)
    if failures:
        say("`consensus retry` takes up the failed questions again.")


def print_calibrated(learnt: Calibrated) -> None:
    evidence = f"the models' agreement on {count(learnt.ungraded, 'question')}"
    if learnt.questions:
        evidence = (
            f"{count(len(learnt.questions), 'gold answer')} (seed {learnt.seed}) and the verdicts "
            f"on {count(learnt.ungraded, 'other question')}"
        )
    say(f"Version {learnt.version} for {learnt.collection}, from {evidence}. Each trace's vote:")
    table = table_of("model", *(weighting.name for weighting in learnt.weightings))
    best = learnt.weightings[0]
    for model in sorted(best.priors, key=best.vote, reverse=True):
        table.add_row(plain(model), *(f"{w.vote(model):.3g}" for w in learnt.weightings))
    table.add_row("(any other)", *(f"{w.default:.3g}" for w in learnt.weightings))
    out.print(table)
    if not best.confidence:
        say(f"There is no confidence, which needs {FEWEST} gold answers.")
    say("No result has changed yet. `consensus rescore --collection NAME` applies the first.")


def print_rescored(report: Rescored) -> None:
    if weighting := report.weighting:
        version = f"@{weighting.version}" if weighting.version else ""
        say(f"Weighting {weighting.name}{version}, rule {weighting.rule}.")
    say(
        f"{count(report.revised, 'question')} revised, {report.other_answer:,} of them with "
        f"another answer; {report.unchanged:,} unchanged."
    )
    if report.unfinished:
        say(f"{count(report.unfinished, 'unfinished question')} will be scored so when done.")


def print_checked(report: Checked, rebuild: bool) -> None:
    for finding in report.findings:
        where = f"{finding.id} in {finding.collection}" if finding.id else "The store"
        line = f"{where} ({finding.part}{', rebuilt' * finding.rebuilt}): {finding.detail}."
        out.print(plain(line, "" if finding.rebuilt else "red"))
    if unlisted := report.found - len(report.findings):
        out.print(f"… and {unlisted:,} more.")
    found = count(report.found, "finding") if report.found else "nothing is wrong"
    rebuilt = f", {report.rebuilt:,} rebuilt" if rebuild and report.found else ""
    out.print(f"Checked {count(report.questions, 'question')}: {found}{rebuilt}.")
    if report.unfinished:
        out.print(f"The results of {report.unfinished:,} with unfinished work were not recomputed.")
    if not report.ok:
        fix = "" if rebuild else "--rebuild derives again what can be derived. "
        out.print(f"{fix}For what cannot be rebuilt, see 'Checking' in docs/operating.md.")


def print_checks(checks: Sequence[Check]) -> None:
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
