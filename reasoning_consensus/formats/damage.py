"""What careless programs leave in a text: half of an emoji, or a terminal's colour codes."""

import re
from collections.abc import Mapping
from typing import Any

_UNSEEN = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|\x00")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ESCAPE = re.compile(
    r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(?P<half>u[dD][89a-fA-F][0-9a-fA-F]{2}))"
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


def as_shown(text: str) -> str:
    """Without a terminal's codes and NUL padding, which would become part of a verdict."""
    return _UNSEEN.sub("", text)
