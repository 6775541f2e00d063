"""Forbid a pair on any conflict; otherwise score how alike it is."""

from collections.abc import Sequence
from functools import cache, partial

from reasoning_consensus.merging.judge import Pair
from reasoning_consensus.merging.rule_judge import lexicon
from reasoning_consensus.merging.rule_judge.additions import says_more
from reasoning_consensus.merging.rule_judge.conflicts import conflicting
from reasoning_consensus.merging.rule_judge.framing import assertion
from reasoning_consensus.merging.rule_judge.likeness import likeness
from reasoning_consensus.merging.rule_judge.stances import read_stance, sameness
from reasoning_consensus.merging.rule_judge.statement import Statement, read_statement, read_terms
from reasoning_consensus.merging.rule_judge.tokens import stem
from reasoning_consensus.records.questions import Question

UNKNOWN_COSINE = 0.5  # for a pair that was not a candidate: just under what makes one

_VERDICT_TERMS = frozenset(map(stem, lexicon.VERDICT_WORDS))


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
