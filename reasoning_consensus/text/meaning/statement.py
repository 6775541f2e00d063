"""What one wording says, read once so that it can be compared with many others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from reasoning_consensus.text.languages import Language, language
from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.arrangements import (
    Clauses,
    Connective,
    is_participle,
    split_clauses,
)
from reasoning_consensus.text.meaning.notation import Formulas, plain, read_formulas
from reasoning_consensus.text.meaning.roles import Roles, is_finite, read_roles
from reasoning_consensus.text.meaning.tokens import (
    Kind,
    Token,
    normalise,
    respell_signs,
    stem,
    terms_after,
    tokenise,
)
from reasoning_consensus.text.numbers import with_decimals

ScalePoint = tuple[str, str]  # a scale, and a place on it

_SHORTEST_ROOT = 5  # letters: "a-typical" has a prefix, and "a-part" has none

_LITERAL = re.compile(
    r"""(?<!\w)b?'([^'\n]*)'(?!\w)|(?<!\w)b?"([^"\n]*)"|`([^`\n]*)`"""
    r"|(\[[^\[\]\n]*\]|\{[^{}\n]*\}|(?<=\w)\([^()\n,]*,[^()\n]*\))"
)
_QUOTED_PROSE = 6  # words in double quotes: so many are a quotation, and read like the rest
_BOUNDS = {stem(word): bound for word, bound in lexicon.BOUNDS.items()}
ASSERTING = frozenset(map(stem, lexicon.ASSERTING))
_DENYING = ("not", "no", "notso")
_NEGATING = {*_DENYING, "do", "does", "did", "a", "an", "any"}  # with what a denial changes
_DEPTH = 3  # of clauses within clauses
_MARKS = lexicon.QUANTIFIERS | lexicon.MODALS | {"doubt", "and", "or", "he", "she", "no"}

Implication = tuple[
    frozenset[str], frozenset[str]
]  # terms found only in what implies, and only after it
Polarity = tuple[tuple[str, ...], bool]  # a wording without its negations, and whether it denies


def _listed_points() -> dict[str, list[ScalePoint]]:
    points: dict[str, list[ScalePoint]] = {}
    for scale in lexicon.SCALES.split(";"):
        for place in scale.split("|"):
            for word in place.split():
                points.setdefault(stem(word), []).append((scale, place))
    return points


_LISTED = _listed_points()


def points(tokens: Sequence[Token]) -> Iterator[ScalePoint]:
    direction = None
    for token in tokens:
        yield from _LISTED.get(token.key, ())
        if token.kind == "word":
            yield from _prefix_points(token.text)
        if token.is_term and direction and (direction != "by" or token.kind == "number"):
            yield f"{lexicon.DIRECTIONS[direction]} {token.key}", direction  # "to Oslo"
        if token.is_term or token.key in lexicon.PREPOSITIONS:
            key = "to" if token.key == "into" else token.key
            direction = key if key in lexicon.DIRECTIONS else None


@lru_cache(maxsize=20_000)
def _prefix_points(word: str) -> tuple[ScalePoint, ...]:
    found = [(stem(word), "")]
    for prefix in (*lexicon.NEGATING_PREFIXES, *lexicon.CONTRASTING_PREFIXES):
        root = word.removeprefix(prefix)
        if root != word and len(root) >= _SHORTEST_ROOT:
            # "Atypical" opposes "typical", but "interstate" opposes only "intrastate".
            found.append(
                (stem(root) if prefix in lexicon.NEGATING_PREFIXES else f"-{root}", prefix)
            )
    return tuple(found)


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    language: Language  # if "other", the rest is a misreading
    tokens: tuple[Token, ...]  # the given clause, then the main one
    sequence: tuple[str, ...]  # the keys of its terms: the tokens that carry content
    terms: frozenset[str]
    verbs: frozenset[str]  # terms that stand where a verb could
    names: frozenset[str]
    symbols: frozenset[str]
    literals: tuple[str, ...]
    formulas: Formulas
    numbers: tuple[str, ...]  # sorted
    bounds: frozenset[tuple[str, str]]  # such as ("5 kg", "<=")
    points: frozenset[ScalePoint]
    marks: frozenset[str]  # quantifiers, modals and the like
    is_past: bool
    link: Connective | None
    given: frozenset[str]  # terms found only in the condition, reason or quantified subject
    main: frozenset[str]  # terms found only outside it
    arrows: frozenset[Implication]  # every implication, however deep in the sentence
    alternatives: frozenset[str]  # terms of the given clause, if it holds an "or"
    point: frozenset[str]  # terms after "is that"
    governors: frozenset[tuple[str, str, str]]  # such as ("clerk", "forgot", "file")
    negations: tuple[int, int]  # in the given clause and in the main one
    negated: frozenset[str]  # the first term after each "not"
    asides: frozenset[str]  # the first after each "without", "instead of" or prefix such as "un"
    affirmed: frozenset[str]  # terms found only in phrases that hold no negation
    denied: frozenset[str]  # terms found only in phrases that hold one
    roles: Roles

    def gaps(self, other: "Statement") -> dict[tuple[str, str], set[str]]:
        """Each run of terms that the other lacks, by the shared terms on either side of it."""
        gaps: dict[tuple[str, str], set[str]] = {}
        before, run = "", set[str]()
        for term in (*self.sequence, ""):
            if term and term not in other.terms:
                run.add(term)
                continue
            if run:
                gaps.setdefault((before, term), set()).update(run)
            before, run = term, set()
        return gaps


