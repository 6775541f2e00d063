"""Read a number, in digits or words, with its sign and unit."""

import re
from decimal import Decimal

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
MAGNITUDES = {"dozen": 12, "hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
OTHER_NUMBERS = respellings("""
    0.25: quarter; 0.5: half, halves, halved; 1: once; 2: second, twice, double, doubles, doubled;
    3: third, triple, triples, tripled; 4: fourth, quadruple, quadruples, quadrupled; 5: fifth;
    6: sixth; 7: seventh; 8: eighth; 9: ninth; 10: tenth; 11: eleventh; 12: twelfth; 13: thirteenth;
    14: fourteenth; 15: fifteenth
""")

UNITS = respellings("""
    $: $, dollar, USD; €: €, euro, EUR; £: £, GBP; cent: cent; %: %, percent; s: s, sec, second;
    min: min, minute; h: h, hr, hour; day: day; week: week; month: month; year: year, yr;
    m: m, meter, metre; km: km, kilometer, kilometre; cm: cm, centimeter, centimetre;
    mm: mm, millimeter, millimetre; nm: nm, nanometer, nanometre; mile: mile; ft: ft, foot, feet;
    inch: inch, inches; acre: acre; g: g, gram; kg: kg, kilogram; mg: mg, milligram;
    lb: lb, pound; L: L, liter, litre; mL: mL, ml, milliliter, millilitre; mol: mol, mole;
    J: J, joule; kJ: kJ, kilojoule; N: N, newton; W: W, watt; kW: kW, kilowatt; V: V, volt;
    Hz: Hz, hertz; Pa: Pa, pascal; kPa: kPa; atm: atm; eV: eV; keV: keV; MeV: MeV; GeV: GeV;
    K: K, kelvin; C: C, celsius; F: F, fahrenheit; cal: cal, calorie; kcal: kcal; am: am, AM;
    pm: pm, PM
""")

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
    if word and word[1] in MAGNITUDES:
        return value * MAGNITUDES[word[1]], word.end()
    return value, end


def _spelled(text: str, start: int) -> tuple[Decimal, int] | None:
    """Read "two hundred and five", but only the "two" of "two and three"."""
    total = group = 0
    room, end = 100, start  # a further word may add less than `room`
    while (match := _WORD.match(text, end)) and (end > start or match.start(1) == start):
        word = match[1].lower()
        if end == start and word in OTHER_NUMBERS:
            return Decimal(OTHER_NUMBERS[word]), match.end()
        if size := MAGNITUDES.get(word):
            group, room = min(group or 1, 9999) * size, 100
            if size >= 1000:
                total, group = total + group, 0
        elif (value := NUMBER_WORDS.get(word, room)) < room:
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
    return next(filter(None, map(UNITS.get, spellings)), None)
