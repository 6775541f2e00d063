"""What a formula is worth, so that two ways of writing it can be told to be equal.

latex2sympy2-extended, the parser of `math-verify`, gives a tree, and mpmath its value. A formula
with variables is known by its values at two fixed points. Each formula is thus read alone, where a
comparison of pairs could depend on their order. Nothing is simplified or run as code, and sizes
are checked before each step, so no time limit is needed and every machine reads alike.
"""

import math
import re
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

from reasoning_consensus.records.ids import digest
from reasoning_consensus.text.latex import GREEK, closing_brace

_LONGEST = 300  # characters
_DEEPEST = 6  # brackets; the parser's time grows steeply with them, and with bars
_MOST_BARS = 4
_LARGEST = 12_000  # bits of any number on the way: about 3,600 digits
_WORKING, _COMPARED = 300, 200  # digits
_WIDEST_SUM = 500  # bits between the terms of an inexact sum, past which the lesser would be lost

_FUNCTIONS = "sqrt|(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|cot|sec|csc|exp|log|ln"
_COMMANDS = re.compile(
    rf"\\(?:{_FUNCTIONS}|{'|'.join(GREEK)}|frac|binom|ell|[lr](?:floor|ceil))(?![a-zA-Z])"
)
_SIGNS = str.maketrans(
    {"×": "*", "·": "*", "⋅": "*", "÷": "/", "⁄": "/", "√": r"\sqrt "}
    | {letter: rf"\{name} " for name, letter in GREEK.items()}
)
_RESPELLINGS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\*\*", "^"),
        (rf"(?<![\\a-zA-Z])({_FUNCTIONS}|pi)(?![a-zA-Z])", r"\\\1 "),
        (r"(?<![\w.])\.(?=\d)", "0."),
        (r"(?<=\d)[eE]([-+]?\d++)", r"*10^{\1}"),
        (r"(\^|\\sqrt) *+(-?[\d.]++|\\pi|-?[a-zA-Z])", r"\1{\2}"),
        (r"\\frac *+(\d)", r"\\frac{\1}"),
        (r"(\\frac *+\{[^{}]*+\}) *+(\d)", r"\1{\2}"),
        # Mixed numbers, and products that the parser would take for them.
        (r"(?<![\w.^/])(\d++) *+(\\frac *+\{\d++\} *+\{\d++\}|(?<= )\d++/\d++)", r"(\1+\2)"),
        (r"(?<![\w.])([\d.]++) *+(?=\()|(?<=\)) *+(?=[(\d])", r"\1*"),
        (r"(?<![\\a-zA-Z])d *+(?=[a-zA-Z])", "d*"),  # no differential
        (r"\\gamma", r"g_{0}"),  # no gamma function
        (r"I", r"\\iota "),  # a current, whose power the parser would drop
        (r"([\d.]++) ?°", r"(\1*\\pi /180)"),
    )
]
_BRACKETED_ARGUMENT = re.compile(r"(\^|\\sqrt) *+\(")
_ALLOWED = re.compile(r"[-+*/^_!|().\[\]{}\\ \da-zA-Z]++", re.ASCII)
_NO_FORMULA = re.compile(
    r"[a-zA-Z]{4}|(?<!\S)[a-zA-Z]{3}(?!\S)|[A-Z](?:_\w|_\{\w++\})?[A-Z]|[a-zA-Z]\d"  # words, H_2O
    r"|\d_|!!|\^\{[^{}]*+\}\^"  # a base, a double factorial, and a tower with no brackets
    r"|\^\{[A-Z]\}|\d[spdf]\^\{\d++\} *+\d[spdf]|sp\^\{\d\} *+d|d\*sp"  # alleles and orbitals
    r"|d\*[a-zA-Z]\}? *+[/{] *+d\*[a-zA-Z]"  # a derivative
)
_IN_MPMATH = {
    name: name
    for name in "sin cos tan cot sec csc asin acos atan sinh cosh tanh exp log".split()  # noqa: SIM905
} | {"Abs": "fabs", "floor": "floor", "ceiling": "ceil"}
_STEPPED = ("Abs", "floor", "ceiling")  # two points cannot tell where these turn or jump

