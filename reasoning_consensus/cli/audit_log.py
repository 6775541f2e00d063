"""The audit log, and what one entry changed, for a person."""

from collections.abc import Iterator

from rich.padding import Padding

from reasoning_consensus.cli.summaries import table_of
from reasoning_consensus.cli.terminal import count, out, percent, plain
from reasoning_consensus.records.audit import Log, Outcome
from reasoning_consensus.records.log import Action, Anchor, Entry
from reasoning_consensus.records.results import QuestionResult

DEEDS: dict[Action, str] = {
    "reject_claim": "rejected a claim",
    "reject_trace": "rejected a trace",
    "split": "split a claim",
    "join": "joined claims",
    "review": "reviewed it",
    "undo": "undid",
    "delete_trace": "deleted a trace",
    "delete": "deleted the question",
}
_QUOTED = 3  # wordings of one group of steps; --json has them all
_CHARACTERS = 200


def print_log(log: Log) -> None:
    out.print(plain(f"{log.id} in {log.collection}" + " (deleted)" * log.deleted, "bold"))
    for entry in log.entries:
        _print_entry(entry)
    if log.fault:
        out.print(plain(f"The hash chain is broken: {log.fault}.", "bold red"))
    elif log.entries:
        out.print(f"The hash chain verifies, and ends in\n{log.entries[-1].hash}")
    else:
        out.print("No auditor has acted on it.")


def print_outcome(outcome: Outcome) -> None:
    before, after = outcome.before, outcome.after
    if outcome.preview:
        out.print(plain("A preview: nothing was stored.", "yellow"))
    _print_entry(outcome.entry)
    if before.revision == after.revision:
        out.print(plain(f"Revision {after.revision} stays, with the answer {_answer(after)}."))
    else:
        _print_changes(outcome)
    if outcome.preview:
        out.print(f"To record exactly this, give --expect {outcome.outcome_hash}")


def _print_changes(outcome: Outcome) -> None:
    before, after = outcome.before, outcome.after
    table = table_of("", f"before (revision {before.revision})", f"after ({after.revision})")
    table.add_row("Answer", plain(_answer(before)), plain(_answer(after), "bold"))
    if before.confidence is not None or after.confidence is not None:
        sureness = (r.confidence for r in (before, after))
        table.add_row("Confidence", *("none" if p is None else percent(p) for p in sureness))
    for label in dict.fromkeys(answer.label for answer in [*before.answers, *after.answers]):
        table.add_row(plain(label, limit=30), _standing(before, label), _standing(after, label))
    out.print()
    out.print(table)
    was = {claim.id for claim in before.claims}
    for claim in after.claims:
        if claim.id not in was and claim.type != "Answer" and outcome.entry.action == "split":
            out.print(plain(f"The new claim is {claim.id}."))
    named = {id for o in after.overrides if o.entry == outcome.entry.number for id in o.claims}
    if outcome.entry.action in ("split", "join") and any(
        c.rejected for c in after.claims if c.id in named
    ):
        out.print(
            plain(f"An earlier rejection carries over to this {outcome.entry.action}.", "yellow")
        )
    if before.review != after.review and after.review:
        out.print(plain(f"The review by {after.review.by} is out of date.", "yellow"))


def _answer(result: QuestionResult) -> str:
    return (result.answer or "none") + " (tied)" * result.tied


def _standing(result: QuestionResult, label: str) -> str:
    for answer in result.answers:
        if answer.label == label and answer.barred:
            return "cannot win"
        if answer.label == label:
            weight = f"weight {answer.weight:.3g}"
            traces = count(answer.traces, "trace")
            if answer.fallen:
                traces = f"{answer.traces - len(answer.fallen)}/{traces}"
            return f"{percent(answer.share)}, {weight}, {traces}"
    return "no trace"


def _print_entry(entry: Entry) -> None:
    deed = DEEDS[entry.action] + (f" entry {entry.undoes}" if entry.undoes else "")
    state = "" if entry.state == "recorded" else f" ({entry.state})"
    out.print(plain(f"{entry.number}. {entry.by} {deed}{state}"))
    for detail in _details(entry):
        out.print(Padding.indent(plain(detail), 3))


def _details(entry: Entry) -> Iterator[str]:
    origin = " of another store; imported from a file" * entry.imported
    yield f"{entry.at:%Y-%m-%d %H:%M %Z}, at revision {entry.revision}{origin}"
    if entry.trace:
        yield f"Trace: {entry.trace}"
    for number, group in enumerate(entry.steps):
        role = ("Stays" if number else "Leaves") if entry.action == "split" else "Claim"
        yield f"{role}: {_quoted(group)}"
    if entry.reason:
        yield f"Reason: {entry.reason}"


def _quoted(steps: tuple[Anchor, ...]) -> str:
    if not steps:
        return "erased with a trace"
    texts = list(dict.fromkeys(step.text for step in steps))
    shown = " / ".join(f'"{plain(text, limit=_CHARACTERS)}"' for text in texts[:_QUOTED])
    return f"{shown}{' / …' * (len(texts) > _QUOTED)} ({count(len(steps), 'step')})"
