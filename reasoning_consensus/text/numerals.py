"""Figures as different countries write them: 1,234.5, 1.234,5, 1 234,5, 1万2000 and 十八."""

import re
from fractions import Fraction
from typing import Literal

from reasoning_consensus.text.languages import ENGLISH, FOREIGN, SPANISH

DecimalMark = Literal[".", ","]

_GAP = "[ \u00a0\u2009\u202f'’]"
_GROUPED = {
    mark: re.compile(
        rf"(?P<whole>[1-9]\d{{0,2}}(?:(?:[{other}]\d{{3}})++|(?:{_GAP}\d{{3}})++)"
        rf"|[1-9]\d?(?:,\d\d)++,\d{{3}}|\d++)(?:[{mark}](?P<part>\d++))?",  # also India's 1,00,000
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
FIGURE = re.compile(rf"(?<![\d.,])\d++(?:[.,]\d++|{_GAP}\d{{3}}(?!\d))*+", re.ASCII)

_WITH_COMMA = FOREIGN | {"die"}  # English too, but far commoner in German
_CYRILLIC = re.compile("[а-яё]")

_HAN_DIGITS = dict(zip("零一二三四五六七八九〇两兩", [*range(10), 0, 2, 2], strict=True))
_MYRIADS = {
    sign: 10**power
    for signs, power in (("万萬만", 4), ("亿億억", 8), ("兆조", 12))
    for sign in signs
}
_TENS = {"十": 10, "百": 100, "千": 1000, "백": 100, "천": 1000}
_HAN, _MULTIPLES = "".join(_HAN_DIGITS), "".join(_MYRIADS | _TENS)
_EASTERN = re.compile(
    rf"(?:(?:\d{{1,12}}(?:\.\d{{1,12}})?|[{_HAN}]|(?=十))[{_MULTIPLES}]{{1,2}}(?![米克])"
    rf"(?:零| (?=\d))?){{1,8}}(?:\d{{1,4}}|[{_HAN}])?|[{_HAN}](?![{_HAN}])"
)


def with_point(figure: str, mark: DecimalMark) -> str | None:
    """ "1234.5" for "1.234,5", given its decimal mark. None if it is no figure with that mark."""
    found = _GROUPED[mark].fullmatch(figure)
    if not found:
        return None
    whole = re.sub(r"\D", "", found["whole"])
    return f"{whole}.{found['part']}" if found["part"] else whole


def plain_figures(text: str, context: str = "") -> str:
    """Give each figure a decimal point and no grouping. `context` is what its writer wrote around
    it, which tells whether 1.500 is 1500, and whether 3,5 is one number or two."""

    def plain(found: re.Match[str]) -> str:
        figure = found[0]
        by_point, by_comma = with_point(figure, "."), with_point(figure, ",")
        if by_point == by_comma or not by_comma:
            return by_point or figure
        if not by_point and re.match(r"0,|\d++\D\d++\D", figure):
            return by_comma
        return by_comma if _has_decimal_comma(figure, context) else by_point or figure

    return FIGURE.sub(plain, text)


def _has_decimal_comma(figure: str, context: str) -> bool:
    """`figure` has one mark. Models mix the two ways, so their own figures outrank the custom."""
    words = re.findall(r"[^\W\d_]+", context.lower())
    russian = sum(bool(_CYRILLIC.match(word)) for word in words)
    foreign = russian + sum(word in _WITH_COMMA for word in words)
    if foreign <= sum(word in ENGLISH for word in words):
        return False
    if not with_point(figure, "."):
        return True
    others = set(FIGURE.findall(context))
    if figure.endswith("000") or re.sub(r"\D", "", figure) in others:
        return "." in figure  # so its mark groups thousands
    if marks := [mark for other in others if (mark := _shown_mark(other))]:
        return 2 * marks.count(",") > len(marks)
    # Russian groups thousands with no point, and much of the Spanish-speaking world with a comma.
    is_spanish = 4 * sum(word in SPANISH for word in words) > foreign
    return not (2 * russian > foreign if "." in figure else is_spanish)


def _shown_mark(figure: str) -> DecimalMark | None:
    """The decimal mark that a figure gives away."""
    if round_thousands := re.fullmatch(r"[1-9]\d{0,2}([.,])000", figure):
        return "," if round_thousands[1] == "." else "."
    by_point, by_comma = with_point(figure, "."), with_point(figure, ",")
    return None if bool(by_point) == bool(by_comma) else "." if by_point else ","


def read_eastern(text: str, start: int) -> tuple[Fraction, int] | None:
    """A number with Chinese, Japanese or Korean numerals or multiples, and where it ends."""
    found = _EASTERN.match(text, start)
    if not found or re.search(f"[百千万萬][{_HAN}]\\Z", found[0]):  # 两千五 is 2500 in China only
        return None
    total = group = digits = Fraction()
    for part in re.findall(r"[\d.]+|\S", found[0]):
        if part in _MYRIADS:
            total, group, digits = total + (group + digits) * _MYRIADS[part], Fraction(), Fraction()
        elif part in _TENS:
            group, digits = group + (digits or 1) * _TENS[part], Fraction()
        else:
            digits = Fraction(_HAN_DIGITS.get(part, part))
    return total + group + digits, found.end()


def written(number: Fraction) -> str:
    """In decimals where they end, as 0.75, and else as a fraction, as 1/3."""
    places = number.denominator.bit_length()
    if places > 400 or pow(10, places, number.denominator):
        return str(number)
    whole, part = divmod(int(abs(number) * 10**places), 10**places)
    return f"{'-' * (number < 0)}{whole}.{part:0{places}}".rstrip("0").rstrip(".")
