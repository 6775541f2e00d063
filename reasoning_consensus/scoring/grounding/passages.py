"""Find the few sentences of a question that a fact could restate, and try them in turn."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from functools import cache, cached_property

from reasoning_consensus.records.findings import FactSource, wording_key
from reasoning_consensus.records.questions import Match, Part, Passage, Question, lettered
from reasoning_consensus.scoring.grounding.restating import ReadText, restates
from reasoning_consensus.text.languages import language
from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.conflicts import letter_case
from reasoning_consensus.text.meaning.framing import cited_numbers, reason, unframed
from reasoning_consensus.text.meaning.statement import read_statement
from reasoning_consensus.text.meaning.tokens import stem
from reasoning_consensus.text.sentences import Span, spans_within

# A line that goes on in lower case was wrapped, and is no new sentence.
_LINE = re.compile(r"\S(?:[^\r\n]|(?<![.!?])\r?\n(?=[ \t]*+[a-z]+[ ,]))*+")
_MARKER = re.compile(r"(?:[-*•]|(?:(?i:premise) |\()?(?P<number>\d{1,4})[.):])[ \t]++")
_ASKS = re.compile(r"[?？؟]\s*\Z")
_ORDER = re.compile(r"(?:Calculate|Compute|Determine|Decide|Find|Explain|Show|Prove|Say|State)\b")
_SUPPOSED = re.compile(
    r"(?:If|Given that|Suppose|Assuming)(?: that)? ([^?]+?), (?:what|which|who|how|will|is|can)\b"
)
_ANY_WORD = re.compile(r"\w+|[-+=<>%$€£¬≠≤≥](?<!\w-)|(?<=\d)[.-](?=\d)")

# These bound the work for one fact, however long the question is.
_LONGEST = 1_000  # characters of a fact or a sentence; a longer one can only be quoted whole
_SCANNED = 200  # sentences for each of a fact's rarest words
_TRIED = 4
_JOINTS = 4

_WORD = re.compile(r"\b(?<!['’])\w{1,40}+(?!['’]t)")  # but no part of "didn't"
_JOINT = re.compile(r"[,;]? (?:and|but|while|whereas)(?: that)? |; |,? (?=who |which )")
_ECHO = re.compile(r"(.+?)(?:: | \()([\w ]+ (?:→|->) [\w ]+)\)?\.?")  # "A leads to B: A → B"
_THING = re.compile(r"(?<= )(?:an?|the|his|her|their|its) ([a-z]+)")
_OBJECT = re.compile(r"(?<=ed )it(?=[,.]| (?:on|in|at|to|by|for|and)\b)")
_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|does|did|can|[a-z]+(?:ed|[^\Wi]s))\b")


@dataclass(frozen=True)
class Sentence:
    part: Part
    choice: str | None
    span: Span
    text: str
    number: int | None = None  # by which a trace cites it, as in "premise 3"

    @cached_property
    def spelling(self) -> str:
        return spelling(self.text)

    def passage(self, match: Match) -> Passage:
        return Passage(
            part=self.part, choice=self.choice, span=self.span, text=self.text, match=match
        )


def spelling(text: str) -> str:
    """Equal for a sentence and its quotation: case, spacing and punctuation are left out."""
    return " ".join(_ANY_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def source_sentences(question: Question) -> Iterator[Sentence]:
    """What the question gives and what its choices offer. What it asks is no source."""
    context, text = question.context or "", question.text
    for number, span in _numbered(context):
        if not _ASKS.search(said := context[slice(*span)]):
            yield Sentence("context", None, span, said, number)

    numbered = list(_numbered(text))
    asked = {s for _, s in numbered if _ASKS.search(text, *s) or _ORDER.match(text, *s)}
    asked = asked or {span for _, span in numbered[-1:]}  # a statement to judge or to complete
    for number, span in numbered:
        if span in asked:
            if not (supposed := _SUPPOSED.match(text, *span)):
                continue
            span = supposed.span(1)
        yield Sentence("question", None, span, text[slice(*span)], None if context else number)

    for letter, choice in lettered(question.choices).items():
        for span in sentence_spans(choice):
            yield Sentence("choice", letter, span, choice[slice(*span)])


def sentence_spans(text: str) -> Iterator[Span]:
    return (span for _, span in _numbered(text))


def _numbered(text: str) -> Iterator[tuple[int, Span]]:
    """A sentence goes by its line's written number, or its line, or its place in a lone line."""
    lines = list(_LINE.finditer(text))
    for place, line in enumerate(lines, start=1):
        marker = _MARKER.match(text, *line.span())
        start, end = marker.end() if marker else line.start(), line.start() + len(line[0].rstrip())
        written = marker and marker["number"]
        for index, span in enumerate(spans_within(text, start, end) if start < end else (), 1):
            yield int(written or (place if len(lines) > 1 else index)), span


class Passages:
    """Make one for a question, and ask it about each of the question's facts."""

    def __init__(self, question: Question, sources: Iterable[FactSource] = ()) -> None:
        """`sources` are what a model has found beyond the rules."""
        self._sentences = list(source_sentences(question))
        self._read = cache(ReadText)
        placed = {(s.part, s.span): s for s in self._sentences}
        self._found: dict[tuple[str, bool], list[Passage]] = defaultdict(list)
        for source in sources:
            if sentence := placed.get((source.part, source.span)):
                passage = sentence.passage("paraphrased")
                self._found[source.wording, source.contradicts].append(passage)

    def find(self, fact: str) -> list[Passage]:
        """Empty where none is found.

        A choice comes first, so that a fact which leans on one is not taken for given.
        """
        distinct = {(p.part, p.choice, p.span): p for p in self._each_sentence(fact)}
        passages = sorted(distinct.values(), key=lambda passage: not passage.choice)
        if self._found and (not passages or passages[0].choice):
            return self._found.get((wording_key(fact), False), passages)
        return passages

    def against(self, fact: str) -> list[Passage]:
        return self._found.get((wording_key(fact), True), []) if self._found else []

    def covering(self, fact: str) -> tuple[list[Sentence], frozenset[str], float]:
        """The one or two given sentences that hold most of a fact's words, the words that they
        lack, and the share that they hold."""
        lacking = words = _words(fact) if _is_readable(fact) else frozenset()
        used: list[int] = []
        for _ in range(2):
            near = {at for word in lacking for at in self._index.get(word, ())[:_SCANNED]}
            gains = [
                (len(lacking & self._words[at]), len(words & self._words[at]), -at)
                for at in near
                if not self._sentences[at].choice
            ]
            if gains and (not used or max(gains)[1] > 1):
                used.append(-max(gains)[2])
                lacking -= self._words[used[-1]]
        share = 1 - len(lacking) / len(words) if len(words) > 1 else 0
        return [self._sentences[at] for at in sorted(used)], lacking, share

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
            if (echo := _ECHO.fullmatch(fact)) and _words(echo[2]) <= _words(echo[1]):
                return self._joined(echo[1], cited)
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

    def _reading(self, sentence: Sentence) -> ReadText:
        return self._read(reason(sentence.text))

    def _with_object(self, at: int) -> Iterator[ReadText]:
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