_lock = threading.Lock()  # the parser's caches and mpmath's precision are shared


class _Unreadable(ValueError):
    pass


@lru_cache(maxsize=10_000)
def formula_value(formula: str) -> Fraction | str | None:
    """A rational number, or else a text that equal formulas share: "≈1.41421356237 #5f0c…" for a
    constant, and "#5f0c…" with variables. None for no formula, or one too large to work out.

    `formula` has been through `latex.plain`, and holds no relation, list or unit.
    """
    latex = _as_latex(formula) if len(formula) <= _LONGEST else None
    if not latex:
        return None
    with _lock:
        try:
            tree = _parse(latex)
            return _identity([_Point(sign).value(tree) for sign in (1, -1)])
        except (ArithmeticError, ValueError):
            return None


def in_radians(degrees: Fraction) -> Fraction | str:
    """The value of the formula that gives this angle, such as \\pi/6 for 30."""
    with _lock:
        return _identity([_inexact(degrees) * _mp().pi / 180] * 2)


def _as_latex(formula: str) -> str | None:
    latex = formula.translate(_SIGNS)
    for pattern, spelling in _RESPELLINGS:
        latex = pattern.sub(spelling, latex)
    while opening := _BRACKETED_ARGUMENT.search(latex):
        end = closing_brace(latex.translate(str.maketrans("()", "{}")), opening.end())
        inside = latex[opening.end() : end]
        latex = f"{latex[: opening.start()]}{opening[1]}{{{inside}}}{latex[end + 1 :]}"
    rest = _COMMANDS.sub("+", latex)
    depths = accumulate((c in "([{") - (c in ")]}") for c in latex)
    if not _ALLOWED.fullmatch(rest) or "\\" in rest or _NO_FORMULA.search(rest):
        return None
    return latex if max(depths) <= _DEEPEST and latex.count("|") <= _MOST_BARS else None


def _parse(latex: str) -> Any:
    # Imported here, since it takes most of a second and most answers are no formulas.
    import sympy
    from latex2sympy2_extended.latex2sympy2 import ConversionConfig, latex2sympy

    config = ConversionConfig(lowercase_symbols=False)
    try:
        with sympy.evaluate(False):
            return latex2sympy(latex, normalization_config=None, conversion_config=config)
    except Exception as error:  # the parser raises a plain Exception for what it cannot read
        raise _Unreadable from error


@cache
def _mp() -> Any:
    import mpmath

    context = mpmath.mp.clone()
    context.dps = _WORKING
    return context


class _Point:
    """Gives each variable a value of one sign, and each tree its value there: a Fraction while
    that is exact, and else one of mpmath's numbers."""

    def __init__(self, sign: int) -> None:
        self._sign = sign

    def value(self, node: Any) -> Any:
        value = self._worked_out(node)
        if isinstance(value, Fraction):
            bits = max(value.numerator.bit_length(), value.denominator.bit_length())
        else:
            bits = abs(_mp().mag(value)) if value else 0
        if not bits <= _LARGEST:  # nor is an undefined value
            raise _Unreadable
        return value

    def _worked_out(self, node: Any) -> Any:
        mp, kind = _mp(), type(node).__name__
        if getattr(node, "is_Rational", False):
            return Fraction(node.p, node.q)
        constants: dict[str, Callable[[], Any]] = {
            "Float": lambda: Fraction(str(node)),
            "Pi": lambda: +mp.pi,
            "Exp1": lambda: +mp.e,
            "Symbol": lambda: mp.j if node.name == "i" else self._unknown(node.name),
        }
        if kind in constants:
            return constants[kind]()
        values = [self.value(argument) for argument in getattr(node, "args", ())]
        if kind in ("Add", "Mul", "Pow"):
            return {"Add": _sum, "Mul": _product, "Pow": _power}[kind](*values)
        is_constant = values and not node.free_symbols
        if kind in ("factorial", "binomial"):
            return _counted(*values) if is_constant else getattr(mp, kind)(*map(_small, values))
        if kind in _IN_MPMATH and (is_constant or kind not in _STEPPED):
            return _rounded(getattr(mp, _IN_MPMATH[kind])(*map(_small, values)))
        if kind in _STEPPED or (len(kind) == 1 and values):
            return self._unknown(kind, *(_digits(abs(v) if kind == "Abs" else v) for v in values))
        raise _Unreadable

    def _unknown(self, *name: str) -> Any:
        """Between 1 and 2 in size, and the same wherever the name appears."""
        share = _mp().mpf(int(digest(*name, self._sign, length=16), 16)) / 16**16
        return self._sign * _mp().sqrt(1 + 3 * share)


