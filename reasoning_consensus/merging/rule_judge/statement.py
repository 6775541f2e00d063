"""What the judge reads from one wording, once, to compare with many others."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, zip_longest

from reasoning_consensus.merging.rule_judge import lexicon
from reasoning_consensus.merging.rule_judge.clauses import Clauses, Link, split_clauses
from reasoning_consensus.merging.rule_judge.contrasts import Point, points
from reasoning_consensus.merging.rule_judge.roles import Roles, read_roles
from reasoning_consensus.merging.rule_judge.tokens import Kind, Token, normalise, stem, tokenise

_LITERAL = re.compile(
    r"""(?<!\w)b?'([^'\n]*)'(?!\w)|(?<!\w)b?"([^"\n]*)"|`([^`\n]*)`"""
    r"|(\[[^\[\]\n]*\]|\{[^{}\n]*\})"
)
_QUOTED_PROSE = 6  # words in double quotes: so many are a quotation, and read like the rest
_BOUNDS = frozenset(map(stem, lexicon.BOUNDS))
_MARKS = lexicon.QUANTIFIERS | lexicon.MODALS | {"doubt", "and", "or", "he", "she", "no"}


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    sequence: tuple[str, ...]  # the keys of its terms: the tokens that carry content
    terms: frozenset[str]
    verbs: frozenset[str]  # terms that stand where a verb could
    names: frozenset[str]
    symbols: frozenset[str]
    literals: tuple[str, ...]
    numbers: tuple[str, ...]  # sorted
    points: frozenset[Point]
    marks: frozenset[str]  # quantifiers, modals and the like
    link: Link | None
    given: frozenset[str]  # terms found only in the condition, reason or quantified subject
    main: frozenset[str]  # terms found only outside it
    negations: tuple[int, int]  # in the given clause and in the main one
    negated: frozenset[str]  # the first term after each "not"
    asides: frozenset[str]  # the first after each "without", "instead of" or prefix such as "un"
    affirmed: frozenset[str]  # terms found only in phrases that hold no negation
    denied: frozenset[str]  # terms found only in phrases that hold one
    roles: Roles

    def gaps(self, other: "Statement") -> set[tuple[str, str]]:
        """The shared terms on either side of each run of terms that the other lacks."""
        gaps, before, in_gap = set(), "", False
        for term in self.sequence:
            if term not in other.terms:
                in_gap = True
                continue
            if in_gap:
                gaps.add((before, term))
            before, in_gap = term, False
        return gaps | {(before, "")} if in_gap else gaps


def read_statement(text: str) -> Statement:
    text = normalise(text)
    clauses = split_clauses(tokenise(text))
    tokens = clauses.given + clauses.main
    sequence = _terms(tokens)
    given, main = (frozenset(_terms(side)) for side in _sides(clauses))
    affirmed, denied = _by_polarity(tokens)

    def keys(kind: Kind) -> list[str]:
        return [token.key for token in tokens if token.kind == kind]

    return Statement(
        sequence=sequence,
        terms=frozenset(sequence),
        verbs=frozenset(_verbs(tokens)),
        names=frozenset(keys("name")),
        symbols=frozenset(keys("symbol")),
        literals=tuple(_literals(text)),
        numbers=tuple(sorted(keys("number"))),
        points=frozenset(points(tokens)),
        marks=frozenset(_marks(clauses.main)) | frozenset(_marks(clauses.given)) - {"someone"},
        link=clauses.link,
        given=given - main,
        main=main - given,
        negations=(_count_negations(clauses.given), _count_negations(clauses.main)),
        negated=frozenset(_terms_after("not", tokens)),
        asides=frozenset(_terms_after("without", tokens)),
        affirmed=affirmed - denied,
        denied=denied - affirmed,
        roles=read_roles(clauses),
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


def _marks(tokens: Sequence[Token]) -> Iterator[str]:
    for token, following in zip_longest(tokens, tokens[1:]):
        if token.key == "must" and following and following.key in ("be", "have", "either"):
            yield "surely"  # an inference more often than a duty
        elif token.kind == "function" and token.key in _MARKS:
            yield token.key
        elif token.text in lexicon.REPORTING:
            yield "reported"
    for token, following in pairwise(token for token in tokens if token.is_term):
        if token.key in _BOUNDS and following.kind == "number":
            yield "bound"


def _by_polarity(tokens: Sequence[Token]) -> tuple[frozenset[str], frozenset[str]]:
    affirmed, denied = set[str](), set[str]()
    for _, group in groupby(tokens, lambda token: token.key in lexicon.SEPARATORS):
        phrase = list(group)
        (denied if _count_negations(phrase) else affirmed).update(_terms(phrase))
    return frozenset(affirmed), frozenset(denied)


def _count_negations(tokens: Sequence[Token]) -> int:
    return sum(token.kind == "function" and token.key in lexicon.NEGATIONS for token in tokens)


def _terms_after(key: str, tokens: Sequence[Token]) -> Iterator[str]:
    pending = False
    for token in tokens:
        if token.is_term and pending:
            yield token.key
        pending = token.key == key or (pending and not token.is_term)
