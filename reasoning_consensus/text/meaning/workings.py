"""The figures that a sentence gives, what it gives them for, and whether its sums are right."""

import ast
import bisect
import math
import operator
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache

from reasoning_consensus.text.meaning.notation import plain
from reasoning_consensus.text.meaning.statement import read_terms
from reasoning_consensus.text.numbers import with_decimals

_LONGEST = 1_000  # characters; more is data, and no line of working
_ROUNDING = 0.02  # of a figure: traces round their inputs differently

_FIGURE = re.compile(r"(?<![\w.^])(?<!\^[-(])(?<!\^\(-)(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?")
_GIVES = re.compile(r"[=≈≡]| (?:is|are|was|were|equals|be) ")
_NUMBER = r"\d+(?:\.\d+)?"
# Only a sum that stands by itself: no symbol, unit or further sign touches either end.
_SUM = re.compile(
    rf"(?:\A|(?<=[=≈:] )|(?<=[a-z]{{2}} )(?<!mod )(?<!log )(?<!ln )(?<!of )(?<!sin )(?<!cos ))"
    rf"(?P<sum>\(*{_NUMBER}\)*(?: ?[-+*/] ?\(*{_NUMBER}\)*){{1,12}}) ?[=≈] ?"
    rf"(?P<result>-?{_NUMBER})(?![\d%/^!(]|[.,]\d|[a-zπ]| ?[-+*/^%(]"
    r"| (?:mod|sqrt|x |rem|with|R |\d))"
)
_SIGN_IN_WORDS = re.compile(r"\b(?:plus|minus|times|by|over|mod|twice|half|less|squared)\b")
_UNITS = (60, 24, 12, 7, 3600)  # besides powers of ten: a result may be in another unit
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@lru_cache(maxsize=8192)
def figures(text: str) -> tuple[float, ...]:
    """In order, without signs, exponents and subscripts."""
    found = (float(figure.replace(",", "")) for figure in _FIGURE.findall(_typed(text)))
    return tuple(filter(math.isfinite, found))


class Figures:
    """A set in which a whole number is found exactly, and any other figure if one is near it."""

    def __init__(self, figures: Iterable[float]) -> None:
        self._sorted = sorted(set(figures))

    def __contains__(self, figure: float) -> bool:
        at = bisect.bisect_left(self._sorted, figure)
        return any(
            figure == other
            or (math.isclose(figure, other, rel_tol=_ROUNDING) and bool(figure % 1 or other % 1))
            for other in self._sorted[max(0, at - 1) : at + 1]
        )


@lru_cache(maxsize=8192)
def valuation(text: str) -> tuple[frozenset[str], str] | None:
    """The terms of what a sentence gives a value to, and the words of that value."""
    first, *rest = _GIVES.split(_typed(text))
    if not rest or not _FIGURE.search(rest[-1]):
        return None
    return read_terms(first), rest[-1].strip(" .")


def has_slip(text: str) -> bool:
    """Whether it holds plain arithmetic that is wrong, as "12 * 7 = 74" is."""
    typed = re.sub(r"(?<=\d),(?=\d{3}\b)", "", _typed(text))
    for found in _SUM.finditer(typed):
        with suppress(SyntaxError, ZeroDivisionError, OverflowError):
            worked, said = _worked(ast.parse(found["sum"], mode="eval").body), found["result"]
            last_place = 10.0 ** -len(said.partition(".")[2])
            is_exact = "." not in found[0] and "/" not in found["sum"] and "≈" not in found[0]
            room = 0 if is_exact else max(last_place, abs(worked) * _ROUNDING)
            if abs(worked - float(said)) > room and not _is_converted(worked, float(said)):
                return not _SIGN_IN_WORDS.search(typed)
    return False


def _is_converted(worked: float, said: float) -> bool:
    """As in "3/4 = 75 percent" and "2 * 30 = 1 hour"."""
    if not (worked and said):
        return False
    ratio = max(abs(worked / said), abs(said / worked))
    scales = (*_UNITS, 10 ** max(2, round(math.log10(ratio))))
    return any(math.isclose(ratio, scale, rel_tol=_ROUNDING) for scale in scales)


def _worked(node: ast.expr) -> float:
    match node:
        case ast.BinOp(left, sign, right):
            return float(_OPERATORS[type(sign)](_worked(left), _worked(right)))
        case ast.Constant(int() | float() as value):
            return float(value)
    raise SyntaxError


def _typed(text: str) -> str:
    return with_decimals(plain(text[:_LONGEST]))
