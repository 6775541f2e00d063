"""Ask an entailment model about the facts that the rules could not tie to their question."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reasoning_consensus.llm.in_process.entailment import Infer
from reasoning_consensus.records.findings import FactSource, wording_key
from reasoning_consensus.records.questions import Question
from reasoning_consensus.scoring.grounding.passages import Passages, Sentence
from reasoning_consensus.scoring.grounding.restating import ReadText
from reasoning_consensus.text.meaning import conflicts, lexicon
from reasoning_consensus.text.meaning.framing import unframed
from reasoning_consensus.text.meaning.notation import plain
from reasoning_consensus.text.meaning.statement import read_statement

MOST_FACTS = 16  # of one question, those that the question covers best
COVERED = 0.66  # of a fact's words; with fewer in the question, it is seldom given there
COVERED_WELL = 0.8  # by a rule or by two sentences, from which more can be inferred
ENTAILED, CONTRADICTED = 0.6, 0.95

# The model takes what somebody only said or planned for what happened.
_UNVOUCHED = re.compile(
    rf"\b(?:{'|'.join(sorted(lexicon.REPORTING))}|(?:testif|claim|argu|contend|assert|promis)\w+"
    r"|agreed to|waive[sd])\b"
)
_ON_THE_QUESTION = re.compile(r"\b(?:information|know|determin\w+|conclude|whether|mention\w*)\b")


class _Trial(NamedTuple):
    wording: str
    fact: str
    sentences: list[Sentence]
    share: float
    may_follow: bool
    may_conflict: bool


async def find_sources(
    question: Question, facts: Sequence[str], infer: Infer, by: str
) -> list[FactSource]:
    trials = sorted(_trials(Passages(question), facts), key=lambda t: -t.share)[:MOST_FACTS]
    pairs = [(" ".join(plain(s.text) for s in trial.sentences), trial.fact) for trial in trials]
    return [
        FactSource.model_validate(
            {"wording": wording_key(trial.wording), "part": sentence.part, "span": sentence.span}
            | {"contradicts": contradicts, "by": by}
        )
        for trial, inferred in zip(trials, await infer(pairs) if pairs else (), strict=True)
        for contradicts in [trial.may_conflict and inferred.contradiction > CONTRADICTED]
        if contradicts or (trial.may_follow and inferred.entailment > ENTAILED)
        for sentence in trial.sentences
    ]


def _trials(passages: Passages, facts: Sequence[str]) -> Iterator[_Trial]:
    for wording in facts:
        fact = plain(unframed(wording))
        sentences, lacking, share = passages.covering(fact)
        if share < COVERED or _ON_THE_QUESTION.search(fact):
            continue
        said = " ".join(sentence.text for sentence in sentences)
        is_rule = any(ReadText(sentence.text).is_rule for sentence in sentences)
        if (is_rule or sentences[1:]) and share < COVERED_WELL:
            continue
        # What a rule gives for this case is inferred, and no given fact.
        if is_rule and (sentences[1:] or _is_another_rule(fact, said)):
            continue
        if _UNVOUCHED.search(said) and not _UNVOUCHED.search(fact):
            continue
        if (tied := passages.find(wording)) and not tied[0].choice:
            continue
        new_figures = {word for word in lacking if word[0].isdigit()}
        may_conflict = len(sentences) == 1 and lacking == new_figures and _differ(fact, said)
        if may_conflict or not new_figures:
            yield _Trial(wording, fact, sentences, share, not new_figures, may_conflict)


def _is_another_rule(fact: str, rule: str) -> bool:
    a, b = read_statement(fact), read_statement(rule)
    return not ReadText(fact).is_rule or conflicts.implication(a, b) or conflicts.disjunction(a, b)


def _differ(fact: str, sentence: str) -> bool:
    """In a figure or a denial. Alone, the model finds conflicts between unrelated statements."""
    a, b = read_statement(fact), read_statement(sentence)
    is_much_of_it = 2 * len(a.terms & b.terms) >= len(b.terms)
    other_figure = bool(a.numbers and b.numbers) and conflicts.numbers(a, b)
    return is_much_of_it and (other_figure or conflicts.negation(a, b))
