"""When two verdicts are the same answer: each gets a key, and equal keys agree."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Sequence
from decimal import Decimal

from reasoning_consensus.records.questions import lettered

_DRESSED_LETTER = re.compile(
    r"(?:(?:option|choice) )?\(?(?P<letter>[a-z]{1,2})(?:[).:]\s*(?P<text>.*))?", re.DOTALL
)
_NUMBER = re.compile(
    r"([-+]?)[$€£]?((?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?)",
    re.ASCII,
)
_PLAIN_NUMBER = str.maketrans("−\u00a0\u2009\u202f", "-,,,")  # those spaces group thousands
_LONGEST_LITERAL = 10_000  # characters; Python's parser is not safe on unbounded input


def answer_key(verdict: str | None, choices: Sequence[str]) -> str | None:
    """A choice's letter or, with no choices, a normalised value. None if it names no answer."""
    written = (verdict or "").strip()
    if not written:
        return None
    return _choice_key(written, lettered(choices)) if choices else _value_key(written)


def _choice_key(written: str, choices: dict[str, str]) -> str | None:
    if written in choices:
        return written
    for key, choice in choices.items():
        if choice.strip() == written:
            return key
    folded = _fold(written)
    if alike := [key for key, choice in choices.items() if _fold(choice) == folded]:
        return alike[0] if len(alike) == 1 else None
    dressed = _DRESSED_LETTER.fullmatch(folded)
    if dressed and (key := dressed["letter"].upper()) in choices:
        return key if dressed["text"] in (None, "", _fold(choices[key])) else None
    return _choice_key(bare, choices) if (bare := written.strip("* ")) != written else None


def _value_key(written: str) -> str:
    if number := _NUMBER.fullmatch(written.translate(_PLAIN_NUMBER)):
        value = Decimal(number[2].replace(",", ""))
        whole, _, fraction = f"{value:f}".partition(".")
        digits = f"{whole}.{fraction.rstrip('0')}".rstrip(".")
        return f"-{digits}" if number[1] == "-" and value else digits
    if written[0] in "'\"[({" or written.startswith(("b'", 'b"')):
        return _literal_key(written)
    return re.sub(r"\\[dt]frac", r"\\frac", _fold(written)) or written


def _literal_key(written: str) -> str:
    """One spelling for a Python literal, keeping its case, inner spacing and type."""
    if len(written) > _LONGEST_LITERAL:
        return written
    try:
        # Models write stray backslashes, which the parser accepts with a warning.
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(written, mode="eval")
        for node in reversed(list(ast.walk(tree))):
            if isinstance(node, ast.Set):
                node.elts.sort(key=ast.unparse)
            elif isinstance(node, ast.Dict) and node.keys:
                items = sorted(zip(node.keys, node.values, strict=True), key=_by_key)
                node.keys, node.values = [k for k, _ in items], [v for _, v in items]
        return ast.unparse(tree)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return written


def _by_key(item: tuple[ast.expr | None, ast.expr]) -> str:
    return ast.unparse(item[0]) if item[0] else ""


def _fold(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).casefold().split()).removesuffix(".")
