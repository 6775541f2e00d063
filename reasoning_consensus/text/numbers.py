"""Read a number in a sentence, in digits or English words, with its sign and unit."""

import re
from fractions import Fraction
from typing import NamedTuple

from reasoning_consensus.text.numerals import FIGURE, read_eastern, with_point, written
from reasoning_consensus.text.units import CURRENCY_SIGNS, in_base_unit, unit_symbol
from reasoning_consensus.text.words import respellings

NUMBER_WORDS = dict(
    zip(
        """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
        ninety""".split(),  # noqa: SIM905
        [*range(20), *range(20, 100, 10)],
        strict=True,
    )
)
MAGNITUDES = respellings("""
    12: dozen; 100: hundred; 1000: thousand, tausend, mille, mil, тыс, тысяча, тысячи, тысяч;
    1000000: million, millionen, mio, millions, millón, millones, milhão, milhões, млн, миллион,
        миллиона, миллионов;
    1000000000: billion, milliarde, milliarden, mrd, milliard, milliards, млрд, bn, bilhão,
        bilhões, миллиард, миллиарда, миллиардов;
    1000000000000: trillion, billionen, billón, billones, trilhão, trilhões, трлн
""")
OTHER_NUMBERS = respellings("""
    0.25: quarter; 0.5: 1/2, half, halves, halved; 1: once;
    2: second, twice, double, doubles, doubled;
    3: third, triple, triples, tripled; 4: fourth, quadruple, quadruples, quadrupled; 5: fifth;
    6: sixth; 7: seventh; 8: eighth; 9: ninth; 10: tenth; 11: eleventh; 12: twelfth; 13: thirteenth;
    14: fourteenth; 15: fifteenth
""")
_PARTS = {"half": Fraction(2), "halve": Fraction(2), "quarter": Fraction(4)} | {
    word: Fraction(size) for word, size in OTHER_NUMBERS.items() if word.endswith(("rd", "th"))
}

NUMBER = rf"(?:(?<![\w)])-)?(?:[{CURRENCY_SIGNS}] ?-?)?(?<![\w.])\.?\d|\d"

_SIGNED = rf"(?P<sign>[-+])?(?:(?P<currency>[{CURRENCY_SIGNS}]) ?(?P<late_sign>-)?)?"
_DIGITS = re.compile(
    rf"{_SIGNED}(?P<digits>[0-9]{{0,500}}\.[0-9]{{1,500}}|[0-9]{{1,500}})",
)
_EXPONENT = re.compile(
    r"(?:[eE]| ?[*x×·] ?10 ?\^ ?([({])?)(?P<power>[+-]?\d{1,3})(?(1)[)}]|(?!\d))"
)
# A section, version, time or date.
_LABEL = re.compile(
    rf"{_SIGNED}(?>\d*\.\d++|\d++)"
    r"(?:(?:\(\w{1,4}\))+|(?:\.\d+)+|(?::\d+)+|(?:[-/]\d\d?\b){2}|/\d\d?/\d{4})"
)
_LONE_FRACTION = re.compile(
    r"(?:(?<=[a-z=] )|(?<==))(\d{1,9})/([1-9]\d{0,8})(?=[.,;]?\Z|[.,;] | [a-z]{2})"
)
_LONE_WORD = re.compile(r"(?:[a-zA-Z]++|1/2)\b")
_ORDINAL_ENDING = re.compile(r"(?:st|nd|rd|th)\b")
_WORD = re.compile(r"[ -]?(?:and )?([^\W\d_]+)\b", re.IGNORECASE)
_UNIT = re.compile(r"\)?[ -]?(?:° ?|degrees? )?(%|[^\W\d]+)(?:(?:/| per )([^\W\d]+))?")


class Amount(NamedTuple):
    value: Fraction
    end: int
    currency: str = ""  # a sign that stands before the digits


def read_amount(text: str, start: int = 0) -> Amount | None:
    """The cardinal number that begins at `start`, such as "-$1,200", "3e8" or "two million"."""
    found = _DIGITS.match(text, start)
    at = found.start("digits") if found else start
    if eastern := read_eastern(text, at):
        value, end = eastern
    elif found:
        value, end = _scaled(text, *_figure(found))
    else:
        return _spelled(text, start)
    if not found:
        return Amount(value, end)
    is_negative = "-" in (found["sign"], found["late_sign"])
    return Amount(-value if is_negative else value, end, found["currency"] or "")


