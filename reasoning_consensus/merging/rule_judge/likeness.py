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

# The lexicon cannot list every synonym. A word put in another's place counts as one only if the
# embedding barely moves: by this much cosine for each term that either lacks.
SYNONYM_DRIFT = 0.05
VERB_DRIFT = 0.08  # writers vary their verbs freely, and keep to one noun for one thing


def likeness(a: Statement, b: Statement, cosine: float, topic: frozenset[str]) -> float:
    if _replaces_a_term(a, b, cosine):
        return 0.0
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


def _replaces_a_term(a: Statement, b: Statement, cosine: float) -> bool:
    """All else being equal, one has a word or two where the other has something different."""
    only_a, only_b = a.terms - b.terms, b.terms - a.terms
    if not (0 < len(only_a) <= 2 and 0 < len(only_b) <= 2):
        return False
    gaps = a.gaps(b)
    if len(gaps) > 1 or gaps.keys() != b.gaps(a).keys():
        return False
    drift = VERB_DRIFT if only_a & a.verbs and only_b & b.verbs else SYNONYM_DRIFT
    is_subject = a.sequence[0] in only_a
    return is_subject or 1 - cosine > drift * (len(only_a) + len(only_b))
