"""Whether a fact says nothing that a sentence does not. In doubt, it does not."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile, zip_longest

from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.additions import LIGHT
from reasoning_consensus.text.meaning.arrangements import is_participle
from reasoning_consensus.text.meaning.conflicts import conflicting
from reasoning_consensus.text.meaning.roles import is_finite
from reasoning_consensus.text.meaning.statement import Statement, read_statement, read_terms
from reasoning_consensus.text.meaning.tokens import Token, normalise, tokenise

_JOINTS = "and|but|who|which|that|because|since|so|while|whereas|although|when|after|before"
_CUT = re.compile(rf"(?=[,;:] )|(?<![,;:])(?<!\band)(?= (?:{_JOINTS}|without) )")
_JOINT = re.compile(rf"[,;: ]*(?:(?:{_JOINTS}) )*")
_ASIDES = frozenset(("later", "thereafter", "soon", "then", "yet", "after", "before"))

# No clause of such a sentence holds by itself.
_RULE = re.compile(
    r"\b(?:if|unless|whether|whenever|either|neither|except|provided that|as long as|in the event"
    r"|on condition|in case)\b|, n?or\b|\A(?:all|every\w*|any\w*|no|only|should)\b",
    re.IGNORECASE,
)
_TIMED = re.compile(r"\b(?:when|once|after|before|until|while|where)\b", re.IGNORECASE)
_PAST = re.compile(r"\b(?:was|were|had|did)\b|(?<!\bis )(?<!are )(?<!be )\b\w{3,}ed\b")
# What follows these and "that" is given. What follows "testified that" is not.
_VOUCHING = re.compile(
    r"\b(?:assume|suppose|given|note|found|discovered|learned|realized|knew|provides|stipulate[sd]"
    r"|(?:clause|section|statute|lease|contract|agreement) (?:\S+ )?(?:says|state[sd]))\Z",
    re.IGNORECASE,
)
# "On 4 May" is a clause of its own, with a comma or without.
_SETTING = re.compile(r"\A(?:On|In|At) [^,]{0,20}?(?:\d|[A-Z]\w+)(?= (?:the|an?|he|she) )")
_APART = re.compile(r";|whereas")  # one clause of a fact cannot draw on both sides
_PRONOUNS = ("he", "she", "it", "they")


@dataclass(frozen=True)
class SentencePart:
    joint: str  # what joins it to the clause before, such as ", and "
    text: str
    tokens: list[Token]
    terms: frozenset[str]

    @property
    def heads(self) -> set[str]:
        """Its first term, which is its subject or else its verb. Adjectives may come first."""
        tokens = self.tokens
        start = next((at for at, t in enumerate(tokens) if t.is_term and not _is_aside(t)), None)
        if start is None:
            return set()
        more = tokens[start + 1 : start + 3] if tokens[0].key in lexicon.DETERMINERS else []
        nouns = takewhile(lambda token: token.is_term and not is_finite(token), more)
        return {token.key for token in (tokens[start], *nouns)}

    @property
    def verb(self) -> str | None:
        return next((t.key for t in self.tokens[1:] if t.kind == "word" and is_finite(t)), None)


def clauses(sentence: str) -> list[SentencePart]:
    found = []
    for piece in _CUT.split(normalise(sentence)):
        text = _JOINT.sub("", piece, count=1)
        tokens = tokenise(text)
        terms = frozenset(token.key for token in tokens if token.is_term)
        found.append(SentencePart(piece.removesuffix(text), text, tokens, terms))
    return found


def _is_aside(token: Token) -> bool:
    return token.text in _ASIDES or token.text.endswith("ly")


class ReadText:
    """A text, read once and only as far as it is needed."""

    def __init__(self, text: str) -> None:
        self.text = _SETTING.sub(r"\g<0>,", text)

    @cached_property
    def statement(self) -> Statement:
        return read_statement(self.text)

    @cached_property
    def tokens(self) -> list[Token]:
        return tokenise(normalise(self.text))

    @cached_property
    def clauses(self) -> list[SentencePart]:
        return clauses(self.text)

    @cached_property
    def is_rule(self) -> bool:
        text = self.text
        return bool(_RULE.search(text) or (_TIMED.search(text) and not _PAST.search(text)))


def restates(fact: ReadText, sentence: ReadText, antecedent: Set[str]) -> bool:
    """`antecedent` is whom a pronoun that opens the sentence stands for."""
    terms = fact.statement.terms
    used = _covering(terms, sentence.clauses)
    added = terms.difference(*(sentence.clauses[at].terms for at in used))
    added -= read_terms("".join(sentence.clauses[at].joint for at in used[1:]))  # "before"
    if len(terms - added) < 2:
        return False
    if sentence.clauses[used[0]].tokens[0].key in _PRONOUNS:
        added -= set(takewhile(antecedent.__contains__, fact.statement.sequence))
    if added - LIGHT:
        return False
    if sentence.is_rule:
        excerpt = sentence
    elif _stands_alone(fact, sentence.clauses, used):
        first, *rest = (sentence.clauses[at] for at in used)
        excerpt = ReadText(first.text + "".join(clause.joint + clause.text for clause in rest))
    else:
        return False
    return not (
        conflicting(fact.statement, excerpt.statement)
        or _drops_a_condition(fact.statement, excerpt.statement, sentence.is_rule)
        or (added and _replaces_a_term(fact.statement, excerpt.statement))
        or _drops_the_verb(fact.statement, excerpt.statement)
        or _reuses_terms(fact.statement, excerpt.statement)
        or _mistakes_the_owner(fact, excerpt)
        or _takes_as_done(fact, excerpt)
    )


def _covering(terms: Set[str], sentence: Sequence[SentencePart]) -> list[int]:
    """The places of few clauses that hold as many of the terms as the whole sentence does."""
    used: list[int] = []
    wanted = set(terms)
    while True:
        best = max(range(len(sentence)), key=lambda at: len(sentence[at].terms & wanted))
        if sentence[best].terms.isdisjoint(wanted):
            return sorted(used)
        used.append(best)
        wanted -= sentence[best].terms


def _stands_alone(fact: ReadText, sentence: Sequence[SentencePart], used: list[int]) -> bool:
    """The fact keeps each clause's own subject, and whoever is only reported to say it."""
    for at, (clause, following) in enumerate(pairwise(sentence[: used[-1] + 1])):
        reports = "that" in following.joint or following.text.startswith('"')
        reports |= any(token.text in lexicon.REPORTING for token in clause.tokens)
        if reports and at not in used and not _VOUCHING.search(clause.text):
            return False
    if len(fact.clauses) == 1 and any(_APART.search(sentence[at].joint) for at in used[1:]):
        return False
    terms = fact.statement.terms
    for at in used:
        if at + 1 not in used and _is_excepted(sentence[at : at + 2]):
            return False
        if fact.tokens[0].key in _PRONOUNS and sentence[at].verb == fact.statement.sequence[0]:
            continue
        is_described = at + 1 in used and re.search("wh(o|ich)", sentence[at + 1].joint)
        if sentence[at].heads.isdisjoint(terms) and not is_described:
            return False
    return True


