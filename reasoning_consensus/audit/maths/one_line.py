"""A formula on one line, in Unicode's own signs, for where MathML has no room: (x + 1)/2, x²."""

import re

from reasoning_consensus.audit.maths.mathml import MathNode

_RAISED = dict(zip("0123456789+−()ni∘′*", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁿⁱ°′*", strict=True))
_LOWERED = dict(zip("0123456789+−=()aeijkmnx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑᵢⱼₖₘₙₓ", strict=True))
_ACCENTS = {
    "^": "\u0302",
    "~": "\u0303",
    "¯": "\u0305",
    "―": "\u0305",
    "˙": "\u0307",
    "→": "\u20d7",
}
_SPACED = set("=<>≤≥≠≈≡≢⇒⟹⇔⟺→×⋅·÷∈∉∪∩⊂⊆∧∨∣∼")
_SINGLE = re.compile(r"[\d.,]+|.[⁰¹²³⁴-⁹₀-₉′!]*")


def in_signs(terms: list[MathNode]) -> str:
    return " ".join(_row(terms).split()).replace("( ", "(")


def _row(terms: list[MathNode]) -> str:
    pieces = []
    for before, term, after in zip([None, *terms], terms, [*terms[1:], None], strict=False):
        piece = _term(term)
        if _is_fraction(term):  # 1/2x would read as 1/(2x), and 21/2 as ten and a half
            if _is_factor(after) or (before and before.text == "/"):
                piece = f"({piece})"
            elif _is_factor(before):
                piece = f" {piece}"
        pieces.append(piece)
    return "".join(pieces)


def _term(node: MathNode) -> str:
    if node.tag == "mspace":
        return " " * ("width" in node.attributes)
    if node.tag == "mo":
        is_spaced = node.text in _SPACED or node.attributes.get("form") == "infix"
        is_word = node.text.isalpha()
        return f" {node.text} " if is_spaced or is_word else node.text.replace(",", ", ")
    if not node.children:
        return f" {node.text} " if "class" in node.attributes else node.text
    if node.tag in ("mrow", "mstyle", "menclose", "mtd"):
        return _row(node.children)
    if node.tag == "msqrt":
        return f"√{_grouped(in_signs(node.children))}"
    return _built(node, [in_signs([child]) for child in node.children])


def _built(node: MathNode, parts: list[str]) -> str:
    match node.tag, parts:
        case "mfrac", [top, bottom]:
            is_choice = "linethickness" in node.attributes
            return f"{top} choose {bottom}" if is_choice else f"{_grouped(top)}/{_grouped(bottom)}"
        case "mroot", [base, index]:
            return f"{_script(index, _RAISED, '^')}√{_grouped(base)}"
        case "mover", [base, mark] if mark in _ACCENTS:
            return "".join(character + _ACCENTS[mark] for character in base)
        case "msup" | "mover", [base, high]:
            is_compound = node.children[0].tag in ("mfrac", "msqrt", "mroot") or " " in base
            return (_grouped(base) if is_compound else base) + _script(high, _RAISED, "^")
        case "msub" | "munder", [base, low]:
            return base + _script(low, _LOWERED, "_")
        case "msubsup" | "munderover", [base, low, high]:
            return base + _script(low, _LOWERED, "_") + _script(high, _RAISED, "^")
        case "mtable", rows:
            return "; ".join(rows)
    return " ".join(parts)


def _script(text: str, small: dict[str, str], sign: str) -> str:
    tight = text.replace(" ", "")
    if set(tight) <= small.keys():
        return "".join(map(small.__getitem__, tight))
    return f"{sign}{_grouped(text)} "


def _grouped(text: str) -> str:
    is_enclosed = text[:1] + text[-1:] == "()" and not re.search(r"\).*\(", text)
    return text if is_enclosed or _SINGLE.fullmatch(text) else f"({text})"


def _is_fraction(node: MathNode) -> bool:
    if node.tag in ("mrow", "mstyle") and len(node.children) == 1:
        return _is_fraction(node.children[0])
    return node.tag == "mfrac" and "linethickness" not in node.attributes


def _is_factor(node: MathNode | None) -> bool:
    return node is not None and (
        node.tag not in ("mo", "mspace", "mtext") or node.text in ("(", "/")
    )
