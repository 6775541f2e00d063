"""Fields of a reply written as a JSON object, with their places in the raw text.

Models fence the object, break lines inside strings and leave quotes unescaped, and a JSON parser
gives no offsets, so the fields are found by pattern.
"""

import json
import re
from dataclasses import dataclass

# A quote closes a string only where the object goes on or ends. The rest were left unescaped.
_STRING = re.compile(
    r'"((?:[^"\\]++|\\.|"(?!,?\s{0,40}+'
    r'(?:"[\w ]{1,40}"\s?:|\}[ \r]{0,40}+(?![^\n`,\]}<])|```|\Z)))*+)',
    re.DOTALL,
)
# Any other backslash stays as written: half a surrogate pair, or LaTeX that was left unescaped.
_ESCAPE = re.compile(
    r"\\u(?i:d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2}|(?!d[89a-f])[0-9a-f]{4})"
    r'|\\(?!(?:frac|boxed|times|text|beta|theta|right)\b)["\\/bfnrt]'
)


@dataclass(frozen=True)
class JsonField:
    value: str  # a string's content, unescaped, or any other value's source
    offsets: list[int]  # where each character of `value` starts in the reply, then where it ends
    is_string: bool

    @property
    def span(self) -> tuple[int, int]:
        return self.offsets[0], self.offsets[-1]


def find_field(reply: str, names: str) -> JsonField | None:
    """The last field whose name matches the pattern `names`."""
    keys = list(re.finditer(rf'(?<!\\)"(?:{names})"\s*+:\s*+', reply, re.IGNORECASE))
    if not keys:
        return None
    start = keys[-1].end()
    if string := _STRING.match(reply, start):
        return _unescape(reply, *string.span(1))
    end = _end_of_value(reply, start)
    return JsonField(reply[start:end], list(range(start, end + 1)), is_string=False)


def _unescape(reply: str, start: int, end: int) -> JsonField:
    pieces: list[str] = []
    offsets: list[int] = []
    for escape in _ESCAPE.finditer(reply, start, end):
        pieces.append(reply[start : escape.start()] + json.loads(f'"{escape[0]}"'))
        offsets += range(start, escape.start() + 1)
        start = escape.end()
    pieces.append(reply[start:end])
    offsets += range(start, end + 1)
    return JsonField("".join(pieces), offsets, is_string=True)


def _end_of_value(reply: str, start: int) -> int:
    try:
        return json.JSONDecoder().raw_decode(reply, start)[1]
    except (ValueError, RecursionError):
        line = reply[start:].partition("\n")[0].rstrip(", \r")
        closes_object = line.endswith("}") and line.count("}") > line.count("{")
        return start + len(line) - closes_object