def _inexact(value: Any) -> Any:
    return _mp().mpf(value.numerator) / value.denominator if isinstance(value, Fraction) else value


def _small(value: Any) -> Any:
    if abs(value) > 10**9:
        raise _Unreadable
    return _inexact(value)


def _sum(*terms: Any) -> Any:
    if all(isinstance(term, Fraction) for term in terms):
        return sum(terms)
    mp, terms = _mp(), tuple(map(_inexact, terms))
    sizes = [mp.mag(term) for term in terms if term] or [0]
    if max(sizes) - min(sizes) > _WIDEST_SUM:
        raise _Unreadable
    return _rounded(mp.fsum(terms), scale=mp.ldexp(1, max(sizes)))


def _product(*factors: Any) -> Any:
    if all(isinstance(factor, Fraction) for factor in factors):
        return math.prod(factors)
    return _mp().fprod(map(_inexact, factors))


def _power(base: Any, exponent: Any) -> Any:
    if isinstance(base, Fraction) and isinstance(exponent, Fraction):
        size = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
        if size * abs(exponent) > _LARGEST:
            raise _Unreadable
        if exponent.denominator == 1:
            return base**exponent.numerator
        if base < 0 and exponent.denominator % 2:  # the cube root of -8 is -2
            return (-1) ** (exponent.numerator % 2) * _power(-base, exponent)
    return _mp().power(_inexact(base), _small(exponent))


def _counted(n: Any, k: Any = None) -> Fraction:
    """A factorial, or with `k` a binomial coefficient."""
    numbers = [n] if k is None else [n, k]
    if not all(isinstance(x, Fraction) and x.denominator == 1 and x <= _LARGEST for x in numbers):
        raise _Unreadable
    return Fraction(math.factorial(int(n)) if k is None else math.comb(int(n), int(k)))


def _rounded(value: Any, scale: Any = 1) -> Any:
    """Without the error of rounding, where terms of the size `scale` have cancelled."""
    mp = _mp()
    least = scale * mp.mpf(10) ** (30 - _WORKING)
    real, imaginary = (part if abs(part) > least else 0 for part in (value.real, value.imag))
    return mp.mpc(real, imaginary) if imaginary else mp.mpf(real)


def _digits(value: Any, digits: int = _COMPARED) -> str:
    value = _inexact(value)
    return str(_mp().nstr(_rounded(value, scale=abs(value)), digits))


def _identity(values: list[Any]) -> Fraction | str:
    value, written = values[0], list(map(_digits, values))
    if isinstance(value, Fraction):
        return value
    if written[0] != written[1]:
        return f"#{digest(*written, length=16)}"
    if "j" not in written[0]:  # such as the square root of 4
        near = Fraction(_digits(value, _WORKING)).limit_denominator(10**40)
        if _digits(near) == written[0]:
            return near
    return f"≈{_digits(value, 12)} #{digest(written[0], length=16)}"