def read_fraction(text: str) -> Fraction | None:
    """A whole text such as "three quarters", "四分之三" or "4分の3"."""
    if eastern := re.fullmatch("(.+)(?:分[之の]|분의 ?)(.+)", text.replace("百分", "100分", 1)):
        above, below = _whole_amount(eastern[2]), _whole_amount(eastern[1])
    elif (english := re.fullmatch(r"(.+)[ -](\w+?)s?", text.lower())) and english[2] in _PARTS:
        above, below = _whole_amount(re.sub(r"\Aan?\Z", "1", english[1])), _PARTS[english[2]]
    else:
        return None
    return above / below if above and below else None


def _whole_amount(text: str) -> Fraction | None:
    amount = read_amount(text)
    return amount.value if amount and amount.end == len(text) else None


def read_number(text: str, start: int) -> tuple[str, int] | None:
    """The key, such as "1000 kg", of a number that begins at `start`, and where it ends."""
    if label := _LABEL.match(text, start):
        return label[0], label.end()
    amount = _implied(text, start) or read_amount(text, start)
    if not amount:
        return None
    ordinal = _ORDINAL_ENDING.match(text, amount.end)
    end = ordinal.end() if ordinal else amount.end
    unit, end = (amount.currency, end) if amount.currency else _unit(text, end)
    return f"{written(amount.value)} {unit}".strip(), end


def by_value(key: str) -> str:
    """ "0.4 m" for the key "40 cm", so that equal quantities are spelled alike."""
    figure, _, unit = key.partition(" ")
    size, base = in_base_unit(unit)
    return key if size == 1 else f"{written(Fraction(figure) * size)} {base}".strip()


def with_decimals(text: str) -> str:
    """With 0.75 for 3/4, where that fraction is a value by itself, and no part of a working."""

    def decimal(fraction: re.Match[str]) -> str:
        return written(Fraction(int(fraction[1]), int(fraction[2])))

    return _LONE_FRACTION.sub(decimal, text)


def _implied(text: str, start: int) -> Amount | None:
    """The number in a word such as "half", "twice" or "third"."""
    word = _LONE_WORD.match(text, start)
    value = word and OTHER_NUMBERS.get(word[0].lower())
    return Amount(Fraction(value), word.end()) if word and value else None


def _figure(found: re.Match[str]) -> tuple[Fraction, int]:
    """With the groups of thousands that follow the digits that were found."""
    figure = FIGURE.match(found.string, found.start("digits"), found.end() + 500)
    if figure and "," in figure[0] and (digits := with_point(figure[0], ".")):
        return Fraction(digits), figure.end()
    return Fraction(found["digits"]), found.end()


def _scaled(text: str, value: Fraction, end: int) -> tuple[Fraction, int]:
    if exponent := _EXPONENT.match(text, end):
        value, end = value * Fraction(10) ** int(exponent["power"]), exponent.end()
    word = _WORD.match(text, end)
    if word and (size := MAGNITUDES.get(word[1].lower())):
        return value * int(size), word.end()
    return value, end


def _spelled(text: str, start: int) -> Amount | None:
    """Read "two hundred and five", but only the "two" of "two and three"."""
    total = group = 0
    room, end = 100, start  # a further word may add less than `room`
    while (match := _WORD.match(text, end)) and (end > start or match.start(1) == start):
        word = match[1].lower()
        if size := int(MAGNITUDES.get(word, 0)):
            group, room = min(group or 1, 9999) * size, 100
            if size >= 1000:
                total, group = total + group, 0
        elif (value := NUMBER_WORDS.get(word, room)) < room:
            group, room = group + value, 10 if value >= 20 else 0
        else:
            break
        end = match.end()
    return Amount(Fraction(total + group), end) if end > start else None


def _unit(text: str, end: int) -> tuple[str, int]:
    match = _UNIT.match(text, end)
    if not match or not (unit := unit_symbol(match[1])):
        return "", end
    if match[2] and (divisor := unit_symbol(match[2])):
        return f"{unit}/{divisor}", match.end()
    return unit, match.end(1)
