"""Find the formulas of a sentence and give each one spelling, whether LaTeX, Unicode or plain.

No algebra is done. Even "a + b" is not "b + a", since the operands may be strings, though
"2 * 3" is "3 * 2".
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from reasoning_consensus.text import latex
from reasoning_consensus.text.meaning import lexicon
from reasoning_consensus.text.numbers import read_number
from reasoning_consensus.text.units import unit_symbol
from reasoning_consensus.text.words import respellings, word_set

# Those that `latex.plain` leaves, since no answer has them.
_COMMANDS = respellings("""
    ∓: mp; →: to, rightarrow; ⇒: Rightarrow, Longrightarrow, implies; ⇔: iff, Leftrightarrow;
    ∉: notin; ∩: cap;
    ⊂: subset; ⊆: subseteq; ∧: land, wedge; ∨: lor, vee; ¬: neg, lnot; ∀: forall; ∃: exists;
    ∑: sum; ∏: prod; ∫: int; ∂: partial; |: mid, vert; Δ: Delta; ≡: equiv; ∝: propto; ∠: angle;
    mod: bmod
""")
_FUNCTIONS = word_set("sin cos tan cot sec csc sinh cosh tanh log ln exp sqrt lim det mod")
_QUOTED = re.compile(r"""((?<![\w)}])(?:'[^'\n]{0,80}+'|"[^"\n]{0,80}+"|`[^`\n]{0,400}+`)(?!\w))""")
_BOLD = re.compile(r"(?<![\w)])\*\*(?=\S)|(?<=\S)\*\*(?![\w(])")
_TILDE = re.compile(r"(?<![\w}])~(?=[^\W\d]|\()")  # logic's "not", and no space of LaTeX's
_BRACED = re.compile(
    r"\\frac\{(?P<above>[^{}]*)\}\{(?P<below>[^{}]*)\}|(?P<sign>[_^]|\\sqrt)\{(?P<argument>[^{}]*)\}"
)
# The ways to write one thing, in order, each with its one spelling.
_COUNT = r"(\d++|[a-z]\b)"
_NOTATIONS = [
    (re.compile(pattern), spelling)
    for pattern, spelling in (
        (r"\\[dt]?binom\s?\{([^{}]*+)\}\s?\{([^{}]*+)\}", r"C(\1,\2)"),
        (r"\{([^{}\\]{1,40}?) ?\\choose ?([^{}]{1,40}+)\}", r"C(\1,\2)"),
        (rf"(?<!\w)(?:\{{\}})?[_^]\{{?{_COUNT}\}}? ?([CP])_\{{?{_COUNT}\}}?", r"\2(\1,\3)"),
        (rf"\({_COUNT} choose {_COUNT}\)", r"C(\1,\2)"),
        (rf"\b{_COUNT} choose {_COUNT}", r"C(\1,\2)"),
        (r"(?<![\w.])(\d++)([CP])(\d++)(?![\w.]\w|\w)", r"\2(\1,\3)"),
        (r"\b(?:C|binom(?:ial)?|comb|nCr)\(([^(),]{1,20}+), ?([^(),]{1,20}+)\)", r"C(\1,\2)"),
        (r" ?(?:\\pmod\s?\{?(\w++)\}?|\(mod (\w++)\))", r" mod \1\2"),
        (r"\\tag\{[^{}]*+\}", ""),
        (r"(?<=[^\W\d_])_(?:\{(\d++)\}|(\d))", r"\1\2"),
    )
]
_MARKUP = re.compile(r"[^ -~]|[\\$*^_~{\d(]| choose |  ")  # a text with none is plain already
_DEPTH = 6  # of braces within braces; deeper ones stay as they are written
_SUPERSCRIPT = re.compile("[⁺⁻⁰¹²³⁴-⁹ⁿⁱ]+")
# A product sign between single letters, or the space that LaTeX needs in "\pi r".
_BEFORE_LETTER = re.compile(r"(?:(?<=\w)(?<![^\W\d]\w) ?[*·] ?|(?<=\bπ) )(?=[^\W\d]\b)")
_ATOM = re.compile(r"-?[\d.]+|\w")
_TOKEN = re.compile(
    # A hyphen beside a word of three letters joins words, and is no minus.
    r"(?P<word>[^\W\d]\w*(?:['’][a-z]{1,2}\b)?)"
    r"|(?P<stop>(?<=[a-z]{3})[-!]|(?<=\w)-(?=[a-z]{3,}+(?!\())|(?<!\b[^\W\d])(?<!')'|[.?\"`“”‘’—$])"
    r"|(?P<pause>[,;:])|(?P<opener>[(\[{])|(?P<closer>[)\]}])|(?P<number>\d)|(?P<sign>\*\*|//|\S)"
)
_SIGNS = {"**": "^", "·": "*", "⋅": "*", "−": "-", "–": "-", "÷": "/", "⁄": "/", "≈": "="}
_SIGNS |= {"≤": "<=", "≥": ">=", "≠": "!=", "√": "sqrt", "′": "'", "→": "->"}
# A cross between two letters is a cross product, and so no "*".
_PRODUCT = re.compile(r"(?<=[\d)])×|×(?=[\d(])")
_IMPLIED = re.compile(r"(?<=[\w)])\*(?=[^\W\d]|\()")
_EQUALS = re.compile(r"(?<![-+*/<>!=%^|&])==?")
_MEASURES = re.compile(r"[\d.]++[^\W\d]*+(?:[*/×][\d.]++[^\W\d]*+)++")  # as in 40W/12V
_UNIT = re.compile(r"[^\W\d]++")
_SIGNLESS = re.compile(r"[-+]?[\d.]+(?:[^\W\d]+/\w+|\w*[%$€£]?)|[\w.]*")

