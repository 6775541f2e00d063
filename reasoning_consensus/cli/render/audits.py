"""What `consensus audit` prints: a claim's arithmetic, the log, and what one entry changed."""

from collections.abc import Iterator, Mapping, Sequence

from rich.padding import Padding
from rich.text import Text

from reasoning_consensus.audit.wording import DEEDS, count, percent, sentence_case
from reasoning_consensus.cli.render.proof_trees import origin_of
from reasoning_consensus.cli.render.terminal import out, plain, table_of
from reasoning_consensus.records.audit_log import Anchor, Entry
from reasoning_consensus.records.audit_requests import Explanation, Log, Outcome, Term
from reasoning_consensus.records.results import Claim, QuestionResult, StoredTrace

_CHARACTERS = 160
_QUOTED = 3  # wordings of one group of steps; --json has them all
_QUOTE_CHARACTERS = 200


def print_index(result: QuestionResult, traces: Sequence[StoredTrace]) -> None:
    out.print(plain(f"{result.id} in {result.collection}, revision {result.revision}", "bold"))
    claims = table_of("claim", "type", "weight", "traces", "text")
    for claim in result.claims:
        weight = "rejected" if claim.rejected else f"{claim.weight:.3g}"
        text = plain(claim.text, limit=_CHARACTERS)
        claims.add_row(plain(claim.id), claim.type, weight, str(claim.traces), text)
    table = table_of("trace", "model", "verdict", "not scored")
    for trace in traces:
        cells = (trace.model, trace.verdict or "", trace.discard_reason or "")
        table.add_row(trace.id, *(plain(cell, limit=_CHARACTERS) for cell in cells))
    out.print(claims, "", table)


def print_explanation(explanation: Explanation) -> None:
    claim, support, defeat = explanation.claim, explanation.support, explanation.defeat
    out.print(plain(claim.text, "bold", newline="\n"))
    out.print(plain(f"{claim.type} {claim.id}, in revision {explanation.revision}", "dim"))
    if claim.passages is not None:
        out.print(plain(sentence_case(origin_of(claim, limit=None))))

    formula = " − ".join(f"{t.mass:.3g} × {t.strength:.3g}" for t in (support, defeat) if t.bundles)
    if claim.rejected:
        entries = ", ".join(map(str, explanation.rejected_by))
        formula = f"0, since an auditor rejected it (entry {entries})"
    elif support.value < defeat.value:
        formula = f"max(0, {formula}) = 0"
    else:
        formula += f" = {claim.weight:.3g}"
    out.print(Text.assemble(("\nWeight", "bold"), f" = {formula}"))
    premises = {premise.id: premise for premise in explanation.premises}
    for title, term in (("Held by", support), ("Defeated in", defeat)):
        if term.bundles:
            votes = f"{term.votes:g} of {explanation.votes:g} votes"
            out.print(f"{title} {count(len(term.trace_ids), 'trace')}: {votes} = {term.mass:.3g}")
            for line, indent in _bundles(term, premises):
                out.print(Padding.indent(line, indent))

    out.print(Text("\nSteps", "bold"))
    for source in explanation.sources:
        span = f", characters {source.span[0]} to {source.span[1]}" if source.span else ""
        out.print(plain(f"{source.trace}:{source.step} by {source.model}{span}"))
        out.print(Padding.indent(plain(source.text), 2))
        out.print(Padding.indent(plain(source.why, "dim"), 2))


def _bundles(term: Term, premises: Mapping[str, Claim]) -> Iterator[tuple[Text, int]]:
    for bundle in term.bundles:
        kind = f"from {count(len(bundle.premises), 'claim')}" if bundle.premises else "outright"
        note = " (the strongest)" if bundle.strongest and term.bundles[1:] else ""
        strength = "dropped from a cycle" if bundle.dropped else f"strength {bundle.strength:.3g}"
        yield plain(f"{kind}, in {count(bundle.traces, 'trace')}: {strength}{note}"), 2
        for id in bundle.premises:
            claim = premises[id]
            weight = "rejected" if claim.rejected else f"weight {claim.weight:.3g}"
            weakest = ", the weakest" if id == bundle.weakest and bundle.premises[1:] else ""
            yield plain(f"{id} ({weight}{weakest}): {claim.text}", limit=2 * _CHARACTERS), 4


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
    for side_effect in outcome.side_effects:
        out.print(plain(side_effect, "yellow"))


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
    deed = DEEDS[entry.action] + (f" {entry.undoes}" if entry.undoes else "")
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
    shown = " / ".join(f'"{plain(text, limit=_QUOTE_CHARACTERS)}"' for text in texts[:_QUOTED])
    return f"{shown}{' / …' * (len(texts) > _QUOTED)} ({count(len(steps), 'step')})"
