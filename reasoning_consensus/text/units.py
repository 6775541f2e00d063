"""Units of measure and currencies: one symbol for each, whatever its name or language."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from reasoning_consensus.text.words import folded, respellings, word_set

CURRENCY_SIGNS = "$€£¥₹₩₽"

# Names are listed in the singular, or as a stem, and in lower case.
_NAMES = respellings("""
    $: USD, US$, dollar, dólar, доллар, долл, 美元, ドル, 달러; €: EUR, euro, евро, 欧元,
        ユーロ, 유로; £: GBP, 英镑; ¥: JPY, yen, 円, 日元; ₹: INR, Rs, rupee; ₩: KRW, 원;
    ₽: RUB, ruble, rouble, руб, рубл; yuan: yuan, CNY, 元; R$: BRL, reais;
    cent: cent, centime, centavo, céntimo, цент, 美分, セント;
    %: percent, prozent, процент, パーセント, 퍼센트;
    °: deg, degree, grad, degré, grado, grau, градус, 度, 도; K: kelvin;
    C: celsius, coulomb; F: fahrenheit, farad;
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
    ft: foot, feet; inch: inch; yd: yard; acre: acre; ha: hectare; lb: lb, pound; oz: ounce;
    ton: ton; gal: gallon; pint: pint; qt: quart; mile/h: mph; km/h: kph, kmh, км/ч; rad: radian;
    mol: mol, mole; J: joule; N: newton; W: watt; V: volt; A: amp, ampere; Ω: ohm; Hz: hertz;
    Pa: pascal; eV: electronvolt; atm: atmosphere; Hg: Hg;
    cal: calorie; am: AM, a.m; pm: PM, p.m
""")
_SYMBOLS = {*_NAMES.values(), *CURRENCY_SIGNS}
_PREFIXED = word_set("m g L s mol J N W V A C F Ω Hz Pa eV cal")
_POWERS = {"G": 9, "M": 6, "k": 3, "c": -2, "m": -3, "μ": -6, "n": -9}
_PREFIX_NAMES = respellings("""
    G: giga; M: mega; k: kilo, kiló, quilô, кило; c: centi, centí, zenti, санти; m: milli, милли;
    μ: micro, mikro; n: nano
