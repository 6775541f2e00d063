"""What the words after a cue such as "the answer is" name: a choice, a value or nothing."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from functools import lru_cache

from reasoning_consensus.formats.answers import answer_key
from reasoning_consensus.records.questions import lettered


class Unclear(Enum):
    """The phrase gives several answers, or one that was not offered."""

    UNCLEAR = auto()


Reading = str | Unclear | None

_LATEX_WRAPPER = re.compile(r"\\(?:boxed|fbox|text(?:bf|it|rm)?|math(?:bf|rm))\s?\{")
_MARKUP = re.compile(r"__|[*`$\"“”]|\\[()\[\]]|\\(?= )|(?<!\w)['_]|['_](?!\w)|</?\w{1,12}>")
_DECORATION = re.compile("[✅✔✓☑👉➡🎯]\ufe0f?")
_LEAD_IN = re.compile(
    r"(?:\n> |[\s:=.…–—→]|-(?=\s)|(?:therefore|thus|then|clearly|indeed|actually|still|simply"
    r"|definitely|most likely|likely|probably|option|choice|letter)\b,?|,)*+",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"[(\[{]\s?(?P<bracketed>[A-Za-z]|[A-Z]{2})\s?(?:[)\]}]|(?=,| or | and |/))"
    # "A" and "I" are words too, and so is a small letter unless it is set off.
    r"|(?P<bare>[AI](?! (?!because|since|as\b|or\b|and\b|is\b)[a-z\d])|[B-HJ-Z]|[A-Z]{2}"
    r"|[a-z](?=\)|[.:]?\s*$|[.:] |,| or ))(?![A-Za-z\d'’+=^_]|[-.]\w| [=+] )\)?"
)
_ALTERNATIVE = re.compile(
    r"\s?(?:,? ?\(?(?:or|and/or|and)\b(?: maybe| perhaps| possibly)?|[,/&])\s?"
    r"|(?:(?!\b(?:not|than|unlike)\b)[^.;])*?, or (?=\([A-Z]\))",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"\s*+(?:$|[^\w\s]|(?:because|since|as|due|given|based|for|or|and|in this)\b)", re.IGNORECASE
)
_PREDICATE = re.compile(r" (?!because|since|or\b|and\b)[a-z]")
_SEVERAL = re.compile(r"(?:either|both|neither|one of|none of)\b", re.IGNORECASE)

_NO_VALUE = re.compile(
    r"(?:not (?!\w+$)|unclear|unknown$|as follows|the following|given by|n't|\W+$"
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
    r"(?<!\b[A-Z])(?<!\b(?:Mr|Dr|St|vs))(?<!\bv)[.!](?:\s|$)|[.!]$|;\s|\s[–—]\s"
    r"|,? (?:because|since)\b|, (?:so|which|as|but|not|rounded)\b|<[/|]"
    r"|(?<=\S)\*\*(?: |$)|(?<=\d) \((?=[a-z]{2,} [a-z])"
)
_QUOTED = r"b?'(?:[^'\\\n]|\\.)*+'" + r'|b?"(?:[^"\\\n]|\\.)*+"'
_STRING_LITERAL = re.compile(rf"(?:{_QUOTED})(?!\w)")
_LITERAL_PART = re.compile(rf"{_QUOTED}|[\[\](){{}}]")
_STRESSED_FIGURE = re.compile(
    r"(?!.*\b(?i:than|least|most|not|over|under|up to)\b)"
    r"[A-Z][A-Za-z' ]*+(?<= )\*\*(\W?\d[^*\n]*+)\*\*[a-z ]*+\."
)
_WRAPPED = re.compile(r"\*\*(.+?)\*\*|`+([^`]+)`|\$\$?([^$]+)\$(?!\d)|\\[(\[](.+?)\\[)\]]")


def read_choice(phrase: str, choices: Sequence[str]) -> Reading:
    """The choice that `phrase` opens with, by letter or by text."""
    line = _first_line(_plain(phrase))
    named = _opening_choice(line, tuple(choices))
    if named is None:
        return Unclear.UNCLEAR if _SEVERAL.match(line) else None
    verdict, rest = named
    key = answer_key(verdict, choices)
    if joined := _ALTERNATIVE.match(rest):
        other = _opening_choice(_first_line(rest[joined.end() :]), tuple(choices))
        if other and answer_key(other[0], choices) != key:
            # "B, and C is wrong" goes on to speak of another choice without giving it.
            is_remark = _PREDICATE.match(other[1]) and not re.search(r"\bor\b", joined[0])
            if not is_remark:
                return Unclear.UNCLEAR
    return verdict if key else Unclear.UNCLEAR


def read_value(phrase: str) -> Reading:
    """The free-form value that `phrase` opens with, out of its markup."""
    text = _VALUE_LEAD.sub("", _DECORATION.sub("", phrase), count=1)
    if wrapped := _WRAPPED.match(text) or _STRESSED_FIGURE.match(text):
        text = wrapped[wrapped.lastindex or 0].strip()
    if literal := _opening_literal(text):
        return literal
    line = _unwrap_latex(text.partition("\n")[0]).replace("{,}", ",").replace("\\$", "$")
    line = re.sub(r"(?<= )\*\*([^\s*][^*]*+)\*\*", r"\1", line)
    value = _VALUE_END.split(line, maxsplit=1)[0].strip().removesuffix("**").rstrip(". ")
    if _SEVERAL.match(value) or re.fullmatch(r"[-\d.,]++ or [-\d.,]++", value):
        return Unclear.UNCLEAR
    return value if value and not _NO_VALUE.match(value) else None


def _opening_choice(line: str, choices: tuple[str, ...]) -> tuple[str, str] | None:
    """The verdict that opens `line`, and the rest of the line."""
    found = _LETTER.match(line)
    written = (found["bracketed"] or found["bare"]).upper() if found else ""
    for key, wording in _wordings(choices):
        opening = line[: len(wording)]
        if opening.lower() != wording.lower() or not _CLAUSE_END.match(line, len(wording)):
            continue
        if re.match(r"[.,/^]\d", line[len(wording) :]) or (found and found.end() >= len(wording)):
            continue
        if sum(other.lower() == wording.lower() for _, other in _wordings(choices)) > 1:
            return opening, line[len(wording) :]  # only the exact spelling can tell twins apart
        choice = lettered(choices)[key].strip()
        return choice if answer_key(choice, choices) == key else key, line[len(wording) :]
    if found and (len(written) == 1 or answer_key(written, choices)):
        return written, line[found.end() :]
    return None


@lru_cache(maxsize=64)
def _wordings(choices: tuple[str, ...]) -> list[tuple[str, str]]:
    """Each choice's letter and plain text, longest first, so that none hides a longer one."""
    plain = {key: " ".join(_plain(text).split()) for key, text in lettered(choices).items()}
    wordings = [(key, text.removesuffix(".")) for key, text in plain.items() if text.strip(".")]
    return sorted(wordings, key=lambda item: -len(item[1]))


def _plain(text: str) -> str:
    return _MARKUP.sub("", _unwrap_latex(_DECORATION.sub("", text)))


def _first_line(text: str) -> str:
    lead_in = _LEAD_IN.match(text)
    start = lead_in.end() if lead_in else 0
    if text[start - 1 : start] == "." and text[start : start + 1].isdigit():
        start -= 1
    return " ".join(text[start:].partition("\n")[0].split())


def _unwrap_latex(text: str) -> str:
    """Drop commands such as \\boxed that only dress their argument."""
    while wrapper := _LATEX_WRAPPER.search(text):
        end = closing_brace(text, wrapper.end())
        text = text[: wrapper.start()] + text[wrapper.end() : end] + text[end + 1 :]
    return text


def closing_brace(text: str, start: int) -> int:
    """Where the brace that is open at `start` closes, or the end of the text."""
    depth = 1
    for brace in re.finditer(r"[{}]", text[start:]):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return start + brace.start()
    return len(text)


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
