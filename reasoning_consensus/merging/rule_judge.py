"""The built-in judge: forbid a pair on any conflict, and otherwise score how alike it is.

It needs no language model. Its rules of English are in `text/meaning`.
"""

import math
from collections.abc import Sequence
from functools import cache, partial

from reasoning_consensus.merging.positions import read_stance, sameness
from reasoning_consensus.merging.wordings import Pair
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.additions import says_more
from reasoning_consensus.text.meaning.conflicts import conflicting
from reasoning_consensus.text.meaning.framing import assertion
from reasoning_consensus.text.meaning.statement import Statement, read_statement, read_terms
from reasoning_consensus.text.meaning.tokens import stem

UNKNOWN_COSINE = 0.5  # for a pair that was not a candidate: just under what makes one

_VERDICT_TERMS = frozenset(map(stem, lexicon.VERDICT_WORDS))

# A logistic regression on model-labelled pairs, rounded, with the intercept moved to where F1 is
# flat. Further features, the rarity of words among them, did no better on held-out questions.
COSINE_WEIGHT = 5.0
OVERLAP_WEIGHT = 7.0
MARK_WEIGHT = -0.6  # for each quantifier, modal or connective that only one of them has
INTERCEPT = -8.1

TOPIC_SHARE = 0.5  # most steps repeat the question's words, so those count for less


class RuleJudge:
    name = "rules-2"

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        read = cache(lambda text: read_statement(assertion(text)))
        asked = read_terms(question.text).union(*map(read_terms, question.choices))
        topic = read_terms(question.text) | read_terms(question.context or "")
        stance = cache(partial(read_stance, question=question.text))

        def score(pair: Pair) -> float:
            cosine = UNKNOWN_COSINE if pair.similarity is None else pair.similarity
            a, b = read(pair.left), read(pair.right)
            is_position = pair.type == "Conclusion" and question.open_ended
            is_verdict = pair.type == "Conclusion" and not is_position
            if is_verdict and _is_verdict(a, asked) and _is_verdict(b, asked):
                return 1.0
            if "other" in (a.language, b.language):
                return float(_bare(pair.left) == _bare(pair.right))
            if is_position:
                return sameness(stance(pair.left), stance(pair.right), cosine, asked)
            if conflicting(a, b) or says_more(a, b, topic):
                return 0.0
            return likeness(a, b, cosine, topic)

        return [score(pair) for pair in pairs]


def _bare(wording: str) -> str:
    """Without the capital and the full stop, which a clause cut from a sentence lacks."""
    return wording[:1].lower() + wording[1:].rstrip(".。")


def _is_verdict(conclusion: Statement, asked: frozenset[str]) -> bool:
    """It speaks of an answer, and adds nothing to the question's words but an option's letter."""
    if conclusion.terms.isdisjoint(_VERDICT_TERMS) and "doubt" not in conclusion.marks:
        return False
    return all(
        len(term) == 1 and term.isalpha() for term in conclusion.terms - _VERDICT_TERMS - asked
    )


def likeness(a: Statement, b: Statement, cosine: float, topic: frozenset[str]) -> float:
    shared, size_a, size_b = (
        len(terms) - (1 - TOPIC_SHARE) * len(terms & topic)
        for terms in (a.terms & b.terms, a.terms, b.terms)
    )
    overlap = 2 * shared / (size_a + size_b or 1)  # Dice's coefficient
    logit = (
        INTERCEPT
        + COSINE_WEIGHT * cosine
        + OVERLAP_WEIGHT * overlap
        + MARK_WEIGHT * len(a.marks ^ b.marks)
    )
    return 1 / (1 + math.exp(-logit))
