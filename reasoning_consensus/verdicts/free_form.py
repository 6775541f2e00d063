"""The free-form value that the words after a cue such as "the answer is" give."""

import re

from reasoning_consensus.text import latex
from reasoning_consensus.text.numbers import MAGNITUDES
from reasoning_consensus.text.sentences import opening_sentence
from reasoning_consensus.text.units import unit_symbol
from reasoning_consensus.verdicts import languages
from reasoning_consensus.verdicts.asides import PLACEHOLDER
from reasoning_consensus.verdicts.choices import (
    DECORATION,
    SEVERAL,
    Reading,
    Unclear,
)
from reasoning_consensus.verdicts.values import value_of

_NO_VALUE = re.compile(
    r"(?:not (?!\w+$)|unclear|unknown$|n/a$|as follows|the following|given by|n't|\W+$"
    rf"|(?:I|we) (?:do|can|am|are)\b|{languages.NO_VALUE}"
    # A judgement of an answer, which is none itself.
    r"|(?:(?:\w+ly|also|indeed|therefore|thus|still|quite|very) )?(?:(?:in)?(?:correct|consistent)"
    r"|(?:un)?reasonable|plausible|sensible|verified|confirmed|helpful|wrong|as expected|the same"
    r"|unchanged|based on|in line with)\b)",
    re.IGNORECASE,
)
_VALUE_LEAD = re.compile(
    r"(?:\*\*(?=[\s:])|\n> |[\s:：≈「]|```\w*\n|(?:therefore|thus|indeed|actually|still|simply),? "
    r"|\(?(?:approximately|about|roughly|exactly)\)? (?=[-−*$\\\d])"
    rf"|(?:{languages.ROUGHLY}|(?:{languages.LEAD_IN}) ?)(?=[-−*$\\\d :]))*+"
)
_NEXT_VALUE = r"[-−$\\(]*+(?:\d|[a-zA-Z]\S{0,4} ?=)"
_VALUE_END = re.compile(
    rf"(?<=\d):$|(?:;\s|；|\s[–—]\s)(?!{_NEXT_VALUE})|<[/|]|」|(?<=\S)\*\*(?: |$)"
    r"|(?<=\d), (?!(?:or|and|with|plus|remainder|rest|reste|resto|остаток|\w+creasing)\b)"
    r"(?=[a-zа-я]{2,}\b(?! ?[=(])|I )|(?<=\d) and (?=(?:we|I|it|that|this|so) )"
    r"|(?<=[\w$€]) \((?=[\d.,$]++ ?[-+*/×÷] [-+*/×÷\d.,$ ]++\)\.?$)"
    r"|(?<=\d) \((?=[^\W\d_]{2,} [^\W\d_]|(?:rounded|approx|gerundet|arrondi))"
    rf"|,? (?:because|since|{languages.BECAUSE})\b|, (?:so|which|as|but|not|rounded)\b"
    rf"|(?<=\d)，(?=[^\W\d_a-zA-Z余])|，(?:因|所以|即|也就|这|其中)|{languages.CLOSING_VERB}"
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
    rf"(?:[,;，]|,? ?(?:and|or|{languages.AND}|{languages.OR})) ?(?:\$|\\\(|\*\*)| ?= |-[a-z]"
)
_NEXT_WORD = re.compile(
    r"(?:[ $]|\\[ ,;)])*+(?:\\(?:text|mathrm)\{ ?)?(([^\W\d_²³]++)(?:/\w++)?(?:\^\d|[²³])?)"
)
_NAMED_LINE = r"(?:[-*•] )?\$?([a-zA-Z]\S{0,4} ?= ?[^\s=$]++)\$?,? *+(?:\r?\n|\Z)"
_NAMED_LINES = re.compile(rf"(?:{_NAMED_LINE}){{2,}}+")
_FIGURE = r"[-−+]?[$€£]?(?:\d[\d,./]*+|\\[dt]?frac\{\d++\}\{\d++\})"
_ALTERNATIVES = re.compile(
    rf"({_FIGURE}),? ?(?:or(?: maybe| perhaps| possibly)?|{languages.OR}) ?({_FIGURE})"
)
_WORKED_SUM = re.compile(rf"(?:[-+*/×÷^!()\d.,$ ]*+= ?)++({_FIGURE})")
_EXCLAIMED = re.compile(r"(\d++)!(?:\*\*)?(?=\Z| [A-Za-z]{2}| I | [^\w\s=*/×+-])")
_FACTORIALS = re.compile(
    r"\b(?:factorial|permutation|ordering|arrange)|[\dn]!(?: ?[-=/*×)}$]| [a-z])"
)


def read_value(phrase: str, before: str = "") -> Reading:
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


def _exclaimed(figure: str, before: str) -> Reading:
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
