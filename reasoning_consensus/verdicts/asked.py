"""What kind of answer a question asks for, as far as its words show."""

import re
from collections.abc import Callable
from functools import lru_cache

from reasoning_consensus.verdicts import cue_words


def _worded(pattern: str) -> Callable[[str], bool]:
    compiled = re.compile(pattern, re.IGNORECASE)
    return lru_cache(maxsize=64)(lambda question: bool(compiled.search(question)))


a_count = _worded(rf"\bhow many\b|{cue_words.ASKS_A_COUNT}")
a_figure = _worded(
    r"\bhow (?:many|much|long|old|far|fast|tall|high|often)\b|\b(?:calculate|compute|evaluate)\b"
    r"|\b(?:what(?: is|'s| was| will be)|find|determine) (?:the|\w+'s|his|her|their) (?:\w+ )?"
    r"(?:total|sum|number|value|cost|price|area|probability|average|remainder)\b"
    rf"|{cue_words.ASKS_A_FIGURE}"
)
# Figures that are no quantities: version 3.10 is not 3.1.
a_label = _worded(
    r"\b(?:wh(?:at|ich)|give|state)\b[^.?]{0,25}?\b(?:version|bit string|(?:zip|postal|area) code"
    r"|blood pressure|time signature|section|paragraph|clause)\b(?<!cross.section)"
)
_an_order = _worded(
    r"\b(?:order|sort\w*|rank|arrange|respectively|coordinates|coefficients|output|print\w*"
    r"|(?:small|large|low|high|great|lea)\w*st to|(?:first|next|last) \w+ (?:terms|numbers|digits)"
    rf"|(?:find|of|for) \$?[a-z]\$? and \$?[a-z])\b|{cue_words.ASKS_AN_ORDER}"
)
_every_one = _worded(
    r"\b(?:solve|solutions?|roots?|zero(?:e?s)|all|which|\w*values|possible|factors|divisors|set"
    rf"|satisf\w+|such that|intercepts)\b|=|{cue_words.ASKS_FOR_ALL}"
)


def a_set(question: str) -> bool:
    return _every_one(question) and not _an_order(question)
