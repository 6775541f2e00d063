"""Whether one statement says something that the other does not.

Nothing here knows what a word means. "Waived", "in cash" and "concave" are caught by where they
stand: in one statement alone, with nothing or a single other word in their place.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.arrangements import is_participle
from reasoning_consensus.text.meaning.roles import is_finite
from reasoning_consensus.text.meaning.statement import ASSERTING, Statement
from reasoning_consensus.text.meaning.tokens import Token, stem

LIGHT = frozenset(map(stem, lexicon.LIGHT))

_PHRASE = 3  # words
_FEW_PLACES = 4  # where either has words of its own; with more, they are a paraphrase
_CLAUSE_OPENERS = lexicon.SEPARATORS | lexicon.RELATIVES | lexicon.CONNECTIVES
_ATTACHING = lexicon.PREPOSITIONS - {"of"} | {"about", "regarding"}
_JOINING = {"and", "but", "because", "so", "which", "who"}
_DEFINITE = lexicon.DETERMINERS - {"a", "an", "any", "another", "such"}
_VERBS = lexicon.VERB_OPENERS | {"=", "passive"}


class Topic(NamedTuple):
    """The terms of a question."""

    terms: frozenset[str]
    given: frozenset[str] = frozenset()  # those of its facts alone, and not of what it asks


class _Addition(NamedTuple):
    """The words that one statement has to itself, between two terms that both have."""

    words: list[Token]
    before: str  # those two terms; empty at an end of the statement
    after: str
    lead: list[str]  # the function words on either side of the words
    trail: list[str]
    in_subject: bool


class Differences(NamedTuple):
    """Between two statements, the one with fewer words of its own first."""

    fewer: int
    more: int
    is_pointed: bool  # they are so alike that the difference must be meant


def differences(a: Statement, b: Statement, topic: Topic) -> Differences:
    in_a, in_b = list(_additions(a, b)), list(_additions(b, a))
    fewer, more = sorted(sum(len(x.words) for x in own) for own in (in_a, in_b))
    new_a, new_b = ([x for x in own if not _names(x, topic)] for own in (in_a, in_b))
    if (not in_b and _adds_a_conjunct(a, b)) or (not in_a and _adds_a_conjunct(b, a)):
        is_pointed = True
    elif not fewer or "terse" in (a.language, b.language):
        is_pointed = bool(new_a or new_b)
    elif _has_replacement(in_a, in_b):
        is_pointed = True
    elif more == 1:
        is_pointed = bool(new_a or new_b)
    else:  # each has words of its own, as paraphrases do
        is_pointed = fewer <= 2 and (_adds_a_verb(new_a, in_b) or _adds_a_verb(new_b, in_a))
    return Differences(fewer, more, is_pointed)


def _additions(a: Statement, b: Statement) -> Iterator[_Addition]:
    tokens, subject_end = a.tokens, _subject_end(a.tokens)
    shared = [at for at, token in enumerate(tokens) if token.is_term and token.key in b.terms]
    for start, end in pairwise((-1, *shared, len(tokens))):
        if own := [at for at in range(start + 1, end) if _carries_content(tokens, at)]:
            yield _Addition(
                words=[tokens[at] for at in own],
                before=tokens[start].key if start >= 0 else "",
                after=tokens[end].key if end < len(tokens) else "",
                lead=[t.key for t in tokens[start + 1 : own[0]] if not t.is_term],
                trail=[t.key for t in tokens[own[-1] + 1 : end] if not t.is_term],
                in_subject=own[-1] < subject_end,
            )


def _carries_content(tokens: Sequence[Token], at: int) -> bool:
    """The "managed" of "managed to pay" does not, and formulas are compared elsewhere."""
    before, token, after = tokens[max(at - 1, 0)], tokens[at], tokens[at : at + 2][-1]
    if token.kind in ("number", "symbol") and "operator" in (before.kind, after.kind):
        return False
    governs = after.key in ("to", "by") or (after.kind == "word" and after.text.endswith("ing"))
    is_asserting = token.key in ASSERTING and governs and token.text != "used"
    is_light = token.key in LIGHT or token.text in ("one", "1")
    return token.is_term and not (is_light or is_asserting)


def _subject_end(tokens: Sequence[Token]) -> int:
    """Where the verb of "The ... is" or "The ... paid" stands, or 0 for any other sentence."""
    if tokens and tokens[0].key in _DEFINITE:
        for at, (token, following) in enumerate(pairwise(tokens)):
            if token.key in _CLAUSE_OPENERS:
                break
            goes_on = following.key in _VERBS or following.key == "by"  # "the power used is"
            acts = following.key in lexicon.DETERMINERS or (
                is_participle(token.text) and not goes_on
            )
            if token.key in _VERBS or (acts and token.is_term and at > 1):
                return at
    return 0


def _names(addition: _Addition, topic: Topic) -> bool:
    """It only tells which thing is meant. Outside the subject, that takes the question's words."""
    words, before, after, lead, trail, in_subject = addition
    describes = lead[0] in _ATTACHING if lead else is_participle(words[0].text)
    if in_subject and before and describes:
        return True  # "the tax [on imports] is", "the power [used] is"
    if any(word.key not in topic.terms for word in words):
        return False
    is_phrase = bool(lead) and lead[0] in _ATTACHING and _JOINING.isdisjoint(lead + trail)
    is_given = all(word.key in topic.given for word in words)
    if is_phrase and is_given:
        return True  # "left it [in the kitchen]", as the question says he did
    if lead[:1] == ["of"] or trail[:1] == ["'s"]:
        return True  # "the deed [of the farm]"
    if after and _DEFINITE.intersection(lead[-1:]) and not trail:
        return is_given or not is_participle(
            words[-1].text
        )  # "the [original] deed", but no "[forged] deed"
    if in_subject:
        # "the stock [price] is"
        return not (lead or is_finite(words[0]) or words[0].text.endswith("ly"))
    is_class = trail[:1] in (["who"], ["that"])  # "Ian is [a man who] sings"
    return is_class and not lexicon.COPULAS.isdisjoint(lead)


def _has_replacement(in_a: Sequence[_Addition], in_b: Sequence[_Addition]) -> bool:
    """A word in another's place, or a phrase if all else is equal. No embedding tells a synonym
    there from an opposite."""
    longest = _PHRASE if len(in_a) == len(in_b) == 1 else 1
    places = [{(x.before, x.after) for x in own if len(x.words) <= longest} for own in (in_a, in_b)]
    return len(in_a) + len(in_b) <= _FEW_PLACES and not places[0].isdisjoint(places[1])


def _adds_a_verb(own: Sequence[_Addition], others: Sequence[_Addition]) -> bool:
    """With nothing in its place in the other: a verb anywhere, or a clause at the end."""
    befores, afters = {x.before for x in others}, {x.after for x in others}
    for words, before, after, lead, trail, _ in own:
        is_verb = is_finite(words[0]) and not lead and words[0].key != stem("states")
        is_clause = _JOINING.intersection(lead + trail) or lexicon.COPULAS.intersection(lead)
        if before not in befores and after not in afters and (is_verb or (is_clause and not after)):
            return True
    return False


def _adds_a_conjunct(a: Statement, b: Statement) -> bool:
    """Even one of old words, as in "Ann sued Raj, and Raj sued Ann"."""
    return bool({"and", "all"} & (a.marks - b.marks)) and len(a.sequence) > len(b.sequence) + 1
