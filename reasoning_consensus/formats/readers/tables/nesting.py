"""Dotted paths in --map, such as `response.choices.0.message.content`. Each becomes a column."""

import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.tables.column_names import (
    columns_called,
    listed,
    mapped_names,
    tells_of_ending,
)
from reasoning_consensus.formats.readers.tables.grids import FileTable

_INDEX = re.compile(r"-?\d{1,9}", re.ASCII)
_ENDING = "finish_reason"


class _Path(NamedTuple):
    column: str
    steps: Sequence[str]


class _Walk(NamedTuple):
    """Along a path in one row, as far as it leads."""

    passed: list[object]  # from the cell down
    left: Sequence[str]  # the steps that lead nowhere

    @property
    def value(self) -> object:
        return None if self.left else self.passed[-1]


def with_paths(file: Origin, table: FileTable) -> FileTable:
    """A row that lacks a path has a blank there. Raises InputError if every row lacks it."""
    mapped = mapped_names(file.options, table.header)
    paths = {
        name: path
        for names in mapped.values()
        for name in names
        if (path := _path(name, table.header)) and _leads_somewhere(file, table, name, path)
    }
    if not paths:
        return table
    # Otherwise a reply that was cut off would vote, since its object is only metadata.
    replies = [name for name in mapped.get("text", ()) if name in paths]
    finds_ending = bool(replies) and not any(map(tells_of_ending, table.header))

    def rows() -> Iterator[Line]:
        for row in table.rows():
            walks = {name: _walk(row, path) for name, path in paths.items()}
            cells = {name: walk.value for name, walk in walks.items()}
            if finds_ending:
                cells[_ENDING] = _ending(walks[replies[-1]])
            yield row if row.fault else row.holding({**row.fields, **cells})

    header = [*table.header, *paths, *[_ENDING] * finds_ending]
    return replace(table, header=header, rows=rows, nested={p.column for p in paths.values()})


def _path(name: str, header: Sequence[str]) -> _Path | None:
    """None for a column's own name, which may hold dots too."""
    steps = name.strip().split(".")
    if name.strip() not in header:
        for end in reversed(range(1, len(steps))):
            if len(found := columns_called(".".join(steps[:end]), header)) == 1:
                return _Path(found[0], steps[end:])
    return None


def _leads_somewhere(file: Origin, table: FileTable, name: str, path: _Path) -> bool:
    """False where the name is only a column's, spelled otherwise: `a.b` for `a_b`."""
    furthest = _Walk([None], path.steps)
    for row in table.rows():
        walk = _walk(row, path)
        if not walk.left:
            return True
        furthest = min(furthest, walk, key=lambda each: (len(each.left), not each.passed[-1]))
    if columns_called(name, table.header):
        return False
    reached = ".".join([path.column, *path.steps[: -len(furthest.left)]])
    raise InputError(
        f"{file.name} has nothing at {name!r} for --map, in any row: "
        f"{reached!r} {_described(furthest.passed[-1])}."
    )


def _walk(row: Line, path: _Path) -> _Walk:
    passed, left = [row.fields.get(path.column)], path.steps
    while left:
        holder = passed[-1] = _opened(passed[-1])
        if isinstance(holder, Mapping) and (end := _steps_in_key(left, holder)):
            passed.append(holder[".".join(left[:end])])
        elif isinstance(holder, list) and _is_index(left[0], len(holder)):
            end = 1
            passed.append(holder[int(left[0])])
        else:
            break
        left = left[end:]
    return _Walk(passed, left)


def _opened(cell: object) -> object:
    """JSON may be written as text, as in a cell of CSV."""
    if isinstance(cell, str) and cell.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell


def _steps_in_key(steps: Sequence[str], keys: Collection[str]) -> int:
    """More than one, if the key has dots of its own."""
    return next((end for end in range(len(steps), 0, -1) if ".".join(steps[:end]) in keys), 0)


def _is_index(step: str, length: int) -> bool:
    return bool(_INDEX.fullmatch(step)) and -length <= int(step) < length


def _ending(walk: _Walk) -> object:
    """Why the reply ended, by the nearest object around it that says."""
    holders = (holder for holder in reversed(walk.passed) if isinstance(holder, Mapping))
    return next((v for holder in holders for k, v in holder.items() if tells_of_ending(k)), None)


def _described(value: object) -> str:
    if isinstance(value, Mapping) and value:
        return f"has {listed([*map(str, value)])}"
    if isinstance(value, list) and value:
        return f"is a list of {len(value)}, whose first item is 0 and whose last is -1"
    if value in (None, "", [], {}):
        return "is empty"
    return f"is {str(value)[:40]!r}, which is no JSON object or list"
