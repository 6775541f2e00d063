"""How alike two statements are, once no conflict forbids their merge."""

import math

from reasoning_consensus.merging.rule_judge.statement import Statement

# A logistic regression on model-labelled pairs, rounded, with the intercept moved to where F1 is
# flat. Further features, the rarity of words among them, did no better on held-out questions.
COSINE_WEIGHT = 5.0
OVERLAP_WEIGHT = 7.0
MARK_WEIGHT = -0.6  # for each quantifier, modal or connective that only one of them has
INTERCEPT = -8.1

TOPIC_SHARE = 0.5  # most steps repeat the question's words, so those count for less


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