""")
_SIZES = {
    prefix + unit: (Fraction(10) ** power, unit)
    for unit in _PREFIXED
    for prefix, power in _POWERS.items()
} | {
    "min": (Fraction(60), "s"),
    "h": (Fraction(3600), "s"),
    "%": (Fraction(1, 100), ""),
    "cent": (Fraction(1, 100), "$"),
}
_PREFIX_NAME = re.compile("|".join(_PREFIX_NAMES))
_ENDINGS = ("", "s", "es", "e", "n", "en", "а", "ы", "ь", "и", "я", "ов", "ей")

_WORD = r"[^\W\d_]++(?:['.-][^\W\d_]++)*+\.?"
_UNIT_TOKEN = re.compile(
    rf"[%°]|(?:[{CURRENCY_SIGNS}]|{_WORD}|(?=/))(?:\^-?\d)?(?:[/·]{_WORD}(?:\^-?\d)?)*+(?<=\S)"
)
_SQUARED, _CUBED = "(?:squared|carrés?|[cq]uadrados?)", "(?:cubed|cubes?|cúbicos?)"
_UNIT_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), spelling)
    for pattern, spelling in (
        (r"\^\{(-?\d)\}", r"^\1"),
        (r"\b(?:per cent|pour cent|por cie?nto|por cento)\b", "%"),
        (r"\bus[ -]dollars?\b|\bdollars américains\b", "$"),
        (rf"\b(?:square|sq\.?|кв\.|квадратн\w+) ({_WORD})|({_WORD}) {_SQUARED}\b", r"\1\2^2"),
        (rf"\b(?:cubic|cu\.?|куб\.|кубическ\w+) ({_WORD})|({_WORD}) {_CUBED}\b", r"\1\2^3"),
        (r" ?/ ?| (?:per|pro|par|por) | (?:an?|each|every) (?=hour|day|week|month|year)", "/"),
        (r" ?[·*] ?", "·"),
        (r"\A (?-i:M)\Z", " mol/L"),
        (r"\A ?in\.?(?=\Z|\^)", " inch"),
        (r" ?\(([^()]++)\)\Z", r" \1"),
    )
]
_VARIABLES = re.compile(r"[a-zA-Zα-ω]| (?:[a-zα-ω]{1,2}|[A-Z])\b")
# Nouns are countless, but the words that change a figure are few.
_QUALIFIER = re.compile(
    r"\A\W*+(?:squared|cubed|factorial|times(?! in\b|\Z)|plus|minus|over|pi|sqrt|root|sin|cos|tan"
    r"|log|ln|mod|to|\w+illions|lakhs?|crores?"
    r"|half|halves|(?!month)\w+ths?|thirds?|quarters?|halbe?|\w+tel|demis?|tiers|quarts?"
    r"|\w+ièmes?|medios?|tercios?|terços?|[cq]uartos|трет\w+|четверт\w+)\b"
    r"|\b(?:or|and|not|is|are|if|least|most|max|below|BCE?|oder|und|ou|et|или)\b"
    r"|以[上下内]|未満|이[상하]|미만|초과|\A[多余割折成]|半|分[之の]|분의",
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
    """What follows a figure: one unit, if any, and then nouns, as ("km/h", "north") or
    ("red", "apple"). None if it may change the figure, as "or more" and the x of "2x" do."""
    for pattern, spelling in _UNIT_SPELLINGS:
        words = pattern.sub(spelling, words)
    found = [word for word in _UNIT_TOKEN.findall(words) if word]
    if "".join(found) != words.replace(" ", "") or _QUALIFIER.search(words):
        return None
    is_unit = [bool(unit_symbol(re.split(r"[/·^]", word)[0].rstrip("."))) for word in found]
    if found and not is_unit[0] and _VARIABLES.match(words):
        return None
    if not any(is_unit):
        return tuple(filter(None, (_product([word]) for word in found)))
    # The words before a unit belong to it, since a light year is no year.
    first = is_unit.index(True)
    end = next((at for at in range(first, len(found)) if not is_unit[at]), len(found))
    end = first + 1 if unit_symbol(found[first]) in ("°", "%") else end  # 25 °C is 25°, and more
    unit, rest = _product(found[:end]), [_product([word]) for word in found[end:]]
    # A price a day is still a price, where a speed is no length.
    is_rate = unit[1:2] == "/" and unit[0] in CURRENCY_SIGNS
    return tuple(filter(None, [*([unit[0], unit[1:]] if is_rate else [unit]), *rest]))


def is_noun(part: str) -> bool:
    """Whether a part of what `read_units` gives only names what is counted."""
    return part.isalpha() and not (unit_symbol(part) or part in ("more", "fewer", "less"))


def _product(words: Sequence[str]) -> str:
    """One spelling for units that multiply and divide: "m/s^2" for "m s^-2"."""
    powers: Counter[str] = Counter()
    for word in words:
        for is_divisor, name, power in re.findall(r"(/?)([^/·^]++)(?:\^(-?\d))?", word):
            symbol = unit_symbol(name.rstrip(".")) or _noun(name)
            powers[symbol] += int(power or 1) * (-1 if is_divisor else 1)
    spelled = {name: name + f"^{abs(n)}" * (abs(n) > 1) for name, n in sorted(powers.items())}
    above = "·".join(text for name, text in spelled.items() if powers[name] > 0)
    return "/".join([above, *(text for name, text in spelled.items() if powers[name] < 0)])


def _noun(word: str) -> str:
    noun = folded(word.rstrip("."))
    return re.sub(r"(?<=...)(?<!s)s\Z", "", noun)