@lru_cache(maxsize=256)  # the judge reads a question again for each batch of pairs
def read_terms(text: str) -> frozenset[str]:
    """The `terms` of its statement, without the cost of the rest."""
    clauses = split_clauses(tokenise(normalise(text)))
    return frozenset(_terms(clauses.given + clauses.main))


@lru_cache(maxsize=4096)  # each round of an LLM's merge reads all wordings again
def polarity(text: str) -> Polarity:
    """Equal but for the flag in "Ann paid" and "Ann did not pay"."""
    tokens = tokenise(normalise(text))
    plain_words = (t.key for t in tokens if t.key not in _NEGATING)
    return tuple(plain_words), sum(token.key in _DENYING for token in tokens) % 2 == 1


@lru_cache(maxsize=4096)  # scoring reads a question's facts again, soon after merging has
def read_statement(wording: str) -> Statement:
    typed = with_decimals(plain(wording))
    text = respell_signs(typed)
    written = tokenise(text)
    clauses = split_clauses(written)
    tokens = clauses.given + clauses.main
    sequence = _terms(tokens)
    given, main = (frozenset(_terms(side)) for side in _sides(clauses))
    affirmed, denied = _by_polarity(tokens)

    def keys(kind: Kind) -> list[str]:
        return [token.key for token in tokens if token.kind == kind]

    return Statement(
        language=language(wording),
        tokens=tuple(tokens),
        sequence=sequence,
        terms=frozenset(sequence),
        verbs=frozenset(_verbs(tokens)),
        names=frozenset(keys("name")),
        symbols=frozenset(keys("symbol")),
        literals=tuple(_literals(text)),
        formulas=read_formulas(typed),
        numbers=tuple(sorted(keys("number"))),
        bounds=frozenset(_bounds(tokens)),
        points=frozenset(points(tokens)),
        marks=frozenset(_marks(clauses.main)) | frozenset(_marks(clauses.given)) - {"someone"},
        is_past=any(_is_past(*words) for words in pairwise(written)),
        link=clauses.link,
        given=given - main,
        main=main - given,
        arrows=frozenset(_arrows(clauses, _DEPTH)),
        alternatives=frozenset(_terms(clauses.given) if "or" in _marks(clauses.given) else ()),
        point=frozenset(_point(written)),
        governors=frozenset(_governors(tokens)),
        negations=(_count_negations(clauses.given), _count_negations(clauses.main)),
        negated=frozenset(terms_after(("not",), tokens)),
        asides=frozenset(terms_after(("without",), tokens)),
        affirmed=affirmed - denied,
        denied=denied - affirmed,
        roles=read_roles(written, clauses),
    )


def _literals(text: str) -> Iterator[str]:
    for match in _LITERAL.finditer(text):
        literal = match[match.lastindex or 0]
        if not (match[2] and len(literal.split()) >= _QUOTED_PROSE):
            yield literal


def _terms(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.key for token in tokens if token.is_term)


def _verbs(tokens: Sequence[Token]) -> Iterator[str]:
    """Words that neither open a phrase nor end the sentence."""
    for before, token in pairwise(tokens[:-1]):
        if token.kind == "word" and before.key not in lexicon.PHRASE_OPENERS:
            yield token.key


