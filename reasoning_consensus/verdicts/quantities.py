"""A single value: a number or a formula, with its currency, unit or noun."""

import re
from fractions import Fraction
from typing import NamedTuple

from reasoning_consensus.records.ids import digest
from reasoning_consensus.text.formulas import formula_value, in_radians
from reasoning_consensus.text.numbers import read_amount, read_fraction
from reasoning_consensus.text.numerals import written
from reasoning_consensus.text.units import CURRENCY_SIGNS, in_base_unit, read_units, unit_symbol

_LETTER = re.compile("(?![eiπ])[a-zA-Zα-ω]")  # those three are numbers
# Dates, ranges, scores and sizes, whose signs are not arithmetic.
_NO_ARITHMETIC = re.compile(r"[\d.]++(?: ?- ?[\d.]++)++|\d++(?:/\d++){2}|\d++(?: ?[x×] ?\d++)++")
_FRACTION = re.compile(r"(-?)(?:(\d{1,99})/|\\frac\{(\d{1,99})\}\{)([1-9]\d{0,99})(?(3)\})")
_REPEATING = re.compile(r"(-?\d{0,50}\.(\d{0,50}))\\(?:overline|bar)\{(\d{1,50})\}")
_CURRENCY_FIRST = re.compile(
    rf"(-?)([A-Z]{{0,2}}[{CURRENCY_SIGNS}]|(?:[A-Z]{{3}}|Rs)(?=\.? ?\d))(?:\. | )?(.+)"
)
_SHORT_MAGNITUDES = {"k": "thousand", "m": "million", "b": "billion"}  # of money, as in $50K
# A word in Han letters may open with a numeral, as 四川 does, so only these may follow one.
_COUNTERS = re.compile("[个個只本人名位件张張条條辆台枚次回倍岁歳种種块冊匹]")
_WORDS_LAST = re.compile(
    rf"(?<=[\d}})!π]) ?(?!π)(?:[^\W\d_]|[%°{CURRENCY_SIGNS}])"
    r"(?:[^\W\d_]|[ .'/·*%°$€£-]|\^\{?-?\d\}?)*+\Z"
)


class Value(NamedTuple):
    """`x = 3 km` has the figure "3", the unit ("km",), the amount "3000 m" and the name "x"."""

    figure: str  # a formula, a set or a text is a figure too
    unit: tuple[str, ...] = ()  # also the words for what is counted
    amount: str = ""  # in base units, if there is a unit
    name: str = ""

    @property
    def exact(self) -> str:
        return self.amount or self.figure

    @property
    def spelled(self) -> str:
        return " ".join([self.figure, *self.unit])

    @property
    def has_variables(self) -> bool:
        return _has_variables(self.figure)


def quantity(text: str) -> Value | None:
    """A number or a formula, with any currency before it and any unit or noun after it."""
    currency: tuple[str, ...] = ()
    if (first := _CURRENCY_FIRST.fullmatch(text)) and (
        symbol := unit_symbol(first[2]) or (first[2][-1] in CURRENCY_SIGNS and first[2])
    ):
        currency, text = (symbol,), first[1] + first[3]
        text = re.sub(r"(?i)(?<=\d) ?([kmb])\Z", lambda m: _SHORT_MAGNITUDES[m[1].lower()], text)
    if fraction := read_fraction(text):
        return _measured(fraction, currency)
    amount = read_amount(text) if not _NO_ARITHMETIC.fullmatch(text) else None
    if amount and (unit := read_units(text[amount.end :].removeprefix("."))) is not None:
        return None if _is_name(text, unit) else _measured(amount.value, currency + unit)
    words = None if re.search("sin|cos|tan", text) and "°" in text else _WORDS_LAST.search(text)
    unit = read_units(words[0]) if words else None
    number = _number(text[: words.start()].strip()) if words and unit else None
    if unit and number is not None and not _has_variables(str(number)):
        return _measured(number, currency + unit)
    number = _number(text)
    return None if number is None else _measured(number, currency)


def _is_name(text: str, unit: tuple[str, ...]) -> bool:
    """Whether it only opens like a quantity, as "Seven Years' War" does."""
    if text[0].isascii():
        return text[0].isalpha() and bool(re.search(r" [A-Z][a-z]", text))
    return bool(unit) and not (unit_symbol(unit[0]) or _COUNTERS.match(unit[0]))


def _number(text: str) -> Fraction | str | None:
    if fraction := _FRACTION.fullmatch(text):  # the commonest formula needs no parser
        return Fraction(int(fraction[1] + (fraction[2] or fraction[3])), int(fraction[4]))
    if repeating := _REPEATING.fullmatch(text):
        start, places, period = repeating.groups()
        rest = Fraction(int(period), 10 ** len(places) * (10 ** len(period) - 1))
        return Fraction(f"{start}0") + (-rest if start[0] == "-" else rest)
    if _LETTER.fullmatch(text):
        return text
    is_formula = re.search(r"[\d\\^√α-ω]|(?<![a-zA-Z])[a-zA-Z] ?[-+*/]|\A[ei]\Z", text)
    return formula_value(text) if is_formula and not _NO_ARITHMETIC.fullmatch(text) else None


def _has_variables(figure: str) -> bool:
    return figure.startswith("#") or bool(_LETTER.fullmatch(figure))


def _measured(number: Fraction | str, unit: tuple[str, ...]) -> Value:
    unit = tuple(dict.fromkeys(unit))
    if not unit:
        return Value(_figure(number))
    if unit == ("°",) and isinstance(number, Fraction):
        return Value(_figure(number), unit, _figure(in_radians(number)))
    size, base = in_base_unit(unit[0]) if isinstance(number, Fraction) else (1, unit[0])
    scaled = number * size if isinstance(number, Fraction) else number
    return Value(_figure(number), unit, " ".join(filter(None, [_figure(scaled), base, *unit[1:]])))


def _figure(number: Fraction | str) -> str:
    figure = number if isinstance(number, str) else written(number)
    return figure if len(figure) <= 200 else f"{figure[:12]}… #{digest(figure, length=16)}"
