"""The free-form value after a cue such as "the answer is", or in a whole closing sentence."""

import re
from collections.abc import Sequence

from reasoning_consensus.text import latex
from reasoning_consensus.text.numbers import MAGNITUDES, read_amount
from reasoning_consensus.text.numerals import FIGURE
from reasoning_consensus.text.sentences import opening_sentence, sentences_of
from reasoning_consensus.text.units import CURRENCY_SIGNS, unit_symbol
from reasoning_consensus.text.words import terms
from reasoning_consensus.verdicts import asked, cue_words
from reasoning_consensus.verdicts.asides import PLACEHOLDER
from reasoning_consensus.verdicts.choices import (
    DECORATION,
    SEVERAL,
    ChoiceReading,
    Unclear,
    read_choice,
)
from reasoning_consensus.verdicts.values import is_wording, value_of

_NO_VALUE = re.compile(
    r"(?:not (?!\w+$)|unclear|unknown$|n/a$|as follows|the following|given by|n't|\W+$"
    rf"|(?:I|we) (?:do|can|am|are)\b|{cue_words.NO_VALUE}"
    # A judgement of an answer, which is none itself.
    r"|(?:(?:\w+ly|also|indeed|therefore|thus|still|quite|very) )?(?:(?:in)?(?:correct|consistent)"
    r"|(?:un)?reasonable|plausible|sensible|verified|confirmed|helpful|wrong|as expected|the same"
    r"|unchanged|based on|in line with)\b)",
    re.IGNORECASE,
)
_VALUE_LEAD = re.compile(
    r"(?:\*\*(?=[\s:])|\n> |[\s:：≈「]|```\w*\n|(?:therefore|thus|indeed|actually|still|simply),? "
    r"|\(?(?:approximately|about|roughly|exactly)\)? (?=[-−*$\\\d])"
    rf"|(?:{cue_words.ROUGHLY}|(?:{cue_words.LEAD_IN}) ?)(?=[-−*$\\\d :]))*+"
)
_NEXT_VALUE = r"[-−$\\(]*+(?:\d|[a-zA-Z]\S{0,4} ?=)"
_VALUE_END = re.compile(
    rf"(?<=\d):$|(?:;\s|；|\s[–—]\s)(?!{_NEXT_VALUE})|<[/|]|」|(?<=\S)\*\*(?: |$)"
    r"|(?<=\d), (?!(?:or|and|with|plus|remainder|rest|reste|resto|остаток|\w+creasing)\b)"
    r"(?=[a-zа-я]{2,}\b(?! ?[=(])|I )|(?<=\d) and (?=(?:we|I|it|that|this|so) )"
    r"|(?<=[\w$€]) \((?=[\d.,$]++ ?[-+*/×÷] [-+*/×÷\d.,$ ]++\)\.?$)"
    r"|(?<=\d) \((?=[^\W\d_]{2,} [^\W\d_]|(?:rounded|approx|gerundet|arrondi))"
    rf"|,? (?:because|since|{cue_words.BECAUSE})\b|, (?:so|which|as|but|not|rounded)\b"
    rf"|(?<=\d)，(?=[^\W\d_a-zA-Z余])|，(?:因|所以|即|也就|这|其中)|{cue_words.CLOSING_VERB}"
    r"|(?<=\d) (?:(?:in total|in all|altogether)$|Q\w*:)"
)
# After a whole number, an n or a bracket, it may be a factorial.
_STOP = re.compile(r"(?:[.。．！]|(?<![\dn)])!|(?<=[,.]\d)!|(?<=[,.]\d\d)!|(?<=[,.]\d{3})!)++\Z")
_QUOTED = r"b?'(?:[^'\\\n]|\\.)*+'" + r'|b?"(?:[^"\\\n]|\\.)*+"'
_STRING_LITERAL = re.compile(rf"(?:{_QUOTED})(?!\w)")
_LITERAL_PART = re.compile(rf"{_QUOTED}|[\[\](){{}}]")
_FORMULA_GOES_ON = re.compile(
    r" ?(?:[-+/^(\d=∪\\×·−√π²³]|(?:,|,? and|,? or) ?[(\[]|\*(?!\*(?!\w| \d)))"
    r"|[a-zA-Zα-ω]|(?<=\))!| (?:U|ln|log|sin|cos|tan|[b-z])\b"
)
_STRESSED_FIGURE = re.compile(
    r"(?!.*\b(?i:than|least|most|not|over|under|up to)\b)"
    r"[A-Z][A-Za-z' ]*+(?<= )\*\*(\W?\d[^*\n]*+)\*\*[a-z ]*+\."
)
_WRAPPED = re.compile(
    r"\*\*(.+?)\*\*|\*([^\s*]+)\*(?!\w)|`+([^`]+)`|\$\$?((?:\\\$|[^$])++)\$(?!\d)"
    r"|\\[(\[](.+?)\\[)\]]"
)
# "$2$ and $9$" is one value, and so is "$x$ = 5".
_GOES_ON = re.compile(
    rf"(?:[,;，]|,? ?(?:and|or|{cue_words.AND}|{cue_words.OR})) ?(?:\$|\\\(|\*\*)| ?= |-[a-z]"
)
_NEXT_WORD = re.compile(
    r"(?:[ $]|\\[ ,;)])*+(?:\\(?:text|mathrm)\{ ?)?(([^\W\d_²³]++)(?:/\w++)?(?:\^\d|[²³])?)"
)
_NAMED_LINE = r"(?:[-*•] )?\$?([a-zA-Z]\S{0,4} ?= ?[^\s=$]++)\$?,? *+(?:\r?\n|\Z)"
_NAMED_LINES = re.compile(rf"(?:{_NAMED_LINE}){{2,}}+")
_FIGURE = r"[-−+]?[$€£]?(?:\d[\d,./]*+|\\[dt]?frac\{\d++\}\{\d++\})"
_ALTERNATIVES = re.compile(
    rf"({_FIGURE}),? ?(?:or(?: maybe| perhaps| possibly)?|{cue_words.OR}) ?({_FIGURE})"
)
_WORKED_SUM = re.compile(rf"(?:[-+*/×÷^!()\d.,$ ]*+= ?)++({_FIGURE})")
_EXCLAIMED = re.compile(r"(\d++)!(?:\*\*)?(?=\Z| [A-Za-z]{2}| I | [^\w\s=*/×+-])")
_FACTORIALS = re.compile(
    r"\b(?:factorial|permutation|ordering|arrange)|[\dn]!(?: ?[-=/*×)}$]| [a-z])"
)

