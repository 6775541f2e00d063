"""What a step says of a question's choices."""

import re
from collections import Counter

from reasoning_consensus.records.questions import Question, lettered
from reasoning_consensus.text.words import is_denial, overlap, terms

_REWORDED = 0.8  # the overlap of a step's terms and a choice's
_CLOSE = 120  # characters at a question's end, where it asks
_SHORTEST = 3  # terms; a shorter choice is a value or a name, which any reason may hold

_NAMED = re.compile(r"(?i:option|choice|answer)[ _]?\(?([A-Z])\b|(?<!\w)\(([A-Z])\)")
_REPORTS = re.compile(r"\b(?:states|says|suggests|mentions|proposes|describes|claims|refers)\b")
_RULES = re.compile(
    r"\b(?:(?:in)?(?:correct|accurate|valid)\w*|true|false|wrong|best|most|not|rule[sd]? out"
    r"|eliminat\w+|aligns?|matches)\b",
    re.IGNORECASE,
)
_ON_AN_OPTION = re.compile(
    r"(?:(?:the |this )?(?:matches |correct |specific )*(?:option|choice|answer)s?(?: is)?[ _]\(?"
    r"(?-i:[A-Z]|\d)\b|none of the above"
    r"|(?:all )?(?:the )?other (?:options|choices)|\((?-i:[A-Z])\))",
    re.IGNORECASE,
)


def is_about_an_option(text: str) -> bool:
    """As "Option 2 is correct" is, which says nothing of the matter."""
    return bool(_ON_AN_OPTION.match(text))


class Choices:
    """They go by their letters."""

    def __init__(self, question: Question) -> None:
        self._texts = lettered(question.choices)
        self._terms = {letter: terms(text) for letter, text in self._texts.items()}
        self._offers = Counter(term for own in self._terms.values() for term in own)
        self._asked, self._close = terms(question.text), terms(question.text[-_CLOSE:])

    def rewords(self, text: str, letter: str) -> bool:
        own = self._terms.get(letter, frozenset())
        if len(own) < _SHORTEST or is_denial(text) != is_denial(self._texts[letter]):
            return False
        said = terms(text) - (self._asked - own)
        return min(len(said & own) / len(own), overlap(said, own)) >= _REWORDED

    def adds_to(self, text: str, letter: str) -> bool:
        """Whether it brings in anything that neither the choice nor the question's close has."""
        return bool(terms(text) - self._terms.get(letter, frozenset()) - self._close)

    def rules_on(self, text: str, letter: str) -> bool:
        """Whether it takes a stand on that choice, by its letter or by what sets it apart."""
        if _REPORTS.search(text) and not _RULES.search(text):
            return False
        if named := {a or b for a, b in _NAMED.findall(text)}:
            return letter in named
        own = self._terms.get(letter, frozenset())
        distinct = {term for term in own - self._asked if self._offers[term] < len(self._terms)}
        return bool(distinct) and 2 * len(distinct & terms(text)) > len(distinct)
