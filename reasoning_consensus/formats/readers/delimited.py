"""CSV and TSV, with commas, semicolons, tabs or bars."""

import csv
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TextIO

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.grids import Grid, Table, grid_table, top_rows
from reasoning_consensus.formats.readers.names import find_header

MAX_ROW = 32_000_000  # characters, of a line and of a cell


def delimited_table(file: File) -> Table:
    if "\0" in file.opening[:8]:  # no text, though it may be valid UTF-8
        raise file.undecodable()
    delimiter, padded, _ = dialect(file)
    table = grid_table(file, partial(_grid, file, delimiter, padded), "line")
    return replace(table, semicolons=delimiter == ";")


def dialect(file: File) -> tuple[str, bool, bool]:
    """The separator that gives the best header, whether a space follows it, and whether that
    header names a question."""
    best = (0, 0), ",", False
    for delimiter in "\t,;|" if file.suffix == ".tsv" else ",;\t|":
        with suppress(csv.Error):
            reader = csv.reader(io.StringIO(file.opening, newline=None), delimiter=delimiter)
            if rows := [cells for _, cells in top_rows(enumerate(reader))]:
                score, index = find_header(rows, file.options)
                if (merit := (score, len(rows[index]))) > best[0]:
                    padded = any(str(cell).startswith(" ") for cell in rows[index])
                    best = merit, delimiter, padded
    return best[1], best[2], best[0][0] > 0


def _grid(file: File, delimiter: str, padded: bool) -> Grid:
    # The module has one limit for the whole process, at first 128 KiB: less than a long trace.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
    with file.text() as text:
        reader = csv.reader(_lines(text), delimiter=delimiter, skipinitialspace=padded, strict=True)
        start = 1
        try:
            for cells in reader:
                yield start, cells
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(
                f"{file.name}, line {start}: {error}. A cell with a quotation mark must stand "
                f"in quotes, with its own marks doubled, and have at most {MAX_ROW:,} characters."
            ) from None


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(MAX_ROW + 1):
        if len(line) > MAX_ROW:
            raise csv.Error("the line is too long")
        yield line
