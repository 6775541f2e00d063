"""The one Conclusion of a trace: its wording and its place."""

from collections.abc import Sequence

from reasoning_consensus.formats.answers import answer_key, lettered
from reasoning_consensus.formats.verdicts import Verdicts, read_verdict
from reasoning_consensus.ingest.rules.clauses import Clause
from reasoning_consensus.ingest.rules.passages import Passage, Span
from reasoning_consensus.ingest.rules.roles import Role

SHORT_CHOICE = 24  # characters; up to here a choice reads as a label, such as "Not guilty"


def conclusion_text(key: str, choices: Sequence[str]) -> str:
    """The same words for the same key, so that equal verdicts merge without a judge."""
    if not choices:
        return f"The answer is {key}."
    if all(0 < len(choice.strip()) <= SHORT_CHOICE for choice in choices):
        return f"The answer is {lettered(choices)[key].strip().removesuffix('.')}."
    return f"The answer is ({key})."


def conclusion_span(
    key: str, choices: Sequence[str], passage: Passage, clauses: list[Clause], verdicts: Verdicts
) -> Span | None:
    """Where the trace arrives at its verdict: the first of its closing run of restatements."""
    arrival = None
    for clause in reversed(clauses):
        if (
            clause.role is Role.VERDICT
            and answer_key(read_verdict(clause.text, choices), choices) == key
        ):
            arrival = clause
        elif arrival and clause.role is not Role.FILLER:
            break
    if arrival:
        return passage.in_trace(arrival.span)
    spans = [s.span for s in verdicts.statements if answer_key(s.verdict, choices) == key]
    return spans[-1] if spans else None
