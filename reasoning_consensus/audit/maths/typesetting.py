"""A whole text with its formulas set. A formula that cannot be set stays as it was written."""

import re
from collections.abc import Callable, Iterator

from markupsafe import Markup
from pydantic import BaseModel, Field

from reasoning_consensus.audit.maths import mathml
from reasoning_consensus.audit.maths.delimiting import Source, sources
from reasoning_consensus.audit.maths.one_line import in_signs
from reasoning_consensus.audit.wording import visible

Span = tuple[int, int]

MOST = 150_000  # characters of one text that are searched for formulas

# words.js has the same rule.
_QUOTED = re.compile(r"""(?<!\w)(['"])(.{1,500}?)\1(?!\w)""", re.DOTALL)
_HIDDEN_SPACE = re.compile(r"\s{2,}|\A\s|\s\Z|[^\S ]")
_PROSE = 12  # words; so many are a quotation, whose spacing is no point
_SIGNS = {"\t": "⇥", "\n": "↵"}


class Formula(BaseModel):
    span: Span = Field(description="Characters of the text, with the delimiters.")
    html: str = Field(description="MathML in a `span`. Its style sheet is `/page/maths.css`.")
    plain: str = Field(description="On one line, in Unicode.")


def formulas(text: str) -> list[Formula]:
    return [
        Formula(span=source[:2], html=_html(text, source, terms), plain=in_signs(terms))
        for source, terms in _parsed(text)
    ]


def typeset(text: str, verbatim: bool = False) -> Markup:
    """As HTML. A `verbatim` text is shown with its own spaces and lines, so none need marking."""
    shown = text if verbatim else spaced(text)
    pieces, done = [], 0
    for source, terms in _parsed(text):
        pieces += [visible(shown[done : source.start]), _html(text, source, terms)]
        done = source.end
    return Markup().join([*pieces, visible(shown[done:])])


def readable(text: str) -> str:
    """As plain text, with each formula on one line."""
    shown = spaced(text)
    pieces, done = [], 0
    for source, terms in _parsed(text):
        pieces += [shown[done : source.start], in_signs(terms)]
        done = source.end
    return "".join([*pieces, shown[done:]])


def spaced(text: str) -> str:
    """With ␣ for each space of a quoted string that a reader could not see or count."""

    def marked(quoted: re.Match[str]) -> str:
        if len(quoted[2].split()) >= _PROSE:
            return quoted[0]
        inside = _HIDDEN_SPACE.sub(
            lambda run: "".join(_SIGNS.get(space, "␣") for space in run[0]), quoted[2]
        )
        return quoted[1] + inside + quoted[1]

    return _QUOTED.sub(marked, text)


def widener(text: str) -> Callable[[Span], Span]:
    """Gives a function that grows a span of the text until it cuts no formula in two."""
    around = {at: found for found, _ in _parsed(text) for at in range(found.start + 1, found.end)}

    def widened(span: Span) -> Span:
        start, end = span
        return (
            around[start].start if start in around else start,
            around[end].end if end in around else end,
        )

    return widened


def _parsed(text: str) -> Iterator[tuple[Source, list[mathml.MathNode]]]:
    for source in sources(text[:MOST]):
        if terms := mathml.parse(source.latex, source.is_display):
            yield source, terms


def _html(text: str, source: Source, terms: list[mathml.MathNode]) -> Markup:
    return Markup('<span class="formula" dir="ltr" title="{}">{}</span>').format(
        visible(text[source.start : source.end]), mathml.markup(terms, source.is_display)
    )
