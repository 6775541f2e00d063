"""Units of measure and currencies: one symbol for each, whatever its name or language."""

import re
from fractions import Fraction

from reasoning_consensus.text.words import folded, respellings

CURRENCY_SIGNS = "$€£¥₹₩₽"

# Names are listed in the singular, or as a stem, and in lower case.
_NAMES = respellings("""
    $: USD, US$, dollar, dólar, доллар, долл, 美元, ドル, 달러; €: EUR, euro, евро, 欧元,
        ユーロ, 유로; £: GBP, 英镑; ¥: JPY, yen, 円, 日元; ₹: INR, rupee; ₩: KRW, 원;
    ₽: RUB, ruble, rouble, руб, рубл; yuan: yuan, CNY, 元; R$: BRL, reais;
    cent: cent, centime, centavo, céntimo, цент, 美分, セント;
    %: percent, prozent, процент, パーセント, 퍼센트;
    °: deg, degree, grad, degré, grado, grau, градус, 度, 도; C: celsius; F: fahrenheit; K: kelvin;
    s: sec, second, sekunde, seconde, segundo, сек, секунд, 秒, 초;
    min: min, minute, minuto, мин, минут, 分钟, 分間, 분;
    h: hr, hour, std, stunde, heure, hora, ч, час, 小时, 時間, 시간;
    day: day, tag, jour, día, dia, день, дня, дней, 天, 日間; week: week, woche, semaine, semana,
        недел, 周, 週間;
    month: month, monat, mois, mes, mês, месяц, 个月, ヶ月, 개월;
    year: year, yr, jahr, ans, année, año, ano, год, лет, 年間;
    m: meter, metre, mètre, metro, м, метр, 米, メートル, 미터;
    g: gram, gramm, gramo, grama, г, грамм, 克;
    L: l, liter, litre, litro, л, литр, 升, リットル, 리터; km: км, 公里, 千米; kg: кг, 公斤, 千克;
    cm: см, 厘米; mm: мм, 毫米; mL: ml, мл, 毫升; mile: mile, mi, meile, milla, milha, миль,
        英里, マイル;
    ft: foot, feet; inch: inch; acre: acre; lb: lb, pound; mph: mph; km/h: kph, kmh, км/ч;
    mol: mol, mole; J: joule; N: newton; W: watt; V: volt; A: amp, ampere; Ω: ohm; Hz: hertz;
    Pa: pascal; eV: electronvolt; atm: atmosphere; cal: calorie; am: AM, a.m; pm: PM, p.m
""")
_SYMBOLS = {*_NAMES.values(), *CURRENCY_SIGNS}
_PREFIXED = ("m", "g", "L", "s", "mol", "J", "N", "W", "V", "A", "Ω", "Hz", "Pa", "eV", "cal")
_POWERS = {"G": 9, "M": 6, "k": 3, "c": -2, "m": -3, "μ": -6, "n": -9}
_PREFIX_NAMES = respellings("""
    G: giga; M: mega; k: kilo, kiló, quilô, кило; c: centi, centí, zenti, санти; m: milli, милли;
    μ: micro, mikro; n: nano
""")
_SIZES = {
    prefix + unit: (Fraction(10) ** power, unit)
    for unit in _PREFIXED
    for prefix, power in _POWERS.items()
} | {"min": (Fraction(60), "s"), "h": (Fraction(3600), "s"), "%": (Fraction(1, 100), "")}
_PREFIX_NAME = re.compile("|".join(_PREFIX_NAMES))
_ENDINGS = ("", "s", "es", "e", "n", "en", "а", "ы", "ь", "и", "я", "ов", "ей")

