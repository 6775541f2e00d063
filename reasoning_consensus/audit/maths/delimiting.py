"""Find the LaTeX in a text, and tell it from prices and from code."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

LONGEST = 2_000  # characters of one formula

_CLOSERS = {"$$": "$$", r"\[": r"\]", r"\(": r"\)", r"\\[": r"\\]", r"\\(": r"\\)"}
_OPENER = re.compile(
    r"(?P<code>```(?s:.*?)```|`[^`\n]++`)|\\\$"
    r"|(?P<paired>\$\$|\\\\?[(\[])"
    r"|(?<![a-zA-Z0-9])\$(?=(?P<inline>(?:\\.|[^$\\\n])++)\$(?!\d))"
    r"|\\begin\{(?P<environment>[a-zA-Z]++\*?)\}"
)
_COMMAND = re.compile(r"\\[a-zA-Z]{2}|\^\{")
_PROSE = re.compile(
    r"[\w.%] +[a-z]{2,}\b|\b[a-zA-Z]{2,} +\w"  # words
    r"|\A\d.*\s\Z"  # a price, and all up to the next dollar sign
    r"|[-+*/=,;:(\[] *\Z|\A\W*\Z"  # a loose end, or only signs
)

_BRACE_OR_SPACE = re.compile(r"\\.|[{}]|\s+")
_NOT_MATHS = re.compile(r"""\A\W*[^\W\d_]{2,}(?:[-'’]\w+)*\W*\Z|\A\w[:)]\Z|\A[(\[]?'|["`]|\*\*""")
# Without the article, bullet or word that leads into it, and the punctuation after it.
_TRIMMED = re.compile(r"(?:(?:[aAI*] |[a-zA-Z]{2,})(?=\\))?(?P<formula>.*[^\s.,;:?])?")


class Source(NamedTuple):
    start: int
    end: int
    latex: str  # without its delimiters
    is_display: bool = False


def sources(text: str) -> Iterator[Source]:
    """In order, and never overlapping. A formula holds no blank line, as in LaTeX."""
    done = at = 0
    while opener := _OPENER.search(text, at):
        source = _opened(text, opener)
        at = source.end if source else opener.end()
        if source or opener["code"]:
            yield from _bare(text, done, opener.start())
            done = at
        if source:
            yield source
    yield from _bare(text, done, len(text))


def _opened(text: str, opener: re.Match[str]) -> Source | None:
    start, inside = opener.span()
    if latex := opener["inline"]:
        is_maths = _is_formula(latex, is_quoted=text[start - 1 : start] == "'")
        return Source(start, inside + len(latex) + 1, latex) if is_maths else None
    environment = opener["environment"]
    closer = rf"\end{{{environment}}}" if environment else _CLOSERS.get(opener["paired"])
    if not closer or (close := text.find(closer, inside, inside + LONGEST)) < 0:
        return None
    end = close + len(closer)
    if "\n\n" in text[inside:close] or not text[inside:close].strip():
        return None
    if environment:
        return Source(start, end, text[start:end], is_display=True)
    return Source(start, end, text[inside:close], is_display=not closer.endswith(")"))


def _is_formula(latex: str, is_quoted: bool) -> bool:
    """Of what stands between two dollar signs, which may as well be two prices or a string."""
    if len(latex) > LONGEST:
        return False
    if _COMMAND.search(latex) and latex[0].isspace() == latex[-1].isspace():
        return True
    return not (is_quoted or _PROSE.search(re.sub(r"\\[a-zA-Z]+", "+0+", latex)))


def _bare(text: str, start: int, end: int) -> Iterator[Source]:
    """Formulas with no delimiters: what stands between the words of a line, if it has a command."""
    if not _COMMAND.search(text, start, end):
        return
    for line in re.compile(r".+").finditer(text, start, end):
        terms = _terms(text, *line.span())
        for is_maths, group in groupby(terms, lambda term: _may_be_maths(text[slice(*term)])):
            run = list(group)
            found = _TRIMMED.match(text, run[0][0], run[-1][1])
            if is_maths and found and _COMMAND.search(found["formula"] or ""):
                yield Source(*found.span("formula"), found["formula"])


def _terms(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The spans between the spaces that no brace encloses."""
    depth = 0
    for mark in _BRACE_OR_SPACE.finditer(text, start, end):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        if mark[0].isspace() and not depth:
            if start < mark.start():
                yield start, mark.start()
            start = mark.end()
    if start < end:
        yield start, end


def _may_be_maths(term: str) -> bool:
    if len(term) > LONGEST or "$" in term.replace(r"\$", ""):
        return False
    return not _NOT_MATHS.search(term.replace("\\", "0"))  # a command is no word
