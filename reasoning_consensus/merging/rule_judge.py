"""The built-in judge: a few vetoes forbid a pair, and a fitted model scores the rest.

It needs no language model. Its rules of English are in `text/meaning`.
"""

import math
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from reasoning_consensus.fitted import Network, probability
from reasoning_consensus.merging.positions import read_stance, sameness
from reasoning_consensus.merging.wordings import Pair
from reasoning_consensus.records.questions import Question
from reasoning_consensus.text.meaning.additions import Topic, differences
from reasoning_consensus.text.meaning.conflicts import conflicting
from reasoning_consensus.text.meaning.framing import assertion
from reasoning_consensus.text.meaning.statement import Statement, read_statement, read_terms
from reasoning_consensus.text.sentences import sentences_of

NUMBERS = Path(__file__).with_suffix(".json")  # written by `python -m tools.fit.judge`
UNKNOWN_COSINE = 0.5  # for a pair that was not a candidate: just under what makes one
TOPIC_SHARE = 0.5  # most steps repeat the question's words, so those count for less


class Likeness(NamedTuple):
    """Of two statements that no veto keeps apart. Counts are logarithms."""

    cosine: float
    overlap: float  # Dice's coefficient of their terms
    contained: float  # the share of the shorter one's terms that the other has
    same_order: float  # the overlap of neighbouring terms
    shared: float  # terms
    shared_news: float  # terms that are not the question's
    fewer_own: float  # words that only one has
    more_own: float
    own_topic: float  # the question's terms that only one has
    shared_numbers: float
    own_numbers: float
    own_marks: float  # quantifiers, modals and connectives
    openings: float  # how many of the two open on a term that the other has
    endings: float


@cache
def network() -> Network:
    return Network.read(NUMBERS, Likeness._fields)


class RuleJudge:
    name = "rules-3"

    async def compare(self, question: Question, pairs: Sequence[Pair]) -> Sequence[float]:
        found = examine(question, pairs)
        odds = iter(network().odds([each for each in found if isinstance(each, Likeness)]))
        return [probability(next(odds)) if isinstance(each, Likeness) else each for each in found]


def examine(question: Question, pairs: Sequence[Pair]) -> list[float | Likeness]:
    """For each pair, the score that the rules give it, or else what the model is to go by."""
    read = cache(lambda text: read_statement(assertion(text)))
    asked = read_terms(question.text).union(*map(read_terms, question.choices))
    topic = _topic(question.context or "", question.text)
    stance = cache(partial(read_stance, question=question.text))

    def examined(pair: Pair) -> float | Likeness:
        cosine = UNKNOWN_COSINE if pair.similarity is None else pair.similarity
        a, b = read(pair.left), read(pair.right)
        if "other" in (a.language, b.language):
            return float(_bare(pair.left) == _bare(pair.right))
        if pair.type == "Conclusion":  # of an open-ended question, since others go by their keys
            return sameness(stance(pair.left), stance(pair.right), cosine, asked)
        return 0.0 if conflicting(a, b) else _likeness(a, b, cosine, topic)

    return [examined(pair) for pair in pairs]


@lru_cache(maxsize=64)
def _topic(context: str, question: str) -> Topic:
    terms = read_terms(context) | read_terms(question)
    return Topic(terms, given=terms - read_terms(sentences_of(question.strip())[-1]))


def _bare(wording: str) -> str:
    """Without the capital and the full stop, which a clause cut from a sentence lacks."""
    return wording[:1].lower() + wording[1:].rstrip(".。")


def _likeness(a: Statement, b: Statement, cosine: float, topic: Topic) -> float | Likeness:
    fewer, more, is_pointed = differences(a, b, topic)
    if is_pointed:
        return 0.0
    shared = a.terms & b.terms
    in_both, size_a, size_b = (
        len(terms) - (1 - TOPIC_SHARE) * len(terms & topic.terms)
        for terms in (shared, a.terms, b.terms)
    )
    order_a, order_b = set(pairwise(a.sequence)), set(pairwise(b.sequence))
    return Likeness(
        cosine=cosine,
        overlap=2 * in_both / (size_a + size_b or 1),
        contained=len(shared) / (min(len(a.terms), len(b.terms)) or 1),
        same_order=2 * len(order_a & order_b) / (len(order_a) + len(order_b) or 1),
        shared=math.log1p(len(shared)),
        shared_news=math.log1p(len(shared - topic.terms)),
        fewer_own=math.log1p(fewer),
        more_own=math.log1p(more),
        own_topic=math.log1p(len((a.terms ^ b.terms) & topic.terms)),
        shared_numbers=math.log1p(len({*a.numbers} & {*b.numbers})),
        own_numbers=math.log1p(len({*a.numbers} ^ {*b.numbers})),
        own_marks=math.log1p(len(a.marks ^ b.marks)),
        openings=sum(shared.issuperset(s.sequence[:1]) for s in (a, b)),
        endings=sum(shared.issuperset(s.sequence[-1:]) for s in (a, b)),
    )
