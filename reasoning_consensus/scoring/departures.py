"""Where a trace that lost goes wrong, and what the winning side says in its place."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from reasoning_consensus.records.dags import Step
from reasoning_consensus.records.evidence import Trace
from reasoning_consensus.records.questions import Question
from reasoning_consensus.records.results import Answer, Claim, Departure, DepartureSign, Dispute
from reasoning_consensus.scoring.rulings import Choices
from reasoning_consensus.scoring.typical import StepsOf
from reasoning_consensus.text.meaning.workings import Figures, figures, has_slip, valuation
from reasoning_consensus.text.words import is_denial, is_whole, overlap, terms

_ALIKE = 0.4  # the least overlap of terms at which a winner's step speaks of the same thing
_SAYERS, _NEAREST = 50, 8  # of a term's claims, and of those; they bound the work for one step
_SMALL = 10  # a whole number up to this counts or lists, more often than it is a result


class Departures:
    """`steps` are those of all scored traces, and `winners` the traces of the consensus."""

    def __init__(
        self,
        question: Question,
        consensus: Answer,
        steps: StepsOf,
        winners: Sequence[str],
        claims: Mapping[str, Claim],
        disputes: Sequence[Dispute],
    ) -> None:
        self._consensus, self._steps, self._claims = consensus, steps, claims
        self._is_open = question.open_ended  # an essay's figures are no results
        self._choices = Choices(question)
        self._theirs = {
            claim: step
            for trace in reversed(winners)
            for claim, step in _assertions(steps[trace])
            if not claims[claim].rejected
        }
        said = [step.text for trace in winners for step in steps[trace].values()]
        given = f"{question.context or ''}\n{question.text}".splitlines()
        self._known = Figures(figure for text in (*said, *given) for figure in figures(text))
        self._terms = {claim: terms(step.text) for claim, step in self._theirs.items()}
        self._holders = defaultdict(list)
        for claim, own in self._terms.items():
            for term in own:
                self._holders[term].append(claim)
        self._opposed = defaultdict(list)
        for dispute in disputes:
            for claim, other in (dispute.claims, reversed(dispute.claims)):
                if other in self._theirs:
                    self._opposed[claim].append(other)

    def of(self, trace: Trace, answer: Answer) -> Departure:
        """Its first step that shows a sign of going wrong, and that no winning trace takes."""
        departure = Departure(trace_id=trace.id, model=trace.model, answer=answer.label)
        if found := next(self._suspects(trace, answer), None):
            claim, step, departure.sign = found
            departure.claim, departure.text, departure.span = claim, step.text, step.span
            if instead := self._instead(claim, step, trace):
                departure.instead, departure.instead_text = instead, self._theirs[instead].text
        return departure

    def _suspects(self, trace: Trace, answer: Answer) -> Iterator[tuple[str, Step, DepartureSign]]:
        own = [(c, step) for c, step in _assertions(self._steps[trace.id]) if c not in self._theirs]
        for claim, step in own:
            sign = self._sign(claim, step, answer)
            if sign and not (sign == "ruling" and self._is_common(step)):
                yield claim, step, sign
        for claim, step in own:
            if step.type == "Reasoning" and is_whole(step.text) and not self._is_common(step):
                yield claim, step, "inference"

    def _is_common(self, step: Step) -> bool:
        """Whether a winning trace says all that it does, in words that the judge did not merge."""
        said, denies = terms(step.text), is_denial(step.text)
        holders = min((self._holders[term] for term in sorted(said)), key=len, default=[])
        return any(
            said <= self._terms[claim] and denies == is_denial(self._theirs[claim].text)
            for claim in holders[:_SAYERS]
        )

    def _sign(self, claim: str, step: Step, answer: Answer) -> DepartureSign | None:
        text = step.text
        if has_slip(text):
            return "arithmetic"
        if self._claims[claim].contradicts:
            return "source"
        if self._opposed[claim]:
            return "dispute"
        if self._claims[claim].source in ("context", "question"):
            return None
        if self._is_open:
            return None
        if (value := valuation(text)) and any(map(self._is_new, figures(value[1])[:1])):
            return "figure"
        if any(self._choices.rules_on(text, key) for key in (answer.key, self._consensus.key)):
            return "ruling"
        return None

    def _is_new(self, figure: float) -> bool:
        return figure not in self._known and (figure > _SMALL or bool(figure % 1))

    def _instead(self, claim: str, step: Step, trace: Trace) -> str | None:
        if opposed := self._opposed[claim]:
            return opposed[0]
        said = terms(step.text)
        rarest = sorted(said, key=lambda term: (len(self._holders[term]) or math.inf, term))[:3]
        near = {other for term in rarest for other in self._holders[term][:_SAYERS]}
        likeness = [
            (overlap(said, self._terms[other]), other)
            for other in near - self._steps[trace.id].keys()
        ]
        for alike, other in heapq.nlargest(_NEAREST, likeness):
            text = self._theirs[other].text
            if alike >= _ALIKE and is_whole(text) and _differ(step.text, text):
                return other
        return None


def _differ(one: str, other: str) -> bool:
    """In a denial or a value. Any other likeness is more often agreement."""
    if (a := valuation(one)) and (b := valuation(other)):
        return a[1] != b[1]
    return is_denial(one) != is_denial(other)


def _assertions(steps: Mapping[str, Step]) -> Iterator[tuple[str, Step]]:
    return ((claim, step) for claim, step in steps.items() if step.type in ("Fact", "Reasoning"))
