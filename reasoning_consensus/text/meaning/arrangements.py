"""Undo the arrangements of a sentence that leave its meaning alone."""

from collections.abc import Container, Sequence
from itertools import dropwhile
from typing import Literal, NamedTuple

from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.tokens import Token

Connective = Literal["if", "iff", "unless", "when", "because"]

DOUBT = Token("function", "doubt", "doubt")
PASSIVE = Token("function", "passive", "passive")  # stands before a verb that was passive

# Each connective's link, and whether the clause after it is the one that is given.
_LINKS: dict[str, tuple[Connective, bool]] = {
    "if": ("if", True),
    "iff": ("iff", True),
    "unless": ("unless", True),
    "when": ("when", True),
    "because": ("because", True),
    "since": ("because", True),
    "onlyif": ("if", False),
    "implies": ("if", False),
    "so": ("because", False),
}
_BOUNDARIES = lexicon.SEPARATORS | lexicon.CONNECTIVES
_LEAD_INS = ("that", "and", "but", ",", ";")  # an "if" after these opens a sentence of its own
_PASSIVE_OPENERS = lexicon.COPULAS | {"get", "gets", "got"}
_OPENERS = lexicon.PREPOSITIONS | {"after", "before", "under", "during", "despite", "without"}
_SKIPPED = lexicon.NEGATIONS | lexicon.FILLERS | lexicon.COPULAS | lexicon.QUANTIFIERS


class Clauses(NamedTuple):
    main: list[Token]
    link: Connective | None
    given: list[Token]  # the condition or the reason


def split_clauses(tokens: list[Token]) -> Clauses:
    """Read "If P, Q", "Q if P" and "P only if Q" alike, each clause in the active voice."""
    tokens = list(dropwhile(lambda token: token.key in ("so", ",", "then"), _with_doubt(tokens)))
    at = _find(tokens, _LINKS)
    if at is None:
        return Clauses(_plain(tokens), None, [])

    link, introduces_given = _LINKS[tokens[at].key]
    other, introduced = tokens[:at], tokens[at + 1 :]
    opens = at == 0 or (
        tokens[at].key == "if" and other[-1].key in _LEAD_INS and _find(introduced, (",",))
    )
    if opens or _find(introduced, ("then",)) is not None:
        end = _clause_end(introduced)
        introduced, other = introduced[:end], other + introduced[end:]
    main, given = (other, introduced) if introduces_given else (introduced, other)
    return Clauses(_plain(main), link, _plain(given))


def _find(tokens: Sequence[Token], keys: Container[str], start: int = 0) -> int | None:
    places = range(start, len(tokens))
    return next((i for i in places if tokens[i].key in keys and tokens[i].kind == "function"), None)


def _with_doubt(tokens: list[Token]) -> list[Token]:
    """Reduce "we cannot tell if" to DOUBT, and "check if" to "check whether"."""
    result: list[Token] = []
    clause = 0
    knowing = negated = False
    for token in tokens:
        if knowing and negated and token.key in ("if", "whether", "that", "about", "regarding"):
            knower = [t for t in result[clause:] if t.is_term and t.text not in lexicon.DOUBT_FRAME]
            result[clause:] = [*knower, DOUBT]
            knowing = negated = False
        elif knowing and token.key == "if":
            result.append(Token("function", "whether", "whether"))
        else:
            result.append(token)
        if token.key in _BOUNDARIES or token.key == "that":
            clause, knowing, negated = len(result), False, False
        knowing |= token.text in lexicon.KNOWING or token.text in lexicon.DOUBTS
        negated |= token.key in lexicon.NEGATIONS or token.text in lexicon.DOUBTS
    return result


def _clause_end(tokens: list[Token]) -> int:
    """Where a sentence's opening clause ends."""
    for key in ("then", ","):
        if (at := _find(tokens, (key,))) is not None:
            return at
    subjects = lexicon.DETERMINERS | lexicon.PRONOUNS
    starts = [i for i, token in enumerate(tokens) if token.key in subjects or token.kind == "name"]
    middle = len(tokens) // 2
    return min((i for i in starts if i > 1), key=lambda i: abs(i - middle), default=middle)


def _plain(tokens: list[Token]) -> list[Token]:
    """Move an opening phrase to the end, and turn possessives and passives round."""
    if tokens and tokens[0].key == ",":
        tokens = tokens[1:]
    if tokens and tokens[0].text in _OPENERS and (comma := _find(tokens, (",",))):
        tokens = tokens[comma + 1 :] + tokens[comma : comma + 1] + tokens[:comma]
    return _active(_with_of(tokens))


def _with_of(tokens: list[Token]) -> list[Token]:
    """Turn the first "the tenant's rent" into "the rent of tenant"."""
    at = _find(tokens, ("'s",))
    if not at or at + 1 == len(tokens):
        return tokens
    if tokens[at + 1].kind == "name":
        return tokens  # one long name
    start, end = at - 1, at + 2
    while start and tokens[start].kind == tokens[start - 1].kind == "name":
        start -= 1
    if start > 1 and tokens[start - 2].key == "the" and tokens[start - 1].is_term:
        start -= 1  # "the police officer's report"
    if _find(tokens[: end + 2], lexicon.VERB_OPENERS, end) == end + 1 and tokens[end].is_term:
        end += 1  # "the firm's share price is"
    of = Token("function", "of", "of")
    is_definite = start and tokens[start - 1].key in lexicon.DETERMINERS
    the = [] if is_definite else [Token("function", "the", "the")]
    return [*tokens[:start], *the, *tokens[at + 1 : end], of, *tokens[start:at], *tokens[end:]]


def _active(tokens: list[Token]) -> list[Token]:
    """Turn "B is owed money by A" into "A owed B money", and mark a passive with no agent."""
    copula = _find(tokens, _PASSIVE_OPENERS)
    if copula is None:
        return tokens
    verb = copula + 1
    while verb < len(tokens) and (tokens[verb].key in _SKIPPED or tokens[verb].text.endswith("ly")):
        verb += 1
    if verb == len(tokens) or not is_participle(tokens[verb].text):
        return tokens

    start = copula
    while start and tokens[start - 1].kind == "function":
        start -= 1  # "must not" belongs with the verb
    group = [token for token in tokens[start : verb + 1] if token.key not in _PASSIVE_OPENERS]
    end = _find(tokens, lexicon.SEPARATORS - {"and", "or"}, verb) or len(tokens)
    agents = (i for i in range(verb, end - 1) if tokens[i + 1].kind != "number")
    by = next((i for i in agents if tokens[i].key == "by"), None)
    # Before a relative clause or an "or", there is no telling where the agent ends.
    if by is None or _find(tokens[:end], ("who", "or"), by) is not None:
        return [*tokens[:verb], PASSIVE, *tokens[verb:]]
    end = _find(tokens[:end], lexicon.PREPOSITIONS - {"of"}, by + 1) or end
    return tokens[by + 1 : end] + group + tokens[:start] + tokens[verb + 1 : by] + tokens[end:]


def is_participle(word: str) -> bool:
    return word.endswith("ed") or word in lexicon.IRREGULAR_VERBS