_Kind = Literal["word", "operand", "unit", "sign", "opener", "closer", "pause", "stop"]


class _Token(NamedTuple):
    kind: _Kind
    text: str
    spaced: bool  # from the token before it


@dataclass(frozen=True, slots=True)
class Formulas:
    expressions: frozenset[str]  # each side of an equation is one, if it has a sign or a bracket
    operands: frozenset[str]  # the numbers and symbols that stand alone
    equations: frozenset[frozenset[str]]  # the sides of each

    def differ(self, other: "Formulas") -> bool:
        """One may leave out a working that the other shows, but not show another."""
        own, others = self.expressions - other.expressions, other.expressions - self.expressions
        if own or others:
            in_place = other.operands - self.operands if own else self.operands - other.operands
            return bool((own and others) or in_place)
        mine, theirs = self.equations - other.equations, other.equations - self.equations
        return bool(mine) and frozenset().union(*mine) == frozenset().union(*theirs)


@lru_cache(maxsize=8192)  # each stage asks again, soon after the one before
def plain(text: str) -> str:
    """LaTeX and superscripts, as they would be typed. Quoted strings stay as they are."""
    if not _MARKUP.search(text):
        return text.strip()
    pieces = _QUOTED.split(text)
    return " ".join(piece if at % 2 else _typed(piece) for at, piece in enumerate(pieces)).strip()


def read_formulas(text: str) -> Formulas:
    """`text` is plain."""
    equations = [_sides(run) for run in _runs(list(_tokens(text)))]
    sides = frozenset().union(*equations)
    operands = frozenset(filter(_SIGNLESS.fullmatch, sides))
    return Formulas(sides - operands, operands, frozenset(e for e in equations if len(e) > 1))


def _typed(text: str) -> str:
    text = latex.plain(_TILDE.sub("¬", _BOLD.sub(" ", text)))
    for pattern, spelling in _NOTATIONS:
        text = pattern.sub(spelling, text)
    for _ in range(_DEPTH):
        text, changes = _BRACED.subn(_unbraced, text)
        if not changes:
            break
    text = re.sub(r"\\([A-Za-z]+)", lambda found: _COMMANDS.get(found[1], f" {found[1]}"), text)
    text = _SUPERSCRIPT.sub(lambda raised: f"^{_grouped(_compatible(raised[0]))}", text)
    text = re.sub(r"√ ?([\d.]*\d|\w)", r"sqrt(\1)", _compatible(text))
    return _BEFORE_LETTER.sub("", re.sub(r"(?<=\d)(?: x | ?[×·] ?)(?=\d)", " * ", text))


