"""Cut a sentence into tokens, with one spelling for each word and number."""

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, zip_longest
from operator import itemgetter
from typing import Literal, NamedTuple

from snowballstemmer.english_stemmer import EnglishStemmer  # type: ignore[import-untyped]

from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.meaning.notation import plain
from reasoning_consensus.text.numbers import NUMBER, by_value, read_number

Kind = Literal["function", "operator", "word", "name", "symbol", "number"]


class Token(NamedTuple):
    kind: Kind
    key: str  # equal for tokens that mean the same
    text: str

    @property
    def is_term(self) -> bool:
        return self.kind not in ("function", "operator")


_SIGNS = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "−": "-", "–": "-", "—": ",", "⁄": "/", "÷": "/"}
    | {"×": "*", "·": "*", "≈": "=", "≠": " not = ", "≥": ">=", "≤": "<=", "¬": " not "}
    | {"→": " implies ", "⇒": " implies ", "∧": " and ", "∨": " or ", "§": " section "}
    | {"∈": " in ", "∉": " not in ", "⊂": " subset of ", "⊆": " subset of ", "√": " sqrt "}
    | {"↔": " iff ", "⇔": " iff "}
)
_OPERATORS = {">": "greater", "<": "less", ">=": "atleast", "<=": "atmost", "==": "="}
# Longest first, and by first letter, since `re` would try every phrase at every word.
_PHRASES = "|".join(
    f"{letter}(?:{'|'.join(phrase[1:] for phrase in phrases)})"
    for letter, phrases in groupby(
        sorted(lexicon.RESPELLINGS, key=lambda phrase: (phrase[0], -len(phrase))), itemgetter(0)
    )
)
_RESPELLED = re.compile(rf"\b(?=\w)(?:{_PHRASES})\b(?!-)", re.IGNORECASE)
_CONTRACTION = re.compile(
    r"(?P<not>(?<!\bca)(?<!\bwo)(?<!\bsha)n't\b|!(?==))|(?<=\w)'(?:re|ve|ll|d|m)\b"
    r"|\b(?P<subject>it|he|she|that|there)'s\b",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    rf"(?P<number>{NUMBER})|(?P<word>[^\W\d]\w*(?:[+-](?![\w(]))?)|(?P<hyphen>(?<=\w)-(?=[^\W\d]{{2}}))"
    r"|(?P<operator>[<>=]=?|[*/+^-])|(?P<mark>[,;]|(?<=\w)'s\b|(?<=s)'(?= ))",
)
_COMPOUNDS = (
    (re.compile(r"\b(\w+)-free\b"), r"no \1"),
    (re.compile(r"(?<=\w{3})fold\b"), " fold"),
    (re.compile("[-=]>"), " implies "),
    (re.compile(r", or (?:about |approximately )(?=\d)"), ", or "),
)
_SHORT = ("go", "up")  # other words of two letters are function words or symbols
_NOT = Token("function", "not", "not")
_PREFIX = Token("function", "without", "un")
_NEGATED = re.compile(r"(?:un(?!der|i[^nm]|anim|cle)|non)(?=\w{3})")


def normalise(text: str) -> str:
    """Give quotes, dashes, formulas and logical signs their plain spelling."""
    return respell_signs(plain(text))


def respell_signs(text: str) -> str:
    """The rest of `normalise`, for a text whose formulas are plain already."""
    return text.translate(_SIGNS)


def tokenise(text: str) -> list[Token]:
    """`text` is normalised."""
    text = _CONTRACTION.sub(lambda m: " not " if m["not"] else f"{m['subject'] or ''} ", text)
    for pattern, spelling in _COMPOUNDS:
        text = pattern.sub(spelling, text)
    text = _RESPELLED.sub(_respell, " ".join(text.split()))
    tokens: list[Token] = []
    position = 0
    while match := _TOKEN.search(text, position):
        found, position = match[0], match.end()
        if number := read_number(text, match.start()):
            key, position = number
            if _ends_in_sign(tokens):
                tokens.pop()
                key = key[1:] if key.startswith("-") else f"-{key}"
            elif [token.key for token in tokens[-2:]] == [",", "or"]:
                tokens[-2:] = [Token("operator", "=", "=")]  # "3 times 2, or 6"
            tokens.append(Token("number", by_value(key), found))
        elif match["operator"] and found in _OPERATORS:
            tokens += _word(_OPERATORS[found], opening=True)
        elif match["operator"]:
            tokens.append(Token("operator", found, found))
        elif match["mark"]:
            tokens.append(Token("function", "'s" if found[0] == "'" else found, found))
        elif found in ("A", "a") and _is_letter(text, position, opening=match.start() == 0):
            tokens.append(Token("symbol", found, found))
        elif match["word"] and text.startswith("(", position):
            tokens.append(Token("symbol", found, found))  # a function's name
        elif match["word"]:
            tokens += _word(found, opening=not tokens)
    return list(_without_working(_with_predicates_negated(tokens)))


