"""What a free-form verdict stands for: a quantity, a formula, a set, a Python literal or words."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable, Sequence
from functools import lru_cache

from reasoning_consensus.text import latex
from reasoning_consensus.text.latex import split_outside_brackets
from reasoning_consensus.text.numerals import plain_figures
from reasoning_consensus.text.words import folded
from reasoning_consensus.verdicts.quantities import Value, quantity

_LONGEST_LITERAL = 10_000  # characters; Python's parser is not safe on unbounded input

_LONGEST = 1_000  # characters; a longer verdict is compared as text
_MOST_PARTS = 50  # commas and brackets, likewise

_SUPERSCRIPT = re.compile("[⁻⁺⁰¹²³⁴-⁹ⁿ]+")
_SUBSCRIPT = re.compile("[₀-₉]+")
_VULGAR_FRACTION = re.compile("[¼-¾⅐-⅞]")
_SIGNS = str.maketrans({"−": "-", "–": "-", "⁄": "/", "、": ",", "⩽": "≤", "⩾": "≥", "’": "'"})
_AS_BRACES = str.maketrans("([)]", "{{}}")
_DRESSING = re.compile(r"\A(?:\*\*|[*`「『《“„«]) ?(.+?) ?(?:\*\*|[*`」』》”“»])\Z")
_RESTATED = re.compile(r"(.+) \((?:or |[=≈~] ?)?([^()]++)\)")
_FOR_ALL = re.compile(
    r",? (?:for (?:all|every|each|any)|\\forall) "
    r"(?:\{[^{}]*+\}|,(?= ?[a-z]\b)|[^=<>≤≥≠,])*+(?=,|\Z)"
)
_EITHER = r"(?:[,;] ?| )(?:or|oder|ou|или) |(?<=\d) o |或|または|또는"
_LISTING = rf"{_EITHER}|(?:[,;] ?| )(?:and|und|et|и) |(?<=\d) [ye] (?=-?\d)|[,;]|和|(?<=\d)と"
_RELATION = r"<=|>=|[=≈∈<>≤≥≠]"
_NAME = re.compile(r"(?:[^\W\d_]|\\[a-z]++)(?:_(?:\w|\{[^{}]{1,12}\})|\d)?(?:\([^()]{1,12}\))?")
_NOUN = re.compile(r"[^\W\d_]{3,}(?: [^\W\d_]{2,}){0,3}")
_MATRIX = re.compile(r"\\begin\{([pb]matrix)\}(.*)\\end\{\1\}")
_STYLES = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\A[Tt]he (?=\S)", ""),
        (r"(?i)\b(?:(M)oun|(S)ain)t(?= )", r"\1\2t"),
        (r"(?<=\b[^\W\d_]{2})\.(?= )", ""),  # Mt. Kenya
        (r"(?<=\b[A-Z])\. ?(?=[A-Z]\b)|(?<=\b[A-Z]\.[A-Z])\.|(?<=\b[A-Z]\. [A-Z])\.", ""),  # U.K.
        (r"(?<=[a-zA-Z)])_(?:(\d)|\{(\d++)\})", r"\1\2"),  # H_2O
        (r"\^\{(\d?[-+])\}", r"\1"),  # an ion's charge
        (r"(?<=\d) ?[aA]\.?[mM]\b\.?", " am"),
        (r"(?<=\d) ?[pP]\.?[mM]\b\.?", " pm"),
        (r" ?([-+=<>≤≥≠:,;/^×(){}]) ?", r"\1"),
    )
]


def is_literal(written: str) -> bool:
    return _parsed(written.strip()) is not None


def literal_key(written: str) -> str | None:
    """One spelling for a literal, which keeps its case, inner spacing and type."""
    if not (tree := _parsed(written)):
        return None
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, ast.Set):
            node.elts.sort(key=ast.unparse)
        elif isinstance(node, ast.Dict) and node.keys:
            items = sorted(zip(node.keys, node.values, strict=True), key=_by_key)
            node.keys, node.values = [k for k, _ in items], [v for _, v in items]
    try:
        return ast.unparse(tree)
    except (ValueError, RecursionError):  # a huge number, or a deep one
        return None


def _parsed(written: str) -> ast.Expression | None:
    if len(written) > _LONGEST_LITERAL:
        return None
    try:
        # Models write stray backslashes, which the parser accepts with a warning.
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(written, mode="eval")
            ast.literal_eval(tree)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return tree


def _by_key(item: tuple[ast.expr | None, ast.expr]) -> str:
    return ast.unparse(item[0]) if item[0] else ""


@lru_cache(maxsize=10_000)
def value_of(verdict: str, ordered: bool = False) -> Value:
    """A list without brackets is a set, such as of an equation's roots. If it is `ordered`, it
    is a tuple wherever it can be one."""
    text = verdict.strip()
    if re.match(r"b?['\"]|[\[({].*['\"]", text, re.DOTALL):
        return Value(literal_key(text) or text)
    if _is_enclosed(text.rstrip(",")) and (key := literal_key(text)):
        return Value(key)
    parts = sum(map(text.count, ",;([")) + text.count("{") // 3
    if len(text) > _LONGEST or parts > _MOST_PARTS:
        return Value(" ".join(text.split()))
    text = _without_restatement(_plain(verdict))
    return _listed(text, ordered) or Value(_wording(text) or verdict.strip())


def is_wording(verdict: str) -> bool:
    """Whether it is only words, and no literal, quantity or formula."""
    return len(verdict) <= _LONGEST and verdict[0].isalpha() and not _listed(_plain(verdict), False)


def _plain(verdict: str) -> str:
    text = _SUBSCRIPT.sub(r"_{\g<0>}", _SUPERSCRIPT.sub(r"^{\g<0>}", verdict))
    text = unicodedata.normalize("NFKC", _VULGAR_FRACTION.sub(r" \g<0>", text)).translate(_SIGNS)
    text = _DRESSING.sub(r"\1", latex.plain(text).rstrip(".。 ")).rstrip(".。 ")
    text = re.sub(r"(?<=\d),-(?= ?[^\w\s(\\]|\Z)", "", text)  # 18,- €
    # Inside brackets a comma parts two numbers, as in (1,500).
    return text if re.search(r"[(\[]|\A\{", text) else plain_figures(text)


def _without_restatement(text: str) -> str:
    """The 3/4 of "3/4 (0.75)", which is no product."""
    found = _RESTATED.fullmatch(text)
    if not found or not (first := _related(found[1])) or first.has_variables:
        return text
    second = _related(found[2])
    is_decimal = re.fullmatch(r"\d*\.\d++ ?%?|\d++ ?%", found[2])
    return found[1] if is_decimal or (second and second.exact == first.exact) else text


def _listed(text: str, ordered: bool) -> Value | None:
    """One value or several. None if it is only words."""
    parts = split_outside_brackets(_FOR_ALL.sub("", text), _LISTING)[::2]
    found = [_related(half) for part in parts for half in _both_signs(part)]
    values = [value for value in found if value]
    if len(values) < len(found) or len(values) == 1:
        return found[0] if len(found) == 1 else None
    names = [value.name for value in values]
    if any(map(_is_interval, parts)) and re.search(_EITHER, text):
        pairs = zip(parts, values, strict=False)
        return _union([value if _is_interval(part) else _set([value]) for part, value in pairs])
    # Several unknowns make a tuple, and x_1 and x_2 are two roots.
    if len({re.sub(r"(?<=\D)_?\{?\d\}?\Z", "", name) for name in names if name}) > 1:
        is_each_once = len(set(names)) == len(names)
        return _tuple("()", sorted(values, key=lambda value: value.name)) if is_each_once else None
    are_alternatives = re.search(_EITHER, text) or "±" in text or all(names)
    if are_alternatives and len({value.exact for value in values}) == 1:
        return values[0]  # "3/4 or 0.75"
    return _tuple("()", values) if ordered and not are_alternatives else _set(values)


def _is_interval(text: str) -> bool:
    return bool(re.search("[<>≤≥∞]", text))


def _both_signs(text: str) -> list[str]:
    return [text.replace("±", sign) for sign in "+-"] if text.count("±") == 1 else [text]


def _related(text: str) -> Value | None:
    """An equation, an inequality, or a value that stands alone."""
    parts = split_outside_brackets(text, _RELATION)
    sides, signs = parts[::2], "".join(parts[1::2]).replace("<=", "≤").replace(">=", "≥")
    if not signs:
        return _term(text)
    if not signs.strip("<≤") or not signs.strip(">≥"):
        return _inequality(sides, signs)
    if signs.strip("=≈") and signs != "∈":
        return None
    is_named = bool(_NOUN.fullmatch(sides[0])) or all(map(_NAME.fullmatch, _items(sides[0])))
    values = [_term(side) for side in sides[is_named:]]
    if not (value := values[0]) or not all(values):
        return None
    exact = [v for v, sign in zip(values[1:], signs[is_named:], strict=True) if v and sign != "≈"]
    if any(other.figure != value.figure for other in exact):
        return Value(" = ".join(sorted(v.exact for v in values if v))) if not is_named else None
    return (exact or [value])[-1]._replace(name=_wording(sides[0]) if is_named else "")


def _inequality(sides: list[str], signs: str) -> Value | None:
    """Bounds on one unknown are an interval."""
    if signs[0] in ">≥":
        sides, signs = sides[::-1], signs[::-1].translate(str.maketrans(">≥", "<≤"))
    terms = [term for side in sides if (term := _term(side))]
    if len(terms) < len(sides):
        return None
    unknowns = [at for at, term in enumerate(terms) if term.has_variables]
    if len(unknowns) != 1 or not _NAME.fullmatch(name := sides[unknowns[0]]):
        return Value(" ".join([signs, *(term.exact for term in terms)]))
    if len(sides) == 2 and unknowns == [0]:
        terms, signs = [Value("-∞"), *terms], f"<{signs}"
    elif len(sides) == 2:
        terms, signs = [*terms, Value("∞")], f"{signs}<"
    elif len(sides) > 3 or unknowns != [1]:
        return None
    brackets = "(["[signs[0] == "≤"] + ")]"[signs[1] == "≤"]
    return _tuple(brackets, terms[::2])._replace(name=name)


def _term(text: str) -> Value | None:
    if text in ("∞", "+∞", "+ ∞", "-∞", "∅"):
        return Value(text.lstrip("+ "))
    if len(parts := split_outside_brackets(text, "∪")[::2]) > 1:
        return _all(parts, _union)
    if matrix := _MATRIX.fullmatch(text):
        rows = [row.strip() for row in matrix[2].split("\\\\") if row.strip()]
        rows = [f"({row.replace('&', ',')})" if "&" in row else row for row in rows]
        return _all(rows, lambda values: _tuple("()", values))
    if text.startswith("{") and _is_enclosed(text):
        return _all(_items(text), _set)
    if len(items := _items(text)) > 1:
        return _all(items, lambda values: _tuple(text[0] + text[-1], values))
    return quantity(text)


def _is_enclosed(text: str) -> bool:
    """Whether one pair of brackets holds it all."""
    return (
        text.startswith(("(", "[", "{"))
        and latex.closing_brace(text.translate(_AS_BRACES), 1) == len(text) - 1
    )


def _items(text: str) -> list[str]:
    return split_outside_brackets(text[1:-1], "[,;]")[::2] if _is_enclosed(text) else [text]


def _all(texts: Sequence[str], combine: Callable[[list[Value]], Value]) -> Value | None:
    values = [value for text in texts if (value := _term(text))]
    return combine(values) if values and len(values) == len(texts) else None


def _tuple(brackets: str, values: Sequence[Value]) -> Value:
    return Value(brackets[0] + ", ".join(value.exact for value in values) + brackets[1])


def _set(values: Sequence[Value]) -> Value:
    return _tuple("{}", sorted(values, key=lambda value: value.exact))


def _union(values: Sequence[Value]) -> Value:
    return Value(" ∪ ".join(sorted(value.exact for value in values)))


def _wording(text: str) -> str:
    """Words without the differences that are only style."""
    for pattern, spelling in _STYLES:
        text = pattern.sub(spelling, text)
    return folded(text)
