"""The one Conclusion of a trace: its wording and its place."""

import re
from collections.abc import Sequence

from reasoning_consensus.ingest.rules.clauses import Clause
from reasoning_consensus.ingest.rules.roles import NO_STEP, Role
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.text.latex import restore_commands
from reasoning_consensus.verdicts.keys import answer_key
from reasoning_consensus.verdicts.reading import read_verdict

_SHORT_CHOICE = 24  # characters; up to here a choice reads as a label, such as "Not guilty"
_FORM_LINE = re.compile(r"(?:(?:final )?answer: ?)?[a-z]{2,}\.", re.IGNORECASE)


def conclusion_text(verdict: str, key: str, choices: Sequence[str]) -> str:
    """A value as the trace wrote it. One choice always gets the same words."""
    if not choices:
        return f"The answer is {restore_commands(verdict).strip().rstrip('.。')}."
    if all(0 < len(choice.strip()) <= _SHORT_CHOICE for choice in choices):
        choice = lettered(choices)[key].strip().removesuffix(".")
        return f'The answer is "{choice}".' if " " in choice else f"The answer is {choice}."
    return f"The answer is ({key})."


def concluding_clause(clauses: Sequence[Clause], key: str, choices: Sequence[str]) -> Clause | None:
    """Where the trace arrives at its verdict: the first of its last run of restatements."""
    arrival = None
    for clause in reversed(clauses):
        if clause.role is Role.VERDICT:
            if answer_key(read_verdict(clause.text, choices), choices) in (key, None):
                arrival = clause
        elif arrival and clause.role not in NO_STEP:
            # "It is uncertain whether she won. Answer: Uncertain" arrives before the form line.
            is_form = choices and _FORM_LINE.fullmatch(arrival.text)
            return clause if is_form and _predicates(clause, lettered(choices)[key]) else arrival
    return arrival


def _predicates(clause: Clause, choice: str) -> bool:
    return bool(re.search(rf"\bis {re.escape(choice)}\b", clause.text, re.IGNORECASE))
