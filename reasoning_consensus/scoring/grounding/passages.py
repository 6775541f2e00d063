"""Find the few sentences that a fact could restate, and try them in turn."""

import re
from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cache, cached_property

from reasoning_consensus.merging.rule_judge import lexicon
from reasoning_consensus.merging.rule_judge.conflicts import letter_case
from reasoning_consensus.merging.rule_judge.framing import cited_numbers, reason, unframed
from reasoning_consensus.merging.rule_judge.statement import read_statement
from reasoning_consensus.merging.rule_judge.tokens import stem
from reasoning_consensus.records.passages import Match, Passage
from reasoning_consensus.records.questions import Question
from reasoning_consensus.scoring.grounding.restating import Reading, restates
from reasoning_consensus.scoring.grounding.sentences import (
    Sentence,
    sentence_spans,
    source_sentences,
    spelling,
)
from reasoning_consensus.text.languages import language

# These bound the work for one fact, however long the question is.
_LONGEST = 1_000  # characters of a fact or a sentence; a longer one can only be quoted whole
_SCANNED = 200  # sentences for each of a fact's rarest words
_TRIED = 4
_JOINTS = 4

_WORD = re.compile(r"\b(?<!['’])\w{1,40}+(?!['’]t)")  # but no part of "didn't"
_JOINT = re.compile(r"[,;]? (?:and|but|while|whereas)(?: that)? |; |,? (?=who |which )")
_THING = re.compile(r"(?<= )(?:an?|the|his|her|their|its) ([a-z]+)")
_OBJECT = re.compile(r"(?<=ed )it(?=[,.]| (?:on|in|at|to|by|for|and)\b)")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|did|can|[a-z]+(?:ed|[^\Wi]s))\b")


class Passages:
    """Make one for a question, and ask it about each of the question's facts."""

    def __init__(self, question: Question) -> None:
        self._sentences = list(source_sentences(question))
        self._read = cache(Reading)

    def find(self, fact: str) -> list[Passage]:
        """Empty where the model alone asserts it.

        A choice comes first, so that a fact which leans on one is not taken for given.
        """
        distinct = {(p.part, p.choice, p.span): p for p in self._each_sentence(fact)}
        return sorted(distinct.values(), key=lambda passage: not passage.choice)

    def _each_sentence(self, wording: str) -> list[Passage]:
        """Every sentence of it must come from the question."""
        cited, found = cited_numbers(wording), []
        text = wording if spelling(wording) in self._quotable else unframed(wording)
        for start, end in sentence_spans(text):
            if not (passages := self._joined(text[start:end], cited)):
                return []
            found += passages
        return found

    def _joined(self, fact: str, cited: Set[int]) -> list[Passage]:
        """One sentence, or two that the fact joins."""
        if passage := self._single(fact, cited):
            return [passage]
        if len(fact) <= _LONGEST:
            for left, rights in _halves(fact):
                if first := self._single(left, cited):
                    for right in rights:
                        if second := self._single(right, cited):
                            return [first, second]
        return []

    def _single(self, fact: str, cited: Set[int]) -> Passage | None:
        spelled = spelling(fact)
        quoted = self._quotable.get(spelled)
        if quoted and not _quotes(fact, quoted.text):
            quoted = None
        if quoted and not quoted.choice:
            return quoted.passage("quoted")
        for at in self._candidates(fact, cited) if _is_readable(fact) else ():
            sentence = self._sentences[at]
            if quoted and sentence.choice:
                break
            readings = (self._reading(sentence), *self._with_object(at))
            if any(restates(self._read(fact), r, self._antecedent(at)) for r in readings):
                match: Match = "cited" if sentence.number in cited else "paraphrased"
                return sentence.passage("quoted" if spelled in sentence.spelling else match)
        return quoted.passage("quoted") if quoted else None

    def _reading(self, sentence: Sentence) -> Reading:
        return self._read(reason(sentence.text))

    def _with_object(self, at: int) -> Iterator[Reading]:
        """In "She sent a notice. He read it.", only one thing can have been read."""
        if at and (earlier := self._sentences[at - 1]).choice == self._sentences[at].choice:
            things, text = _THING.findall(earlier.text[:_LONGEST]), reason(self._sentences[at].text)
            if len(things) == 1 and len(_OBJECT.findall(text)) == 1:
                yield self._read(_OBJECT.sub(f"the {things[0]}", text))

    def _antecedent(self, at: int) -> set[str]:
        """The nearest subject before a sentence that is no pronoun."""
        for earlier in reversed(self._sentences[max(0, at - 3) : at]):
            if earlier.choice != self._sentences[at].choice or len(earlier.text) > _LONGEST:
                break
            opening = self._reading(earlier).clauses[0]
            if opening.tokens and opening.tokens[0].key not in lexicon.PRONOUNS:
                return opening.heads
        return set()

    def _candidates(self, fact: str, cited: Set[int]) -> list[int]:
        """Sentences with most of the fact's words. What is given comes before any choice."""
        words = _words(fact)
        known = sorted(words & self._index.keys(), key=lambda w: (len(self._index[w]), w))
        shared = {
            at: len(words & self._words[at])
            for word in known[:3]
            for at in self._index[word][:_SCANNED]
        }

        def rank(at: int) -> tuple[bool, bool, int, int, int]:
            sentence = self._sentences[at]
            is_choice, is_uncited = bool(sentence.choice), sentence.number not in cited
            return is_choice, is_uncited, -shared[at], len(sentence.text), at

        return sorted((at for at in shared if 3 * shared[at] >= 2 * len(words)), key=rank)[:_TRIED]

    @cached_property
    def _quotable(self) -> dict[str, Sentence]:
        return {s.spelling: s for s in reversed(self._sentences) if s.spelling}

    @cached_property
    def _words(self) -> list[frozenset[str]]:
        """The rules would overlook a "not" in another language, so that can only be quoted."""
        return [_words(s.text) if _is_readable(s.text) else frozenset() for s in self._sentences]

    @cached_property
    def _index(self) -> dict[str, list[int]]:
        index = defaultdict(list)
        for at, words in enumerate(self._words):
            for word in words:
                index[word].append(at)
        return index


def _is_readable(text: str) -> bool:
    return len(text) <= _LONGEST and language(text) != "other"


def _quotes(fact: str, sentence: str) -> bool:
    """They have one `spelling`, which leaves out signs, brackets and the case of "mW"."""
    a, b = (read_statement(text[:_LONGEST]) for text in (fact, sentence))
    case_counts = a.language != "other" and not (fact.isupper() or sentence.isupper())
    is_recased = case_counts and letter_case(a, b)
    return a.numbers == b.numbers and not (is_recased or a.formulas.differ(b.formulas))


def _words(text: str) -> frozenset[str]:
    words = _WORD.findall(text.lower())
    return frozenset(stem(word) for word in words if word not in lexicon.FUNCTION_WORDS)


def _halves(fact: str) -> Iterator[tuple[str, list[str]]]:
    """Ways to read it as two statements. The second may borrow the subject of the first."""
    for joint in list(_JOINT.finditer(fact))[:_JOINTS]:
        left, right = fact[: joint.start()], fact[joint.end() :]
        verb = _VERB.match(right) and _VERB.search(left, 1)
        yield left, [right, *([left[: verb.start()] + right] if verb else [])]
