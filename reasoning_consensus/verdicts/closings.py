"""The value in a whole sentence, such as a closing "So there are **6** ways."."""

import re
from collections.abc import Sequence

from reasoning_consensus.text.figures import FIGURE
from reasoning_consensus.text.numbers import read_amount
from reasoning_consensus.text.sentences import sentences_of
from reasoning_consensus.text.units import CURRENCY_SIGNS, unit_symbol
from reasoning_consensus.verdicts import languages
from reasoning_consensus.verdicts.choices import read_choice
from reasoning_consensus.verdicts.free_form import read_value

_LONGEST = 600  # characters of a closing line

_ASKS_A_FIGURE = re.compile(
    r"\bhow (?:many|much|long|old|far|fast|tall|high|often)\b|\b(?:calculate|compute|evaluate)\b"
    r"|\b(?:what(?: is|'s| was| will be)|find|determine) (?:the|\w+'s|his|her|their) (?:\w+ )?"
    r"(?:total|sum|number|value|cost|price|area|probability|average|remainder)\b"
    rf"|{languages.ASKS_A_FIGURE}",
    re.IGNORECASE,
)
_UNSETTLED = re.compile(
    r"\b(?:not|no|never|than|least|most|up to|between|or|if|suppose|assume|maybe|perhaps|might"
    r"|could|let|let's|first|next|now|so far|need to|wait|step|but|however|for example)\b|n['’]t\b"
    rf"|{languages.NEGATION}|{languages.BOUND}|{languages.IF}|\s(?:{languages.OR})",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"[\W\d_]{0,6}(?:(?:so|therefore|thus|hence|in (?:total|all|conclusion)|altogether|overall"
    rf"|finally|we (?:find|conclude) that|there (?:are|is|were))\b|{languages.THEREFORE})",
    re.IGNORECASE,
)
_COURTESY = re.compile(r"(?:I )?hope (?:this|that)|(?:please )?let me know|feel free|\W*+\Z", re.I)
_STRESSED = re.compile(r"\*\*([^*\n]++)\*\*(?!:)(?<!:\*\*)")
_PREDICATE = re.compile(r"\b(?:is|are|was|were|ist|est|es|é) (?:the )?\Z|[是为は] ?\Z")
_QUANTITY = re.compile(
    rf"(?<![a-zA-Z\d_^\\{{])(?<!\w-)(?:[-−]?[{CURRENCY_SIGNS}]|(?<![\w)] )[-−]|(?<= )[-−])?"
    rf"{FIGURE.pattern}(?:/\d++)?(?![\d^]|st\b|nd\b|rd\b|th\b)"
)
_UNIT = re.compile(rf" ?([%°{CURRENCY_SIGNS}]|[^\W\d_]++(?:/[^\W\d_]++)?)(?![\w^])")


def asks_a_figure(question: str) -> bool:
    return bool(_ASKS_A_FIGURE.search(question))


def closing_verdict(reply: str, choices: Sequence[str], question: str) -> str | None:
    """Of a reply that states no verdict: the one value that its last sentence stresses or, where
    the question asks for a figure, the one figure that the sentence concludes."""
    lines = [line.strip() for line in reply[-3 * _LONGEST :].splitlines()]
    sentences = [s for line in lines for s in sentences_of(line) if not _COURTESY.match(s)]
    last = sentences[-1] if sentences else ""
    is_finished = last.rstrip("*").endswith((".", "!", "。", "！")) and len(last) <= _LONGEST
    if not is_finished or _UNSETTLED.search(last):
        return None
    stressed = list(_STRESSED.finditer(last))
    if len(stressed) == 1 and len(stressed[0][1].split()) <= 4:
        value, (start, end) = stressed[0][1], stressed[0].span()
        is_predicate = _PREDICATE.search(last[:start]) and len(last) - end <= 3
        if is_predicate or (not choices and _QUANTITY.match(value.lstrip("$"))):
            reading = read_choice(value, choices) if choices else read_value(value)
            return reading if isinstance(reading, str) else None
    is_drawn = not choices and (stressed or _CONCLUDES.match(last))
    return sole_figure(last, question) if is_drawn else None


def sole_figure(sentence: str, question: str) -> str | None:
    """The figure that the question asks for, with its unit, if the sentence leaves no doubt."""
    is_formula = re.search(r"[\\^√π]", sentence)
    if is_formula or not asks_a_figure(question) or _UNSETTLED.search(sentence):
        return None
    text = sentence.replace("**", "").rpartition("=")[2]
    figures = list(_QUANTITY.finditer(text))
    if len(figures) > 1:  # "In 7 hours she runs 50 miles" repeats a figure of the question
        given = set(FIGURE.findall(question))
        figures = [figure for figure in figures if figure[0].lstrip("$") not in given]
    if len(figures) != 1:
        return None
    start, end = figures[0].span()
    end = max(end, amount.end) if (amount := read_amount(text, start)) else end
    unit = _UNIT.match(text, end)
    return text[start : unit.end() if unit and unit_symbol(unit[1].partition("/")[0]) else end]