def _is_excepted(pair: Sequence[SentencePart]) -> bool:
    """ "May not sublet without consent" does not say "may not sublet"."""
    is_negative = any(token.key in lexicon.NEGATIONS for token in pair[0].tokens)
    return is_negative and len(pair) > 1 and pair[1].text.startswith("without")


def _drops_a_condition(fact: Statement, source: Statement, is_rule: bool) -> bool:
    if is_rule and "or" in source.marks:
        return not source.terms <= fact.terms
    return is_rule and not (source.given or source.terms) - LIGHT <= fact.terms


def _replaces_a_term(fact: Statement, source: Statement) -> bool:
    return not fact.gaps(source).keys().isdisjoint(source.gaps(fact))


def _drops_the_verb(fact: Statement, source: Statement) -> bool:
    """ "The tenant waived the right" does not say "the tenant has the right"."""
    first = next(_verbs(source.tokens), None)
    return bool(first) and first not in fact.terms and not any(_verbs(fact.tokens))


def _verbs(tokens: Sequence[Token]) -> Iterator[str]:
    """Words that are surely verbs: "waived" after a subject or "was", "waives" before "the"."""
    for before, token, after in zip_longest(tokens[:-1], tokens[1:], tokens[2:]):
        if token.kind == "word" and before.key not in lexicon.DETERMINERS | lexicon.PREPOSITIONS:
            has_object = after and after.key in lexicon.DETERMINERS
            if is_participle(token.text) or (is_finite(token) and has_object):
                yield token.key


def _reuses_terms(fact: Statement, source: Statement) -> bool:
    """It makes a second statement of the same words. One, or a name, may replace a pronoun."""
    again = (Counter(fact.sequence) - Counter(source.sequence)).keys() & source.terms
    return len(again - fact.names) > 1


def _mistakes_the_owner(fact: ReadText, source: ReadText) -> bool:
    """ "The tenant's agent paid" does not say that the tenant did."""
    terms = fact.statement.terms
    owners = {token.key for token, mark in pairwise(fact.tokens) if mark.key == "'s"}
    return any(
        mark.key == "'s" and owner.key in terms - owners and owned.key not in terms
        for owner, mark, owned in zip(
            source.tokens, source.tokens[1:], source.tokens[2:], strict=False
        )
    )


def _takes_as_done(fact: ReadText, source: ReadText) -> bool:
    """ "Agreed to paint the wall and mend the roof" does not say that either was done."""
    planned, intends = set(), False
    for before, token in pairwise(source.tokens):
        intends |= before.key == "to"
        if intends and before.key in ("to", "and", ",") and not is_finite(token):
            planned.add(token.key)
    planned -= {token.key for token in source.tokens if is_finite(token)}
    return any(
        token.key in planned and token.kind == "word" and is_finite(token) for token in fact.tokens
    )