_WORD = r"[^\W\d_]++(?:['.-][^\W\d_]++)*+\.?"
_UNIT_TOKEN = re.compile(
    rf"[%°]|(?:[{CURRENCY_SIGNS}]|{_WORD}|(?=/))(?:\^-?\d)?(?:[/·]{_WORD}(?:\^-?\d)?)*+(?<=\S)"
)
_UNIT_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), spelling)
    for pattern, spelling in (
        (r"\^\{(-?\d)\}", r"^\1"),
        (r"\b(?:per cent|pour cent|por cie?nto|por cento)\b", "%"),
        (r"\bus[ -]dollars?\b|\bdollars américains\b", "$"),
        (rf"\b(?:square|sq\.?) ({_WORD})|({_WORD}) squared", r"\1\2^2"),
        (rf"\b(?:cubic|cu\.?) ({_WORD})|({_WORD}) cubed", r"\1\2^3"),
        (r" ?/ ?| (?:per|pro|par|por) ", "/"),
        (r" ?[·*] ?", "·"),
        (r" ?\(([^()]++)\)\Z", r" \1"),
    )
]
_VARIABLES = re.compile(r"[a-zA-Zα-ω]| (?:[a-zα-ω]{1,2}|[A-Z])\b")
_QUALIFIER = re.compile(
    r"\A\W*+(?:squared|cubed|factorial|halves|\w+ths?|thirds?|quarters?|times|plus|minus|over|pi"
    r"|sqrt|root|sin|cos|tan|log|ln|mod|to|trillions?|billions|lakhs?|crores?|bn)\b(?<!month)"
    r"(?<!months)(?! in\b|\Z(?<=times))"
    r"|\b(?:or|and|not|is|are|if|least|most|max|oder|und|ou|et|или)\b|以[上下内]|이[상하]",
    re.IGNORECASE,
)


def unit_symbol(word: str) -> str | None:
    """ "km" for "kilometres" or "km". A symbol's case counts: mW is not MW."""
    if word in _SYMBOLS or word in _SIZES:
        return word
    if len(word) <= 2 or word in _NAMES:
        return _NAMES.get(word)
    name = word.lower()
    if prefix := _PREFIX_NAME.match(name):
        unit = _named(name[prefix.end() :])
        if unit in _PREFIXED and len(name) > prefix.end() + 2:
            return f"{_PREFIX_NAMES[prefix[0]]}{unit}"
    return _named(name)


def _named(name: str) -> str | None:
    stems = (name.removesuffix(ending) for ending in _ENDINGS)
    return next((_NAMES[stem] for stem in stems if len(stem) > 1 and stem in _NAMES), None)


def in_base_unit(symbol: str) -> tuple[Fraction, str]:
    """(1000, "m") for "km". Only exact steps within one system are made."""
    return _SIZES.get(symbol, (Fraction(1), symbol))


def read_units(words: str) -> tuple[str, ...] | None:
    """What follows a figure, as symbols and nouns: ("km/h",) or ("red", "apple"). None if it may
    change what the figure says, as "or more", "squared" and the x of "2x" do."""
    for pattern, spelling in _UNIT_SPELLINGS:
        words = pattern.sub(spelling, words)
    found = [word for word in _UNIT_TOKEN.findall(words) if word]
    if "".join(found) != words.replace(" ", "") or _QUALIFIER.search(words):
        return None
    units: list[str] = []
    for word in found:
        parts = re.split(r"([/·]|\^-?\d)", word)
        symbols = [unit_symbol(part.rstrip(".")) for part in parts[::2]]
        if not (units or symbols[0]) and _VARIABLES.match(words):
            return None
        parts[::2] = [s or _noun(part) for s, part in zip(symbols, parts[::2], strict=True)]
        # A price a day is still a price, where a speed is no length.
        is_rate = len(parts) > 1 and parts[0] in CURRENCY_SIGNS
        units += [parts[0], "".join(parts[1:])] if is_rate else ["".join(parts)]
    return tuple(filter(None, units))


def _noun(word: str) -> str:
    noun = folded(word.rstrip("."))
    return noun.removesuffix("s") if len(noun) > 3 else noun
