"""A table, whatever it is stored in, and how one is made of a grid of cells."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File, Origin
from reasoning_consensus.formats.readers.tables.column_names import (
    HEADER_ROWS,
    find_header,
    folded,
    is_blank,
)

MAX_COLUMNS = 16_384  # Excel's
_FENCE = ["```"]  # it closes a table that was copied from a chat

Grid = Iterator[tuple[int, Sequence[object]]]  # rows with their numbers


@dataclass(frozen=True)
class FileTable:
    header: Sequence[str]
    rows: Callable[[], Iterator[Line]]  # each holds its cells by column; blank ones may be absent
    typed: bool = True  # False where a number may be written as text
    notes: Sequence[str] = ()
    semicolons: bool = False  # as spreadsheets save CSV where numbers have decimal commas
    nested: Collection[str] = ()  # the columns into which a path of --map leads


@dataclass(frozen=True)
class Doubtful:
    """A cell that will do as metadata, but not as part of a question."""

    text: str
    why: str


def top_rows(grid: Grid) -> list[tuple[int, Sequence[object]]]:
    return list(islice(_filled(grid), HEADER_ROWS))


def grid_table(file: File, grid: Callable[[], Grid], unit: str) -> FileTable:
    top = top_rows(grid())
    if not top:
        raise InputError(f"{file.name} is empty. Give it a header, and a row for each question.")
    _, index = find_header([cells for _, cells in top], file.options)
    start, titles = top[index]
    check_width(file, len(titles))
    header = distinct(titles)
    as_written = [folded(title or "") for title in titles]

    def rows() -> Iterator[Line]:
        for number, cells in _filled(grid()):
            if number <= start or _repeats(as_written, cells) or list(cells) == _FENCE:
                continue
            line = Line(file.name, number, unit=unit)
            if all(map(is_blank, cells[len(header) :])):
                yield line.holding(dict(zip(header, cells, strict=False)))
            else:
                fix = "name every column" + ", and quote cells with a separator" * (unit == "line")
                yield line.bad(None, f"has more cells than the header's {len(header)}; {fix}")

    notes = [f"the header is {unit} {start}, and what is above it is skipped"] if index else []
    return FileTable(header, rows, typed=False, notes=notes)


def check_width(file: Origin, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{file.name} has more than {MAX_COLUMNS:,} columns. Drop some.")


def plain(value: Any) -> Any:
    """As JSON. Parquet cannot tell a null from an absent field, and it has types of its own."""
    if isinstance(value, dict):
        return {name: plain(item) for name, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if isinstance(value, str | int | float | None) else str(value)


def _filled(grid: Grid) -> Grid:
    return ((number, cells) for number, cells in grid if not all(map(is_blank, cells)))


def _repeats(header: Sequence[str], cells: Sequence[object]) -> bool:
    """Where files were joined end to end."""
    return len(cells) == len(header) and all(
        len(str(cell)) < 200 and folded(cell or "") == name
        for cell, name in zip(cells, header, strict=True)
    )


def distinct(titles: Sequence[object]) -> list[str]:
    """A name that is repeated gets trailing underscores, so it is still seen to be the same."""
    seen: Counter[str] = Counter()
    header = []
    for number, title in enumerate(titles, start=1):
        name = f"column_{number}" if is_blank(title) else " ".join(str(title).split())
        header.append(name + "_" * seen[name])
        seen[name] += 1
    return header
