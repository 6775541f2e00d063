"""The free-form value that the words after a cue such as "the answer is" give."""

import ast
import re
import warnings

from reasoning_consensus.verdicts.asides import PLACEHOLDER
from reasoning_consensus.verdicts.choices import (
    DECORATION,
    SEVERAL,
    Reading,
    Unclear,
    unwrap_latex,
)

_LONGEST_LITERAL = 10_000  # characters; Python's parser is not safe on unbounded input

_NO_VALUE = re.compile(
    r"(?:not (?!\w+$)|unclear|unknown$|n/a$|as follows|the following|given by|n't|\W+$"
    r"|(?:I|we) (?:do|can|am|are)\b"
    # A judgement of an answer, which is none itself.
    r"|(?:(?:\w+ly|also|indeed|therefore|thus|still|quite|very) )?(?:(?:in)?(?:correct|consistent)"
    r"|(?:un)?reasonable|plausible|sensible|verified|confirmed|helpful|wrong|as expected|the same"
    r"|unchanged|based on|in line with)\b)",
    re.IGNORECASE,
)
_VALUE_LEAD = re.compile(
    r"(?:\*\*(?=[\s:])|\n> |[\s:≈]|```\w*\n|(?:therefore|thus|indeed|actually|still|simply),? "
    r"|\(?(?:approximately|about|roughly|exactly)\)? (?=[-−*$\\\d]))*+"
)
_VALUE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|vs))(?<!\bv)(?:\.|(?<!\d)!|(?<=[,.]\d\d)!)(?:\s|$)"
    r"|\.$|(?<![\dn)])!$|(?<=[,.]\d)!$|(?<=[,.]\d{3})!$|(?<=\d):$|;\s|\s[–—]\s"
    r"|(?<=\d)(?:, (?!or |and )(?=[a-z]{2,} [a-z]|I )| and (?=(?:we|I|it|that|this|so) ))"
    r"|(?<=\d) \((?=[\d.,$]++ ?[-+*/×÷][-+*/×÷\d.,$ ]++\)\.?$)"
    r"|,? (?:because|since)\b|, (?:so|which|as|but|not|rounded)\b|<[/|]"
    r"|(?<=\d) (?:in total|in all|altogether)(?=\.|$)"
    r"|(?<=\S)\*\*(?: |$)|(?<=\d) \((?=[a-z]{2,} [a-z])"
)
_QUOTED = r"b?'(?:[^'\\\n]|\\.)*+'" + r'|b?"(?:[^"\\\n]|\\.)*+"'
_STRING_LITERAL = re.compile(rf"(?:{_QUOTED})(?!\w)")
_LITERAL_PART = re.compile(rf"{_QUOTED}|[\[\](){{}}]")
_STRESSED_FIGURE = re.compile(
    r"(?!.*\b(?i:than|least|most|not|over|under|up to)\b)"
    r"[A-Z][A-Za-z' ]*+(?<= )\*\*(\W?\d[^*\n]*+)\*\*[a-z ]*+\."
)
_WRAPPED = re.compile(
    r"\*\*(.+?)\*\*|\*([^\s*]+)\*(?!\w)|`+([^`]+)`|\$\$?((?:\\\$|[^$])++)\$(?!\d)"
    r"|\\[(\[](.+?)\\[)\]]"
)
_FIGURE = r"[-−+]?[$€£]?(?:\d[\d,./]*+|\\[dt]?frac\{\d++\}\{\d++\})"
_ALTERNATIVES = re.compile(rf"{_FIGURE},? or (?:maybe |perhaps |possibly )?{_FIGURE}")
# One unknown, or a sum worked out. "y = 2x" and "x + y = 5" are answers as they stand.
_SOLVED = re.compile(
    rf"(?:(?:[A-Za-z](?:_\{{?\w\}}?)?|\\[a-z]++) ?= ?)?(?:[-+*/×÷^!()\d.,$ ]*+= ?)*+({_FIGURE})"
)
_FIGURE_SPACE = re.compile(r"(?<=\d)(?:\\,|,\\!|\{,\}|[\u00a0\u2009\u202f])(?=\d{3})")
_EXCLAIMED = re.compile(r"(\d++)!(?:\*\*)?(?=\Z| [A-Za-z]{2}| I | [^\w\s=*/×+-])")
_FACTORIALS = re.compile(
    r"\b(?:factorial|permutation|ordering|arrange)|[\dn]!(?: ?[-=/*×)}$]| [a-z])"
)


def read_value(phrase: str, before: str = "") -> Reading:
    """The value that `phrase` opens with, out of its markup. `before` is the trace up to it."""
    text = _VALUE_LEAD.sub("", DECORATION.sub("", phrase), count=1)
    if PLACEHOLDER.match(text):
        return None
    is_formula = text.startswith(("\\", "$", "`"))
    if wrapped := _WRAPPED.match(text) or _STRESSED_FIGURE.match(text):
        text = wrapped[wrapped.lastindex or 0].strip()
    if literal := _opening_literal(text):
        return literal
    line = unwrap_latex(_FIGURE_SPACE.sub(",", text.partition("\n")[0])).replace("\\$", "$")
    line = re.sub(r"(?<= )\*\*([^\s*][^*]*+)\*\*", r"\1", line.replace("{,}", ","))
    line = re.sub(r"\A(?:US)?([$€£]) ?(?=\d)", r"\1", line.strip())
    if exclaimed := _EXCLAIMED.match(line):
        return f"{exclaimed[1]}!" if is_formula else _exclaimed(exclaimed[1], before)
    value = _VALUE_END.split(line, maxsplit=1)[0].strip().removesuffix("**").rstrip(". ")
    if SEVERAL.match(value) or _ALTERNATIVES.fullmatch(value):
        return Unclear.UNCLEAR
    return solution(value) if value and not _NO_VALUE.match(value) else None


def solution(value: str) -> str:
    """The figure of "x = 5" or "2 + 3 = 5". Any other value stays as it is."""
    solved = _SOLVED.fullmatch(value)
    return solved[1] if solved else value


def _exclaimed(figure: str, before: str) -> Reading:
    """In prose "5!" is a factorial or a cheer, and only the working can tell which."""
    if re.search(rf"(?<![\d.]){figure}(?:!(?= ?[-=/*×)}}$.,]| [a-z])| factorial)", before):
        return f"{figure}!"
    is_reached = len(figure) > 2 or re.search(rf"(?<![\d.]){figure}(?!\d)", before)
    return figure if is_reached and not _FACTORIALS.search(before) else Unclear.UNCLEAR


def is_literal(written: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.literal_eval(written.strip()[:_LONGEST_LITERAL])
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return False
    return True


def _opening_literal(text: str) -> str | None:
    """A quoted string or a bracketed literal, whose full stops do not end the value."""
    if string := _STRING_LITERAL.match(text):
        return string[0]
    if not text.startswith(("[", "(", "{")):
        return None
    depth = 0
    for part in _LITERAL_PART.finditer(text):
        depth += (part[0] in "[({") - (part[0] in "])}")
        if not depth:
            goes_on = re.match(r" ?(?:[-+/^(\d]|\*(?!\*(?!\w| \d)))", text[part.end() :])
            return None if goes_on else text[: part.end()]
    return None
