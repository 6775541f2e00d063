"""The JSON objects of a file, one at a time, whether it has one a line or an array of them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import count, islice
from typing import Any, TextIO

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.damage import whole_json, whole_value
from reasoning_consensus.formats.lines import TOO_DEEP, Line
from reasoning_consensus.formats.readers.files import MAX_LINE_BYTES, File

_ARRAY = re.compile(r"\[\s*[{\]]")
_SPREAD_OBJECT = re.compile(r'\{[ \t]*[\r\n]\s*"')
_GAP = re.compile(r"[\s,\[\]]*")
_TOO_LONG = f"is longer than {MAX_LINE_BYTES >> 20} MiB; give fewer traces"


def read_objects(file: File) -> Iterator[Line]:
    """Each line has an object in `fields`, or else a `fault`."""
    if is_document(file):
        with file.text() as text:
            yield from _items(file.name, text)
    else:
        yield from (_object(Line(file.name, number), line) for number, line in file.lines())


def first_object(file: File) -> Mapping[str, Any]:
    """To recognise a format by. It is empty if the file does not start with one."""
    if file.opening.startswith(("{", "[")):
        with suppress(InputError):
            return next((line.fields for line in islice(read_objects(file), 5) if line.fields), {})
    return {}


def is_document(file: File) -> bool:
    """An array, or objects that are spread over lines."""
    if _SPREAD_OBJECT.match(file.opening):
        return True
    first, _, rest = file.opening.partition("\n")
    return bool(_ARRAY.match(file.opening)) and not (rest.strip() and first.rstrip().endswith("]"))


def _object(line: Line, content: bytes) -> Line:
    if len(content) > MAX_LINE_BYTES:
        return line.bad(None, _TOO_LONG)
    try:
        return _holding(line, json.loads(whole_json(content).rstrip()))
    except UnicodeDecodeError:
        return line.bad(None, "is not UTF-8; save the file as UTF-8, or give --encoding")
    except RecursionError:
        return line.bad(None, TOO_DEEP)
    except ValueError as error:
        place = f", at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        fix = _fix(error, "write one object on each line")
        return line.bad(None, f"is not JSON ({_cause(error)}{place}); {fix}")


def _items(name: str, text: TextIO) -> Iterator[Line]:
    """Only one item is in memory, so the array may be of any length."""
    decoder, buffer, start = json.JSONDecoder(), "", 0
    for number in count(1):
        line = Line(name, number, unit="item")
        while True:
            start = gap.end() if (gap := _GAP.match(buffer, start)) else start
            try:
                value, end = decoder.raw_decode(buffer, start)
                value, start = whole_value(value), end
                break
            except (ValueError, RecursionError) as error:
                buffer, start = buffer[start:], 0
                if len(buffer) > MAX_LINE_BYTES:
                    yield line.bad(None, f"is not JSON, or {_TOO_LONG}")
                    return
                more = text.read(max(len(buffer), 2**16))
                if not (more or buffer):
                    return
                if not more or isinstance(error, RecursionError):
                    fix = _fix(error, "mend it") + ", so that the items after it can be read too"
                    yield line.bad(None, f"is not JSON ({_cause(error)}); {fix}")
                    return
                buffer += more
        yield _holding(line, value)


def _holding(line: Line, value: object) -> Line:
    if isinstance(value, dict):
        return line.holding(value)
    return line.bad(None, "should be a JSON object, {...}")


def _cause(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    return getattr(error, "msg", "a number is too long").removesuffix(" at")


def _fix(error: Exception, usual: str) -> str:
    """Unescaped LaTeX, such as `\\sqrt`, is the likeliest cause of a wrong escape."""
    return "write each backslash twice" if _cause(error).endswith("escape") else usual