def _compatible(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def _unbraced(found: re.Match[str]) -> str:
    if found["sign"] == r"\sqrt":
        return f" sqrt({found['argument']})"
    if found["sign"]:
        return found["sign"] + _grouped(found["argument"])
    fraction = f"{_grouped(found['above'])}/{_grouped(found['below'])}"
    before = found.string[max(0, found.start() - 2) : found.start()]
    after = found.string[found.end() : found.end() + 3]
    is_bound = re.search(r"[/^] ?\Z|\d\Z", before) or re.match(r"[\w(^]| \w\b| \(|\\[fs]", after)
    return f"({fraction})" if is_bound else fraction


def _grouped(text: str) -> str:
    return text.strip() if _ATOM.fullmatch(text.strip()) else f"({text})"


def _tokens(text: str) -> Iterator[_Token]:
    end = 0
    while found := _TOKEN.search(text, end):
        start, spaced, end = found.start(), found.start() > end, found.end()
        if found["number"]:
            key, end = read_number(text, start) or (found[0], end)
            value, _, unit = key.partition(" ")
            yield _Token("operand", value, spaced)
            if unit:
                yield _Token("unit" if " " in text[start:end] else "operand", unit, spaced=False)
        elif found["word"] == "times" and text[end : end + 2].strip().isdigit():
            yield _Token("sign", "*", spaced)
        elif word := found["word"]:
            yield _Token("operand" if _is_symbol(word) else "word", word, spaced)
        elif found["sign"]:
            yield _Token("sign", _SIGNS.get(found[0], found[0]), spaced)
        else:
            kinds: tuple[_Kind, ...] = ("opener", "closer", "pause", "stop")
            yield _Token(next(kind for kind in kinds if found[kind]), found[0], spaced)


def _is_symbol(word: str) -> bool:
    is_short = len(word) <= 2 and word.lower() not in lexicon.FUNCTION_WORDS
    return is_short or word in _FUNCTIONS or bool(re.search(r"[\d_]", word))


def _runs(tokens: Sequence[_Token]) -> Iterator[list[_Token]]:
    """Each stretch of operands, signs and brackets."""
    edge = [_Token("stop", "", spaced=True)] * 2
    padded = [*edge, *tokens, *edge]
    run: list[_Token] = []
    depth = 0
    for at, token in enumerate(padded[2:-1], start=2):
        if token.kind == "word" and _is_operand(padded[at - 2 : at + 3]):
            token = token._replace(kind="operand")
        if token.kind in ("word", "stop") or (token.kind == "pause" and depth <= 0):
            if any(member.kind == "operand" for member in run):
                yield run
            run, depth = [], 0
        else:
            run.append(token)
            depth += (token.kind == "opener") - (token.kind == "closer")


def _is_operand(window: Sequence[_Token]) -> bool:
    """The word in the middle: "at" in "u + at", but not "is" in "it is -x" or "n! is even"."""
    _, before, word, after, beyond = window
    return (
        (before.kind == "sign" and (before.spaced or not word.spaced))
        or (after.kind == "sign" and (beyond.spaced or not after.spaced))
        or (after.kind == "opener" and not after.spaced)
        or (before.kind == "opener" and not before.spaced)
        or (len(word.text) == 1 and after.kind != "word" and not after.text[:1].isdigit())
    )


def _sides(run: Sequence[_Token]) -> frozenset[str]:
    text = ""
    for token in run:
        if token.kind == "unit":
            text += f" {token.text} "
        else:
            text += "*" * (text.rstrip()[-1:].isalnum() and token.text[0].isdigit()) + token.text
    return frozenset(filter(None, map(_spelling, _EQUALS.split(text))))


def _spelling(side: str) -> str:
    """Arithmetic may leave out its units. Beside a symbol, the "m" of "2 m" may be one too."""
    bare = re.sub(r" \S+ ", "", side)
    if _MEASURES.fullmatch(bare) and all(map(unit_symbol, _UNIT.findall(bare))):
        bare = _UNIT.sub("", bare)
    side = side.replace(" ", "") if re.search(r"[^\W\d]", bare) else bare
    side = re.sub(r"(?<=[\d)])(?=\()|(?<=\))(?=\d)", "*", _PRODUCT.sub("*", _unbracketed(side)))
    side = _IMPLIED.sub("", re.sub(r"(?<!\w)\(([\d.]+)\)", r"\1", side))
    if re.fullmatch(r"[\d.*]+", side):
        return "*".join(sorted(side.split("*")))
    return re.sub(r"\A\((\w+)\)(?=/)", r"\1", side)  # the numerator of a \frac


def _unbracketed(side: str) -> str:
    """Without the round brackets that belong to the prose around it."""
    side = side.lstrip(")").rstrip("(")
    if side.count("(") + side.count("[") > side.count(")") + side.count("]"):
        return side.removeprefix("(")
    if side.count("(") + side.count("[") < side.count(")") + side.count("]"):
        return side.removesuffix(")")
    return side[1:-1] if re.fullmatch(r"\([^(),]*\)", side) else side
