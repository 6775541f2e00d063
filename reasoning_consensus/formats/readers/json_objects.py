"""The JSON objects of a file, one at a time, whether it has one a line or an array of them."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any, TextIO

import ijson

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.damage import whole_json
from reasoning_consensus.formats.lines import TOO_DEEP, Line
from reasoning_consensus.formats.readers.files import MAX_LINE_BYTES, File, once_per_file

_ARRAY = re.compile(r"\[\s*[{\]]")
_SPREAD_OBJECT = re.compile(r'\{[ \t]*[\r\n]\s*"')
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TO_LAST_COMMA = re.compile(rf'(?:,?(?:[^",]++|{_STRING})*+(?=,))*+', re.DOTALL)
_LENIENT = re.compile(
    rf"({_STRING}?)"  # a truncated file may lack the closing quote
    r"|,(?=\s*])|(NaN|-?Infinity)"
    r"|(?<![\d.])(\d{4301,})",  # longer than Python converts: ijson 3.6 would crash on it
    re.DOTALL,
)
_DEPTHS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
_DEEPEST = 300  # past the format's own limit, whose message names the field
_ESCAPES = "write each backslash twice"  # LaTeX, such as \sqrt, is the likeliest wrong escape
_TOO_LONG = f"is longer than {MAX_LINE_BYTES >> 20} MiB; give fewer traces"


def read_objects(file: File) -> Iterator[Line]:
    """Each line has an object in `fields`, or else a `fault`."""
    if is_document(file):
        with file.text() as text:
            yield from _items(file.name, text)
    else:
        yield from (parse_object(Line(file.name, number), line) for number, line in file.lines())


@once_per_file
def first_object(file: File) -> Mapping[str, Any]:
    """To recognise a format by: its names, and those of its values that are text. It is empty if
    the file does not start with an object."""
    if file.opening.startswith(("{", "[")):
        with suppress(InputError):
            first = next((line.fields for line in islice(read_objects(file), 5) if line.fields), {})
            return {name: v if isinstance(v, str) else bool(v) for name, v in first.items()}
    return {}


def is_document(file: File) -> bool:
    """An array, or objects that are spread over lines."""
    if _SPREAD_OBJECT.match(file.opening):
        return True
    first, _, rest = file.opening.partition("\n")
    return bool(_ARRAY.match(file.opening)) and not (rest.strip() and first.rstrip().endswith("]"))


def parse_object(line: Line, content: bytes) -> Line:
    if len(content) > MAX_LINE_BYTES:
        return line.bad(None, _TOO_LONG)
    try:
        return _holding(line, json.loads(whole_json(content).rstrip()))
    except UnicodeDecodeError:
        return line.bad(None, "is not UTF-8; save the file as UTF-8, or give --encoding")
    except RecursionError:
        return line.bad(None, TOO_DEEP)
    except json.JSONDecodeError as error:
        fix = _ESCAPES if error.msg.endswith("escape") else "write one object on each line"
        cause = error.msg.removesuffix(" at")
        return line.bad(None, f"is not JSON ({cause}, at column {error.colno}); {fix}")
    except ValueError:
        return line.bad(None, "is not JSON (a number is too long); write it as text")


def _items(name: str, text: TextIO) -> Iterator[Line]:
    """Only one item is in memory, so the array may be of any length."""
    line, builder, depth, size = Line(name, 1, unit="item"), ijson.ObjectBuilder(), 0, 0
    try:
        for event, value in ijson.basic_parse(ijson.from_iter(_strict(text)), multiple_values=True):
            if not depth and event.endswith("_array"):
                continue
            builder.event(event, float(value) if isinstance(value, Decimal) else value)
            depth += _DEPTHS.get(event, 0)
            size += len(value) if isinstance(value, str) else 2
            if depth > _DEEPEST or size > MAX_LINE_BYTES:
                raise ValueError("nested too deeply" if depth > _DEEPEST else _TOO_LONG)
            if not depth:
                yield _holding(line, builder.value)
                line, builder, size = (
                    replace(line, number=line.number + 1),
                    ijson.ObjectBuilder(),
                    0,
                )
    except UnicodeError:
        raise
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        cause = str(error).splitlines()[0].rpartition("error: ")[2].rstrip(".")
        fix = _ESCAPES if "'\\'" in cause or "'\\u'" in cause else "mend it"
        yield line.bad(
            None, f"is not JSON ({cause}); {fix}, so that the items after it are read too"
        )


def _strict(text: TextIO) -> Iterator[bytes]:
    """The text in pieces, less what ijson refuses: Python's NaN, a last comma and half an emoji."""
    rest = ""
    while rest := rest + (more := text.read(max(len(rest), 2**16))):
        if len(rest) > 2 * MAX_LINE_BYTES:
            raise ValueError(_TOO_LONG)
        end = found.end() if more and (found := _TO_LAST_COMMA.match(rest)) else len(rest)
        piece = _LENIENT.sub(_made_strict, rest[:end])
        if piece:
            yield whole_json(piece.encode(errors="surrogatepass")).encode()
        rest = rest[end:]


def _made_strict(found: re.Match[str]) -> str:
    string, not_a_number, digits = found.groups()
    return string or ("null" if not_a_number else f'"{digits}"' if digits else "")


def _holding(line: Line, value: object) -> Line:
    if isinstance(value, dict):
        return line.holding(value)
    return line.bad(None, "should be a JSON object, {...}")
