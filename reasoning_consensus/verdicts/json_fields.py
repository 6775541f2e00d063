"""Fields of a reply written as a JSON object, with their places in the raw text.

Models fence the object, break lines inside strings and leave quotes unescaped, and a JSON parser
gives no offsets, so the fields are found by pattern.
"""

import json
import re
from dataclasses import dataclass

from reasoning_consensus.text.latex import ESCAPE_LIKE
from reasoning_consensus.verdicts.asides import PLACEHOLDER, is_example

_MOST_EXAMPLES = 20  # passed over in one reply, which keeps time linear in a loop of them

# A quote closes a string only where the object goes on or ends. The rest were left unescaped.
_STRING = re.compile(
    r'"((?:[^"\\]++|\\.|"(?![,:;.]?\s{0,40}+'
    r'(?:"[\w ]{1,40}"\s?:|\}[ \r]{0,40}+(?![^\n`,\]}<])|```|\Z)))*+)',
    re.DOTALL,
)
_SHORT_AND_LAST = re.compile(r'"([^"\\\n{]{0,60}+)"\s*+\}')  # whatever follows the object
_PYTHON_DICT = re.compile(r"\s*+(?:```\w*+\s*+)?\{\s*+'")
_PYTHON_STRING = re.compile(r"'((?:[^'\\]++|\\.|(?<=\w)'(?=\w))*+)", re.DOTALL)
# A line may start with "u" or "e", so those count as \nu and \ne only where no line would start.
_LIKE_A_LINE_END = r'n(?:eq|abla|otin|mid)\b|(?<=["$({=\d]\\)n[ue]\b(?![.])'
# Any other backslash stays as written: half a surrogate pair, or LaTeX that was left unescaped.
_ESCAPE = re.compile(
    r"\\u(?i:d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2}|(?!d[89a-f])[0-9a-f]{4})"
    rf'|\\(?!{ESCAPE_LIKE}|{_LIKE_A_LINE_END})["\\/bfnrt]'
)


@dataclass(frozen=True)
class JsonField:
    value: str  # a string's content, unescaped, or any other value's source
    offsets: list[int]  # where each character of `value` starts in the reply, then where it ends
    is_string: bool
    is_whole: bool = True  # false for a string that was cut off

    @property
    def span(self) -> tuple[int, int]:
        return self.offsets[0], self.offsets[-1]


def find_field(reply: str, names: str) -> JsonField | None:
    """The last field whose name matches the pattern `names`, examples of the format aside."""
    for key in reversed(_keys(reply, names)[-_MOST_EXAMPLES:]):
        field = _field_at(reply, key.end(), is_python=key[0][0] == "'")
        if not _is_example(reply, key, field):
            return field
    return None


def first_object_end(reply: str, names: str) -> int:
    """Where the first object that ends with such a field closes, or else the reply's end."""
    for key in _keys(reply, names)[:_MOST_EXAMPLES]:
        field = _field_at(reply, key.end(), is_python=key[0][0] == "'")
        close = re.compile(r"[\"']?\s*+\}(?!\s*+[,\]}])").match(reply, field.span[1])
        if close and not _is_example(reply, key, field):
            return close.end()
    return len(reply)


def _keys(reply: str, names: str) -> list[re.Match[str]]:
    quote = "'" if _PYTHON_DICT.match(reply) else '"'
    return list(re.finditer(rf"(?<!\\){quote}(?:{names}){quote}\s*+:\s*+", reply, re.IGNORECASE))


def _is_example(reply: str, key: re.Match[str], field: JsonField) -> bool:
    if PLACEHOLDER.fullmatch(field.value):
        return True
    # An example is small, and what follows it is what follows its object.
    close = reply.find("}", field.span[1], field.span[1] + 60)
    return len(field.value) <= 60 and is_example(reply, key.start(), max(close, field.span[1]))


def _field_at(reply: str, start: int, *, is_python: bool) -> JsonField:
    for pattern in (_SHORT_AND_LAST, _STRING, *[_PYTHON_STRING] * is_python):
        if string := pattern.match(reply, start):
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
    return JsonField("".join(pieces), offsets, is_string=True, is_whole=end < len(reply))


def _end_of_value(reply: str, start: int) -> int:
    try:
        return json.JSONDecoder().raw_decode(reply, start)[1]
    except (ValueError, RecursionError):
        line = reply[start:].partition("\n")[0].rstrip(", \r")
        closes_object = line.endswith("}") and line.count("}") > line.count("{")
        return start + len(line) - closes_object
