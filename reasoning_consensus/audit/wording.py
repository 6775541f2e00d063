"""How figures, counts and names are written. The page writes numbers alike, in `words.js`."""

import re
from decimal import ROUND_HALF_UP, Context, Decimal

from reasoning_consensus.records.audit_log import Action
from reasoning_consensus.records.results import Answer, Claim, Proof

# What XML cannot hold, other control codes, and the marks that reorder the text after them.
_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_AS_JAVASCRIPT_ROUNDS = Context(prec=3, rounding=ROUND_HALF_UP)
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

DEEDS: dict[Action, str] = {
    "reject_claim": "rejected a claim",
    "reject_trace": "rejected a trace",
    "split": "split a claim",
    "join": "joined claims",
    "dispute": "added a dispute",
    "dismiss": "dismissed a dispute",
    "review": "reviewed the result",
    "undo": "undid entry",
    "delete_trace": "deleted a trace",
    "delete": "deleted the question",
}


def visible(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def percent(share: float) -> str:
    """Only all and none are 100% and 0%."""
    if 0 < share < 0.01 or 0.99 < share < 1:
        return "<1%" if share < 0.01 else ">99%"
    return f"{int(share * 100 + 0.5)}%"


def figure(weight: float) -> str:
    """Three significant digits, and a power of ten only below a millionth."""
    rounded = _AS_JAVASCRIPT_ROUNDS.normalize(Decimal(weight))
    if not 0 < rounded < Decimal("1e-6"):
        return f"{rounded:f}"
    digits, power = f"{rounded:e}".split("e")
    return f"{digits}×10{power.translate(_RAISED)}"


def models(traces: dict[str, int]) -> str:
    return ", ".join(f"{model} ×{n}" if n > 1 else model for model, n in traces.items())


def sentence_case(phrase: str) -> str:
    return phrase[:1].upper() + phrase[1:]


def answer_name(answer: Answer) -> str:
    return answer.label if answer.text == answer.label else f"{answer.label}: {answer.text}"


def makers(proof: Proof) -> str:
    if proof.stitched:
        return "stitched from several traces; none makes all of it"
    voice = f", in the words of {proof.model}" if proof.model else ""
    return f"made in full by {count(proof.traces, 'trace')}{voice}"


def if_rejected(answer: str | None) -> str:
    return "leaves no answer" if answer is None else f"changes the answer to {answer}"


def origin(claim: Claim) -> str | None:
    """Where a Fact comes from, in a few words. None for other types."""
    if claim.passages is None:
        return None
    if claim.contradicts:
        return f"against the {claim.contradicts[0].part}"
    if given := next((p for p in claim.passages if p.part != "choice"), None):
        return f"from the {given.part}"
    return "found only in a choice" if claim.passages else "not found in the question"


def is_unsourced(claim: Claim) -> bool:
    return claim.passages is not None and all(p.part == "choice" for p in claim.passages)
