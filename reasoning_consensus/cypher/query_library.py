"""The analysts' library. Each file's header comment describes it and declares its parameters:

// What the query answers.
// :param id => 'late-notice'  // required: a question's id or uid
// :param limit => 100  // the most rows, from 1 to 100000

A parameter has its example's type, and `null` stands for text. A number's range is read from its
description, so that the one which analysts read is the one which is enforced.
"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from reprlib import repr as brief

from pydantic import JsonValue

from reasoning_consensus.errors import InputError, NotFoundError
from reasoning_consensus.records.queries import NamedQuery, Parameter

_FOLDER = Path(__file__).with_name("library")
_PARAMETER = re.compile(r":param (\w+) => (.+?)  // (required: )?(.+)")
_RANGE = re.compile(r"from ([\d.]+) to ([\d.]+)")


def library() -> dict[str, NamedQuery]:
    """Every named query, in the order of their names."""
    return {file.stem: _read(file) for file in sorted(_FOLDER.glob("*.cypher"))}


def named_query(name: str) -> NamedQuery:
    known = library()
    if name not in known:
        raise NotFoundError(
            f"There is no query {brief(name)}. The library has: {', '.join(known)}."
        )
    return known[name]


def bind(query: NamedQuery, given: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    """A checked value for each of the query's parameters. A null is the same as none given."""
    known = [parameter.name for parameter in query.parameters]
    try:
        for name in given:
            if name not in known:
                raise ValueError(f"has no parameter {brief(name)}")
        return {p.name: _value(p, given.get(p.name)) for p in query.parameters}
    except ValueError as fault:
        listed = ", ".join(p.name + " (required)" * p.required for p in query.parameters)
        raise InputError(f"The query {query.name} {fault}. It takes: {listed}.") from None


def _read(file: Path) -> NamedQuery:
    text = file.read_text(encoding="utf-8")
    comments = takewhile(lambda line: line.startswith("//"), text.splitlines())
    header = [line.removeprefix("//").strip() for line in comments]
    return NamedQuery(
        name=file.stem,
        description=" ".join(line for line in header if not line.startswith(":param")),
        parameters=[_parameter(line) for line in header if line.startswith(":param")],
        cypher=text,
    )


def _parameter(line: str) -> Parameter:
    found = _PARAMETER.fullmatch(line)
    assert found, line
    name, literal, required, description = found.groups()
    example = literal[1:-1] if literal.startswith("'") else json.loads(literal)
    return Parameter(name=name, description=description, required=bool(required), example=example)


def _value(parameter: Parameter, value: JsonValue) -> JsonValue:
    if value is None:
        if parameter.required:
            raise ValueError(f"needs {parameter.name}, {parameter.description}")
        return parameter.example
    if isinstance(parameter.example, int | float):
        return _number(parameter, value)
    return _text(parameter, value)


def _number(parameter: Parameter, value: JsonValue) -> int | float:
    whole = isinstance(parameter.example, int)
    [(low, high)] = _RANGE.findall(parameter.description)
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            number = float(value)
            if float(low) <= number <= float(high) and (number.is_integer() or not whole):
                return int(number) if whole else number
    kind = "a whole number" if whole else "a number"
    raise ValueError(f"needs {kind} from {low} to {high} for {parameter.name}, not {brief(value)}")


def _text(parameter: Parameter, value: JsonValue) -> str:
    if isinstance(value, str | int | float) and not isinstance(value, bool):
        with suppress(UnicodeEncodeError):  # half of a surrogate pair cannot be sent
            return str(value).encode().decode()
    raise ValueError(f"needs text for {parameter.name}, not {brief(value)}")