_LONGEST = 600  # characters of a closing line

_UNSETTLED = re.compile(
    r"\b(?:not|never|than|least|most|up to|between|or|if|suppose|assume|maybe|perhaps|might"
    r"|could|let|let's|so far|need to|wait|step|but|however|for example)\b|n['’]t\b"
    r"|\A\W*+(?:first|next|now)\b"
    rf"|{cue_words.NEGATION}|{cue_words.BOUND}|{cue_words.IF}|\s(?:{cue_words.OR})",
    re.IGNORECASE,
)
_CONCLUDES = re.compile(
    r"[\W\d_]{0,6}(?:(?:so|therefore|thus|hence|in (?:total|all|conclusion)|altogether|overall"
    rf"|finally|we (?:find|conclude) that)\b|{cue_words.THEREFORE})"
    rf"|.*(?:\b(?:in total|altogether)\b|(?-i:{cue_words.IN_ALL}))",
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


def read_value(phrase: str, before: str = "") -> ChoiceReading:
    """The value that `phrase` opens with, out of its markup. `before` is the trace up to it."""
    text = _VALUE_LEAD.sub("", DECORATION.sub("", latex.restore_commands(phrase)), count=1)
    if PLACEHOLDER.match(text):
        return None
    if lines := _NAMED_LINES.match(text):
        text = ", ".join(re.findall(_NAMED_LINE, lines[0]))
    is_formula = text.startswith(("\\", "$", "`"))
    wrapped = _WRAPPED.match(text) or _STRESSED_FIGURE.match(text)
    if wrapped and _GOES_ON.match(text, wrapped.end()):
        wrapped, text = None, _WRAPPED.sub(lambda part: part[part.lastindex or 0], text)
    elif wrapped:
        text = with_unit(wrapped[wrapped.lastindex or 0].strip(), text[wrapped.end() :])
    if literal := _opening_literal(text):
        return literal
    line = latex.unwrap(text.partition("\n")[0]).replace("\\$", "$").strip()
    line = re.sub(r"(?<= )\*\*([^\s*][^*]*+)\*\*", r"\1", line)
    if exclaimed := _EXCLAIMED.match(line):
        return f"{exclaimed[1]}!" if is_formula else _exclaimed(exclaimed[1], before)
    sentence = line if is_formula and wrapped else opening_sentence(line, after="it is by")
    value = _VALUE_END.split(_STOP.sub("", sentence), maxsplit=1)[0]
    value = _STOP.sub("", value.strip().removesuffix("**")).strip()
    either = _ALTERNATIVES.fullmatch(value)
    if SEVERAL.match(value) or (either and value_of(either[1]) != value_of(either[2])):
        return Unclear.UNCLEAR
    return without_sum(value) if value and not _NO_VALUE.match(value) else None


def with_unit(value: str, after: str) -> str:
    """The "5 mW" of "**5** mW", where markup holds only the figure."""
    word = _NEXT_WORD.match(after) if re.search(r"\d\}*+\Z", value) else None
    if word and word[2] != "A" and (unit_symbol(word[2]) or word[2].lower() in MAGNITUDES):
        return f"{value} {word[1]}"
    return value


def without_sum(value: str) -> str:
    """The figure of "2 + 3 = 5". Any other value stays as it is."""
    worked = _WORKED_SUM.fullmatch(value)
    return worked[1] if worked else value


def _exclaimed(figure: str, before: str) -> ChoiceReading:
    """In prose "5!" is a factorial or a cheer, and only the working can tell which."""
    if re.search(rf"(?<![\d.]){figure}(?:!(?= ?[-=/*×)}}$.,]| [a-z])| factorial)", before):
        return f"{figure}!"
    is_reached = len(figure) > 2 or re.search(rf"(?<![\d.]){figure}(?!\d)", before)
    return figure if is_reached and not _FACTORIALS.search(before) else Unclear.UNCLEAR


def _opening_literal(text: str) -> str | None:
    """A quoted string or a bracketed literal, whose full stops do not end the value."""
    if string := _STRING_LITERAL.match(text):
        return None if re.match(r",? (?:and|or) ['\"]", text[string.end() :]) else string[0]
    if not text.startswith(("[", "(", "{")):
        return None
    depth = 0
    for part in _LITERAL_PART.finditer(text):
        depth += (part[0] in "[({") - (part[0] in "])}")
        if not depth:
            goes_on = _FORMULA_GOES_ON.match(text, part.end())
            return None if goes_on else text[: part.end()]
    return None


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