def _sides(clauses: Clauses) -> tuple[list[Token], list[Token]]:
    """What implies and what is implied. "All A are B" runs from A to B, "only A are B" back."""
    tokens = clauses.main
    if clauses.link == "iff":
        return [], []
    if clauses.link or not tokens or tokens[0].key not in ("all", "any", "only"):
        return clauses.given, tokens
    verbs = [i for i, token in enumerate(tokens) if token.key in lexicon.VERB_OPENERS]
    first_term = next((i for i, token in enumerate(tokens) if token.is_term), 0)
    end = verbs[-1] if verbs else first_term + 1
    subject, rest = tokens[:end], tokens[end:]
    return (rest, subject) if tokens[0].key == "only" else (subject, rest)


def _arrows(clauses: Clauses, depth: int) -> Iterator[Implication]:
    given, main = (frozenset(_terms(side)) for side in _sides(clauses))
    if given - main and main - given:
        yield given - main, main - given
    if clauses.link and depth:
        for clause in (clauses.given, clauses.main):
            yield from _arrows(split_clauses(clause), depth - 1)
    elif depth:
        for at, (before, token) in enumerate(pairwise(clauses.main), 1):
            if token.key == "all" and before.key in ("and", "that", "for", "as", ","):
                yield from _arrows(Clauses(clauses.main[at:], None, []), depth - 1)
                break


def _point(tokens: Sequence[Token]) -> tuple[str, ...]:
    for at, (token, following) in enumerate(pairwise(tokens)):
        if token.key in lexicon.COPULAS and following.key == "that":
            return _terms(tokens[at:])
    return ()


def _governors(tokens: Sequence[Token]) -> Iterator[tuple[str, str, str]]:
    """A verb that takes another, as in "forgot to file" or "stopped paying", and its neighbours."""
    places = [at for at, token in enumerate(tokens) if token.is_term]
    for before, at, after in zip(places, places[1:], places[2:], strict=False):
        between = [token.key for token in tokens[at + 1 : after]]
        gerund = between in ([], ["from"], ["against"]) and tokens[after].text.endswith("ing")
        governs = is_finite(tokens[at]) or tokens[at - 1].key in lexicon.COPULAS
        if governs and (gerund or between == ["to"]) and tokens[at].key not in ASSERTING:
            yield tokens[before].key, tokens[at].key, tokens[after].key


def _bounds(tokens: Sequence[Token]) -> Iterator[tuple[str, str]]:
    for token, following in pairwise(token for token in tokens if token.is_term):
        if token.key in _BOUNDS and following.kind == "number":
            yield following.key, _BOUNDS[token.key]
        elif token.kind == "number" and following.key in ("atleast", "atmost"):
            yield token.key, _BOUNDS[following.key]  # "5 or more"


def _marks(tokens: Sequence[Token]) -> Iterator[str]:
    for at, token in enumerate(tokens):
        following = tokens[at + 1].key if at + 1 < len(tokens) else ""
        if token.key == "must" and following in ("be", "have", "either"):
            yield "surely"  # an inference more often than a duty
        elif token.key == "can" and following == "not":
            continue  # an inference too: "so Rex cannot be a cat"
        elif _is_unreal(tokens[at : at + 3]):
            yield "may"
        elif token.kind == "function" and token.key in _MARKS:
            yield token.key
        elif token.text in ("except", "probably"):
            yield token.text
        elif token.key == "whether":
            yield "doubt"
        elif token.text in lexicon.REPORTING:
            yield "reported"


def _is_past(before: Token, verb: Token) -> bool:
    if verb.key in ("was", "were", "did"):
        return True
    has_subject = before.is_term or before.key in lexicon.PRONOUNS | {"has", "have", "had"}
    return has_subject and verb.kind == "word" and is_participle(verb.text)


def _is_unreal(words: Sequence[Token]) -> bool:
    """As in "can be a pet" and "should have paid"."""
    match [token.key for token in words]:
        case ["can", "be", key]:
            return words[2].is_term or key in lexicon.DETERMINERS
        case ["should" | "would", "have", _]:
            return is_participle(words[2].text)
    return False


def _by_polarity(tokens: Sequence[Token]) -> tuple[frozenset[str], frozenset[str]]:
    affirmed, denied = set[str](), set[str]()
    for _, group in groupby(tokens, lambda token: token.key in lexicon.SEPARATORS):
        phrase = list(group)
        (denied if _count_negations(phrase) else affirmed).update(_terms(phrase))
    return frozenset(affirmed), frozenset(denied)


def _count_negations(tokens: Sequence[Token]) -> int:
    return sum(token.kind == "function" and token.key in lexicon.NEGATIONS for token in tokens)
