"""Read a number, in digits or words, with its sign and unit."""

import re
from decimal import Decimal

from reasoning_consensus.merging.rule_judge import lexicon

NUMBER = r"(?:(?<![\w)])-)?(?:[$€£] ?-?)?(?<![\w.])\.?\d|\d"

_DIGITS = re.compile(
    r"""
    (?P<sign>-)? (?:(?P<currency>[$€£])\ ?(?P<late_sign>-)?)?
    (?P<value>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)? | \d*\.\d+ | \d+)
    (?: (?P<label>(?:\(\w{1,4}\))+ | (?:\.\d+)+ | (?::\d+)+ | (?:[-/]\d\d?\b){2} | /\d\d?/\d{4})
      | (?:st|nd|rd|th)\b
      | (?P<half>(?<=\b1)/2\b)
      | (?:[eE] | \ ?[*x]\ ?10\ ?\^\ ?[({]?) (?P<exponent>[+-]?\d{1,3})(?!\d)
    )?
    """,
    re.VERBOSE,
)
_WORD = re.compile(r"[ -]?(?:and )?([a-z]+)\b", re.IGNORECASE)
_UNIT = re.compile(r"\)?[ -]?(?:° ?|degrees? )?(%|[^\W\d]+)(?:(?:/| per )([^\W\d]+))?")


def read_number(text: str, start: int) -> tuple[str, int] | None:
    """The key, such as "1000 kg", of a number that begins at `start`, and where it ends."""
    if digits := _DIGITS.match(text, start):
        if digits["label"]:  # a section, version, time or date
            return digits[0], digits.end()
        value = Decimal("0.5" if digits["half"] else digits["value"].replace(",", ""))
        if digits["sign"] or digits["late_sign"]:
            value = -value
        value, end = _magnified(value.scaleb(int(digits["exponent"] or 0)), text, digits.end())
        if digits["currency"]:
            return f"{value.normalize():f} {digits['currency']}", end
    elif spelled := _spelled(text, start):
        value, end = spelled
    else:
        return None
    unit, end = _unit(text, end)
    return f"{value.normalize():f} {unit}".strip(), end


def _magnified(value: Decimal, text: str, end: int) -> tuple[Decimal, int]:
    word = _WORD.match(text, end)
    if word and word[1] in lexicon.MAGNITUDES:
        return value * lexicon.MAGNITUDES[word[1]], word.end()
    return value, end


def _spelled(text: str, start: int) -> tuple[Decimal, int] | None:
    """Read "two hundred and five", but only the "two" of "two and three"."""
    total = group = 0
    room, end = 100, start  # a further word may add less than `room`
    while (match := _WORD.match(text, end)) and (end > start or match.start(1) == start):
        word = match[1].lower()
        if end == start and word in lexicon.OTHER_NUMBERS:
            return Decimal(lexicon.OTHER_NUMBERS[word]), match.end()
        if size := lexicon.MAGNITUDES.get(word):
            group, room = min(group or 1, 9999) * size, 100
            if size >= 1000:
                total, group = total + group, 0
        elif (value := lexicon.NUMBER_WORDS.get(word, room)) < room:
            group, room = group + value, 10 if value >= 20 else 0
        else:
            break
        end = match.end()
    return (Decimal(total + group), end) if end > start else None


def _unit(text: str, end: int) -> tuple[str, int]:
    match = _UNIT.match(text, end)
    if not match or not (unit := _known_unit(match[1])):
        return "", end
    if match[2] and (divisor := _known_unit(match[2])):
        return f"{unit}/{divisor}", match.end()
    return unit, match.end(1)


def _known_unit(word: str) -> str | None:
    spellings = (word, word.lower(), word.lower().removesuffix("s")) if len(word) > 2 else (word,)
    return next(filter(None, map(lexicon.UNITS.get, spellings)), None)
