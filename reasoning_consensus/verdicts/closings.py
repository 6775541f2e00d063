"""The value in a whole sentence, such as a closing "So there are **6** ways."."""

import re
from collections.abc import Sequence

from reasoning_consensus.text import latex
from reasoning_consensus.text.figures import FIGURE
from reasoning_consensus.text.numbers import read_amount
from reasoning_consensus.text.sentences import sentences_of
from reasoning_consensus.text.units import CURRENCY_SIGNS, unit_symbol
from reasoning_consensus.text.words import terms
from reasoning_consensus.verdicts import asked, languages
from reasoning_consensus.verdicts.choices import read_choice
from reasoning_consensus.verdicts.free_form import read_value
from reasoning_consensus.verdicts.values import is_wording

_LONGEST = 600  # characters of a closing line

_UNSETTLED = re.compile(
    r"\b(?:not|never|than|least|most|up to|between|or|if|suppose|assume|maybe|perhaps|might"
    r"|could|let|let's|so far|need to|wait|step|but|however|for example)\b|n['’]t\b"
    r"|\A\W*+(?:first|next|now)\b"
    rf"|{languages.NEGATION}|{languages.BOUND}|{languages.IF}|\s(?:{languages.OR})",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"[\W\d_]{0,6}(?:(?:so|therefore|thus|hence|in (?:total|all|conclusion)|altogether|overall"
    rf"|finally|we (?:find|conclude) that)\b|{languages.THEREFORE})"
    rf"|.*(?:\b(?:in total|altogether)\b|(?-i:{languages.IN_ALL}))",
    re.IGNORECASE,
)
_COURTESY = re.compile(
    r"(?:I )?hope (?:this|that)|(?:please )?let me know|feel free|would you like|\W*+(?:note:|\Z)",
    re.IGNORECASE,
)
_STRESSED = re.compile(r"\*\*([^*\n]++)\*\*(?!:)(?<!:\*\*)")
_PREDICATE = re.compile(r"\b(?:is|are|was|were|ist|est|es|é) (?:the )?\Z|[是为は] ?\Z")
_QUANTITY = re.compile(
    rf"(?<![a-zA-Z\d_^\\{{])(?<!\w-)(?:[-−]?[{CURRENCY_SIGNS}]|(?<![\w)] )[-−]|(?<= )[-−])?"
    rf"{FIGURE.pattern}(?:/\d++)?(?![\d^]|st\b|nd\b|rd\b|th\b)"
)
_WORDS_THEN_FIGURE = re.compile(r"(?:(?:[^\W\d_]++ ){2}|[^\x00-\u2e7f]{2}).*\d")
_UNIT = re.compile(rf" ?([%°{CURRENCY_SIGNS}]|[^\W\d_]++(?:/[^\W\d_]++)?)(?![\w^])")


def closing_verdict(reply: str, choices: Sequence[str], question: str) -> str | None:
    """Of a reply that states no verdict: the one value that its last sentence stresses or, where
    the question asks for a figure, the one figure that the sentence concludes."""
    lines = [line.strip() for line in reply[-3 * _LONGEST :].splitlines()]
    sentences = [s for line in lines for s in sentences_of(line) if not _COURTESY.match(s)]
    last = sentences[-1] if sentences else ""
    is_finished = last.endswith((".", "!", "。", "！", "**"))
    if not is_finished or len(last) > _LONGEST or _UNSETTLED.search(last):
        return None
    stressed = list(_STRESSED.finditer(last))
    if len(stressed) == 1 and len(stressed[0][1].split()) <= 4:
        value, (start, end) = stressed[0][1], stressed[0].span()
        is_on_topic = _CONCLUDES.match(last) or terms(last[:start]) & terms(question)
        is_predicate = is_on_topic and _PREDICATE.search(last[:start]) and len(last) - end <= 3
        if is_predicate or (not choices and _QUANTITY.match(value.lstrip("$"))):
            reading = read_choice(value, choices) if choices else read_value(last[start:])
            return reading if isinstance(reading, str) else None
    figure = None if choices else sole_figure(last, question)
    is_drawn = stressed or _CONCLUDES.match(last)
    return figure if figure and (is_drawn or _answers(sentences, figure, question)) else None


def _answers(sentences: Sequence[str], figure: str, question: str) -> bool:
    """Whether the last sentence puts the working's last result into words, or gives a new count
    of what the question counts."""
    *working, last = sentences
    sums = [sentence.rpartition("=")[2] for sentence in working if "=" in sentence]
    is_result = sums and FIGURE.findall(sums[-1])[:1] == FIGURE.findall(figure)
    noun = re.search(r"(?i)\bhow many (\w+)", question)
    is_count = noun and f"{figure} {noun[1]}" in last and not is_given(figure, question)
    return "=" not in last and bool(is_result or is_count)


def is_given(figure: str, question: str) -> bool:
    return set(FIGURE.findall(figure)) <= set(FIGURE.findall(question))


def is_sentence_with_figure(verdict: str) -> bool:
    return bool(_WORDS_THEN_FIGURE.match(verdict)) and is_wording(verdict)


def sole_figure(sentence: str, question: str) -> str | None:
    """The figure that the question asks for, with its unit, if the sentence leaves no doubt."""
    sentence = latex.plain(sentence) if "\\" in sentence else sentence
    is_formula = re.search(r"[\\^√π]", sentence)
    if is_formula or not asked.a_figure(question) or _UNSETTLED.search(sentence):
        return None
    text = sentence.replace("**", "").rpartition("=")[2]
    figures = list(_QUANTITY.finditer(text))
    if len(figures) > 1:  # "In 7 hours she runs 50 miles" repeats a figure of the question
        figures = [figure for figure in figures if not is_given(figure[0], question)]
    if len(figures) != 1:
        return None
    start, end = figures[0].span()
    end = max(end, amount.end) if (amount := read_amount(text, start)) else end
    unit = _UNIT.match(text, end)
    return text[start : unit.end() if unit and unit_symbol(unit[1].partition("/")[0]) else end]
