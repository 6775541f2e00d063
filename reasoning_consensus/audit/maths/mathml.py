"""One formula as the MathML that browsers draw. Only what is listed here reaches a page, so a
formula can hold no link, colour or markup, and can neither hide nor move its own text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from xml.etree.ElementTree import Element

from markupsafe import Markup

from reasoning_consensus.audit.maths.delimiting import LONGEST
from reasoning_consensus.audit.wording import visible
from reasoning_consensus.text.latex import restore_commands

_DEEPEST = 40  # elements

_TOKENS = {"mi", "mn", "mo", "mtext", "mspace"}
_ROWS = {"mrow", "mstyle", "msqrt", "menclose", "mtable", "mtr", "mtd"}
_PARTS = {"mfrac": 2, "mroot": 2, "msub": 2, "msup": 2, "munder": 2, "mover": 2}
_PARTS |= {"msubsup": 3, "munderover": 3}
_ATTRIBUTES = {
    name: re.compile(values)
    for names, values in {
        "accent displaystyle fence movablelimits stretchy": "true|false",
        "columnalign": "left|right",
        "form": "prefix|postfix",
        "linethickness": "0",
        "mathvariant": "normal|bold",
        "minsize maxsize width": r"[0-2](\.\d{1,4})?em",
        "notation": "box|updiagonalstrike|downdiagonalstrike|horizontalstrike",
    }.items()
    for name in names.split()
}
# A macro can multiply the work at each use, and the others would lose their arguments.
_REFUSED = re.compile(r"\\(?:def|newcommand|newenvironment|Declare|href|style|class|unicode|rule)")
_JSON_ESCAPED = re.compile(r"(?<!\\)\\\\[a-zA-Z]{2}")
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]{2}")
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"(?<!\\)%", r"\\%"),  # a model means a percentage, and never a comment
        (r"\^(-?\d+(?:\.\d+)?|\([^(){}]*\))", r"^{\1}"),  # and by 10^40 never 10⁴0
        (r"\\(begin|end)\{(?:align|aligned|eqnarray|gather|gathered)\*?\}", r"\\\1{align*}"),
        (r"\\(?:begin|end)\{equation\*?\}", ""),
        (r"\\not\s*=", r"\\neq "),
        (r"\\not\s*\\in\b", r"\\notin "),
        (r"\\not\s*\\(equiv|mid|subseteq)\b", r"\\n\1 "),
        (r"(?<=\d)(?:\{,\}|,\\!\s*|,)(?=\d{3}(?!\d))", r"\\text{,}"),
    )
]
_CHARACTER = re.compile(r"&#x([0-9A-Fa-f]{1,5});|\\([%$&#_{} ]|\xa0)")
_RELATIONS = set("=<>≤≥≠≈≡⇒⟹⇔⟺→")
_OPENING, _CLOSING = set("([{⟨⌊⌈"), set(")]}⟩⌋⌉")
_OPERAND_ENDS = _CLOSING | set("|!.…⋯∞")


@dataclass
class MathNode:
    tag: str
    text: str = ""
    children: list["MathNode"] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


class _Broken(ValueError):
    pass


@lru_cache(maxsize=4_096)
def parse(latex: str, is_display: bool) -> list[MathNode] | None:
    """The formula's terms, or None if it is broken, too large, or uses what is not listed."""
    from latex2mathml.converter import convert_to_element  # it reads a table of signs as it loads

    if len(latex) > LONGEST:
        return None
    latex = _respelled(latex)
    if _REFUSED.search(latex) or not _is_balanced(latex):
        return None
    try:
        [row] = convert_to_element(latex, display="block" if is_display else "inline")
        return _checked(row, depth=0).children or None
    except Exception:  # the converter's errors share no base, and some are its own IndexErrors
        return None


def markup(terms: list[MathNode], is_display: bool) -> Markup:
    """Browsers wrap no formula, so it is cut into several `math` elements where a line may end."""
    style = {"displaystyle": "true"} if is_display else {}
    return Markup().join(_written(MathNode("math", "", part, style)) for part in _wrappable(terms))


def _respelled(latex: str) -> str:
    latex = restore_commands(latex)
    if _JSON_ESCAPED.search(latex) and not _COMMAND.search(latex):
        latex = latex.replace("\\\\", "\\")
    for pattern, spelling in _RESPELLINGS:
        latex = pattern.sub(spelling, latex)
    return latex


def _is_balanced(latex: str) -> bool:
    steps = ((mark == "{") - (mark == "}") for mark in re.findall(r"\\.|[{}]", latex))
    depths = list(accumulate(steps, initial=0))
    return min(depths) == depths[-1] == 0


def _checked(element: Element, depth: int) -> MathNode:
    tag = element.tag
    text = _CHARACTER.sub(lambda m: m[2] or chr(int(m[1], 16)), element.text or "")
    is_whole = tag in _ROWS or len(element) == _PARTS.get(tag, 0 if tag in _TOKENS else None)
    is_unknown = re.search(r"\\[a-zA-Z]", text) or (tag, text) == ("mi", "&")
    if not is_whole or is_unknown or depth > _DEEPEST:
        raise _Broken
    attributes = {
        name: value
        for name, value in element.items()
        if name in _ATTRIBUTES and _ATTRIBUTES[name].fullmatch(value)
    }
    if element.get("linebreak"):
        attributes["width"] = "1em"
    if tag == "mi" and _is_operator(text):
        tag = "mo"
    children = [_checked(child, depth + 1) for child in element]
    if tag in _ROWS:
        _mark_forms(children)
    return MathNode(tag, visible(text), children, attributes)


def _is_operator(text: str) -> bool:
    return len(text) == 1 and (text in ":;·" or unicodedata.category(text) == "Sm")


def _mark_forms(row: list[MathNode]) -> None:
    """What TeX knows and a browser does not: the minus of `= -3` is a sign, `a/b` is tight, and
    the name of a function stands a little apart."""
    for before, node in zip([None, *row], row, strict=False):
        follows_operand = before and (before.tag != "mo" or before.text in _OPERAND_ENDS)
        if node.tag == "mo" and node.text in ("+", "−", "±"):
            node.attributes["form"] = "infix" if follows_operand else "prefix"
        elif node.tag == "mo" and node.text in ("/", "|", "∞", "∠", "△"):
            node.attributes |= {"lspace": "0", "rspace": "0"}
        elif node.tag == "mi" and len(node.text) > 1 and node.text.isalpha():
            node.attributes["class"] = "function"


def _wrappable(terms: list[MathNode]) -> Iterator[list[MathNode]]:
    start = depth = 0
    for end, term in enumerate(terms, start=1):
        if term.tag != "mo":
            continue
        depth = max(0, depth + (term.text in _OPENING) - (term.text in _CLOSING))
        is_sum = term.attributes.get("form") == "infix" and not depth
        if end < len(terms) and (is_sum or term.text in _RELATIONS or term.text in ",×⋅·"):
            # An operator that came last would be spaced as a postfix.
            yield [*terms[start:end], MathNode("mspace")]
            start = end
    yield terms[start:]


def _written(node: MathNode) -> Markup:
    attributes = Markup().join(Markup(' {}="{}"').format(*pair) for pair in node.attributes.items())
    inside = Markup().join([node.text, *map(_written, node.children)])
    return Markup("<{0}{1}>{2}</{0}>").format(node.tag, attributes, inside)