def terms_after(keys: Container[str], tokens: Sequence[Token]) -> Iterator[str]:
    """The key of the first term after each of these words."""
    pending = False
    for token in tokens:
        if token.is_term and pending:
            yield token.key
        pending = token.key in keys or (pending and not token.is_term)


def _with_predicates_negated(tokens: list[Token]) -> list[Token]:
    """The prefix of "it is unlawful" negates the claim; that of "an unlawful act", one word."""
    result: list[Token] = []
    for token, noun in zip_longest(tokens, tokens[2:]):
        if token != _PREFIX or (noun and noun.is_term):
            result.append(token)
        elif result[-1:] == [_NOT]:
            result.pop()  # "not unlawful"
        else:
            result.append(_NOT)
    return result


def _without_working(tokens: list[Token]) -> Iterator[Token]:
    """Shorten "the total is 2 + 3 = 5" to "the total is 5". A bare sum stays whole."""
    named = False
    for arithmetic, group in groupby(tokens, lambda token: token.kind in ("number", "operator")):
        run = list(group)
        if named and arithmetic and len(run) > 3 and run[-2].key == "=" and run[-1].is_term:
            if run[0].key == "=":
                run = run[-2:]
            elif run[0].is_term:
                run = run[-1:]
        named = named or any(token.is_term and not arithmetic for token in run)
        yield from run


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The key of a lower-case word, shared with its inflections and listed synonyms."""
    root = _root(lexicon.IRREGULAR_VERBS.get(word) or lexicon.IRREGULAR_NOUNS.get(word, word))
    return _SYNONYMS.get(root, root)


def _root(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))  # a stemmer has state, so threads cannot share one


_SYNONYMS = {_root(word): _root(standard) for word, standard in lexicon.SYNONYMS.items()}


def _ends_in_sign(tokens: list[Token]) -> bool:
    """As in "is minus five", but not "ten minus five"."""
    if not tokens or tokens[-1].text not in ("-", "negative"):
        return False
    return len(tokens) > 1 and tokens[-2].key in (*lexicon.COPULAS, *lexicon.PREPOSITIONS, "=")


def _respell(match: re.Match[str]) -> str:
    # A case-blind match also takes letters such as the dotless i, which no key holds.
    return lexicon.RESPELLINGS.get(match[0].lower(), match[0])


def _is_letter(text: str, end: int, opening: bool) -> bool:
    """Tell the "A" of "A owes B" from the article."""
    following = text[end : end + 30].split()
    if not following or not text[end].isspace() or (text[end - 1] == "A" and not opening):
        return True
    word = following[0]
    if word in lexicon.FUNCTION_WORDS:
        return word not in lexicon.FILLERS
    if opening and word.endswith(("s", "ed")):
        return any(len(other.strip(".,")) == 1 and other.isupper() for other in following)
    return word[0] in "=<>*/+-"


@lru_cache(maxsize=20_000)
def _word(text: str, opening: bool) -> Sequence[Token]:
    lower = text.lower()
    if lower == "may" and text[0] == "M" and not opening:
        return [Token("name", "May", text)]
    if lower in lexicon.FUNCTION_WORDS and text not in ("US", "NO", "IT", "AM"):
        return [Token("function", lower, lower)]
    if lower == "non":
        return [_PREFIX]
    if lower in lexicon.NEGATED_BY_PREFIX:
        return [_PREFIX, *_word(lower[2 + lower.startswith("dis") :], True)]
    if not text.isalpha() or not text[1:].islower() or (len(text) == 2 and lower not in _SHORT):
        return [Token("symbol", text, text)]
    if text[0].isupper() and not opening:
        return [Token("name", stem(lower), lower)]
    if lower not in lexicon.DOUBTS and (prefix := _NEGATED.match(lower)):
        rest = lower[prefix.end() :]
        return [_PREFIX, Token("word", stem(rest), rest)]
    if lower.endswith("less") and lower not in ("less", "bless", "regardless"):
        return [_PREFIX, Token("word", stem(lower[:-4]), lower[:-4])]
    return [Token("word", stem(lower), lower)]
