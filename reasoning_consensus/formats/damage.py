"""What careless JSON does to text: half of an emoji, and LaTeX whose backslash became an escape."""

import re
from collections.abc import Mapping
from typing import Any

_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(?P<half>u[dD][89a-fA-F][0-9a-fA-F]{2}))"
)
_LETTERS = {"\a": "a", "\b": "b", "\f": "f", "\r": "r", "\t": "t", "\v": "v"}
# Tabs, returns and page breaks stand before ordinary words too, so only these commands count.
_SWALLOWED_COMMAND = re.compile(
    r"[\a\b][a-z]++"
    r"|\f(?:rac|orall|box)(?![a-z])"
    r"|\r(?:angle|brace|ceil|floor|ho|ight(?:arrow|leftharpoons)?|[vV]ert)(?![a-z])"
    r"|\t(?:au|frac|herefore|heta|ilde|imes|riangle[a-z]*|ext(?:bf|it|rm|tt))(?![a-z])"
    r"|\t(?:ag|anh?|ext|o)(?=[{(^\\]| [\\\d])"
    r"|\v(?:ar(?:epsilon|phi|theta)|dots|ec)(?![a-z])"
)


def whole(text: str) -> str:
    """Half a surrogate pair cannot be stored, so it becomes U+FFFD."""
    if text.isascii() or not _SURROGATE.search(text):
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def whole_value(value: object) -> Any:
    """Likewise for each text in it, however deep."""
    if isinstance(value, str):
        return whole(value)
    if isinstance(value, list | tuple):
        return [whole_value(item) for item in value]
    if isinstance(value, Mapping):
        return {whole_value(name): whole_value(item) for name, item in value.items()}
    return value


def whole_json(source: bytes) -> str:
    """The text of JSON in UTF-8, mended likewise before it is parsed. Raises UnicodeDecodeError."""
    text = whole(source.decode("utf-8-sig", "surrogatepass"))
    if not _ESCAPED_SURROGATE.search(text):
        return text
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape["half"] else escape[0], text)


def swallowed_commands(text: str) -> list[str]:
    """Such as `\\frac`, where the text has a form feed and "rac"."""
    return [_spelled_out(found) for found in _SWALLOWED_COMMAND.finditer(text)]


def with_commands(text: str) -> str:
    """The text as its writer meant it."""
    return _SWALLOWED_COMMAND.sub(_spelled_out, text)


def _spelled_out(command: re.Match[str]) -> str:
    return f"\\{_LETTERS[command[0][0]]}{command[0][1:]}"
