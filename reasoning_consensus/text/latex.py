"""LaTeX as models write it: its braces, and the commands that only dress what they hold."""

import re

# Commands whose first letter, after a backslash, is also an escape in JSON and in Python.
ESCAPE_LIKE = (
    r"(?:b(?:oxed|eta|egin|inom|ar|ig\w*|f|mod|oldsymbol|ullet)|f(?:rac|box|orall|lat)"
    r"|r(?:ho|ight\w*|angle|floor|ceil|m|vert|brace)"
    r"|t(?:imes|ext\w*|heta|au|anh?|frac|ilde|riangle|herefore))(?![a-zA-Z])"
)

_GREEK_NAMES = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron
    pi rho varsigma sigma tau upsilon phi chi psi omega"""
GREEK = {name: chr(code) for code, name in enumerate(_GREEK_NAMES.split(), start=ord("α"))}

_ESCAPED = {"\a": "a", "\b": "b", "\f": "f", "\n": "n", "\r": "r", "\t": "t", "\v": "v"}
# Tabs, line ends and page breaks stand before ordinary words too, so only these commands count.
_SWALLOWED_COMMAND = re.compile(
    r"[\a\b][a-z]++"
    r"|\f(?:rac|orall|box)(?![a-z])"
    r"|\n(?:abla|otin)(?![a-z])|(?<=\S )\neq(?= ?[\\\w])(?![a-z])|(?<=\$)\nu(?=[$_^])"
    r"|\r(?:angle|brace|ceil|floor|ho|ight(?:arrow|leftharpoons)?|[vV]ert)(?![a-z])"
    r"|\t(?:au|frac|herefore|heta|ilde|imes|riangle[a-z]*|ext(?:bf|it|rm|tt|circ|degree))(?![a-z])"
    r"|\t(?:ag|anh?|ext|o)(?=[{(^\\]| [\\\d])"
    r"|\v(?:ar(?:epsilon|phi|theta)|dots|ec)(?![a-z])"
)
_WRAPPER_OR_BRACE = re.compile(
    r"\\(?:boxed|ce|fbox|mbox|operatorname|text(?:bf|it|rm|normal)?|math(?:bf|rm|sf|it))\s?\{|[{}]"
)
_SPACE = re.compile(r"(?<!\\)\\(?:[,;: ]|q?quad\b)|~(?!\d)")
_IDLE = re.compile(r"\\(?:!|displaystyle|(?:left|right|[bB]igg?[lr]?)(?![a-zA-Z])\.?)|\\[()\[\]]")
_SIGNS = {
    "dfrac": r"\frac", "tfrac": r"\frac", "cfrac": r"\frac", "dbinom": r"\binom",
    "le": "≤", "leq": "≤", "leqslant": "≤", "ge": "≥", "geq": "≥", "geqslant": "≥", "lt": "<",
    "gt": ">", "ne": "≠", "neq": "≠", "approx": "≈", "pm": "±", "infty": "∞", "cup": "∪",
    "in": "∈", "times": "×", "cdot": "·", "div": "/", "emptyset": "∅", "varnothing": "∅",
    "degree": "°", "textdegree": "°", "euro": "€", "pounds": "£", "Omega": "Ω",
    "%": "%", "$": "$", "{": "{", "}": "}",
} | GREEK  # fmt: skip
_COMMAND = re.compile(r"\\([a-zA-Z]++|[%${}])")
_DEGREE = re.compile(r"\s?(?:\{\})?\^\s?(\{\s?)?\\(?:text)?circ\b(?(1)\s?\})")
# A price is no formula: its sign has no partner, or the partner opens another price.
_DOLLARS = re.compile(r"(?<!\\)\$\$?((?:\\\$|[^$])++)\$\$?(?!\d)")


def swallowed_commands(text: str) -> list[str]:
    """Those whose backslash JSON took for an escape: `\\frac`, for a form feed and "rac"."""
    return [_spelled_out(found) for found in _SWALLOWED_COMMAND.finditer(text)]


def restore_commands(text: str) -> str:
    """The text with each swallowed command as its writer meant it."""
    return _SWALLOWED_COMMAND.sub(_spelled_out, text)


def _spelled_out(command: re.Match[str]) -> str:
    return f"\\{_ESCAPED[command[0][0]]}{command[0][1:]}"


def plain(latex: str) -> str:
    """The same mathematics without its layout, and with a character for each common sign."""
    text = _DOLLARS.sub(r"\1", restore_commands(latex))
    text = _IDLE.sub("", _SPACE.sub(" ", _DEGREE.sub("°", with_commas(text))))
    text = _COMMAND.sub(lambda command: _SIGNS.get(command[1], command[0]), unwrap(text, " "))
    return " ".join(text.split()).replace("μ ", "μ")


def with_commas(text: str) -> str:
    """LaTeX's {,} is always within a figure: a decimal mark, unless three digits follow it."""
    return re.sub(r"\{,\}(?!\d{3}(?!\d))", ".", text).replace("{,}", ",")


def unwrap(text: str, gap: str = "") -> str:
    """Drop commands such as \\boxed that only dress their argument. After a figure, `gap` is left
    in the command's place, so that the words of 5\\text{m} stay apart from it."""
    is_dropped: list[bool] = []  # for each open brace

    def kept(brace: re.Match[str]) -> str:
        if brace[0] == "}":
            return "" if is_dropped and is_dropped.pop() else "}"
        is_dropped.append(brace[0] != "{")
        before = text[max(0, brace.start() - 12) : brace.start()]
        if brace[0] == "{":
            return "{"
        if re.search(r"\\[a-zA-Z]++\Z", before):  # which the next letters would prolong
            return " "
        return gap if re.search(r"[\d}]\Z", before) else ""

    return _WRAPPER_OR_BRACE.sub(kept, text)


def closing_brace(text: str, start: int) -> int:
    """Where the brace that is open at `start` closes, or the end of the text."""
    depth = 1
    for brace in re.compile(r"[{}]").finditer(text, start):
        depth += 1 if brace[0] == "{" else -1
        if not depth:
            return brace.start()
    return len(text)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Cut at each match of the pattern `separator` that no bracket encloses. As with `re.split`,
    the separators stand between the parts. Any bracket closes any other, as in [0, 1)."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(rf"[(\[{{]|[)\]}}]|(?P<separator>{separator})", text):
        if found["separator"] is None:
            depth += 1 if found[0] in "([{" else -1
        elif not depth:
            parts += [text[start : found.start()].strip(), found[0].strip()]
            start = found.end()
    return [*parts, text[start:].strip()]
