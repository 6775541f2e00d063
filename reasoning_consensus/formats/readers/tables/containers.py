"""Tell by its content which kind of file holds a table, and open CSV, TSV, JSON and Parquet."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, TextIO

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File, once_per_file
from reasoning_consensus.formats.readers.json_objects import first_object, is_document, read_objects
from reasoning_consensus.formats.readers.tables.column_names import find_header, folded
from reasoning_consensus.formats.readers.tables.frames import FRAME, FrameFile
from reasoning_consensus.formats.readers.tables.grids import (
    FileTable,
    Grid,
    check_width,
    grid_table,
    plain,
    top_rows,
)
from reasoning_consensus.formats.readers.tables.workbooks import is_workbook, workbook_table

MAX_ROW = 32_000_000  # characters, of a line and of a cell

_BATCH_ROWS = 64

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"  # also that of a workbook with a password


def delimited_table(file: File) -> FileTable:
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


def is_parquet(file: File) -> bool:
    return file.head.startswith(b"PAR1")


def parquet_table(file: File) -> FileTable:
    def rows() -> Iterator[Line]:
        with _opened(file) as parquet:
            batches = parquet.iter_batches(_BATCH_ROWS, use_threads=False)
            cells = (row for batch in batches for row in batch.to_pylist())
            for number, row in enumerate(cells, start=1):
                yield Line(file.name, number, plain(row), unit="row")

    with _opened(file) as parquet:
        groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
        file.check_unpacked(sum(group.total_byte_size for group in groups))
        return FileTable(parquet.schema_arrow.names, rows)


@contextmanager
def _opened(file: File) -> Iterator[Any]:
    import pyarrow.parquet

    with file.binary() as stream:
        try:
            yield pyarrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        except (pyarrow.ArrowException, ValueError, OverflowError) as error:
            raise InputError(
                f"{file.name} is not sound Parquet ({error}). Save it again."
            ) from None


def _json_table(file: File) -> FileTable:
    header: dict[str, None] = {}
    for line in read_objects(file):
        header |= dict.fromkeys(line.fields)
        check_width(file, len(header))
    return FileTable(list(header), partial(read_objects, file))


CONTAINERS: dict[str, Callable[[File], FileTable]] = {
    "json": _json_table,
    "csv": delimited_table,
    "tsv": delimited_table,
    "xlsx": workbook_table,
    "parquet": parquet_table,
}


@once_per_file
def container(file: File) -> str | None:
    """None for what is best reported as JSON Lines with bad lines."""
    if isinstance(file, FrameFile):
        return FRAME
    if is_workbook(file):
        return "xlsx"
    if file.is_zip or file.head.startswith(_OLD_OFFICE):
        raise InputError(
            f"{file.name} is an archive or a workbook of a kind that is not read. "
            "Unpack it, or save it as CSV or as .xlsx with no password."
        )
    if is_parquet(file):
        return "parquet"
    if first := first_object(file):
        is_mapped = file.options.get("columns")
        is_table = is_mapped or is_document(file) or find_header([list(first)], file.options)[0]
        return "json" if is_table else None
    delimiter, _, has_header = dialect(file)
    looks_like_json = file.suffix in (".jsonl", ".ndjson", ".json") or file.opening[:1] in "{["
    if looks_like_json and not has_header:
        return None
    return "tsv" if delimiter == "\t" else "csv"


def open_table(file: File) -> FileTable:
    """In whichever container it comes."""
    if isinstance(file, FrameFile):
        return file.table()
    return CONTAINERS[container(file) or "json"](file)


@once_per_file
def column_names(file: File) -> set[str]:
    """Folded, to recognise a benchmark by."""
    is_json = container(file) in (None, "json")
    return set(map(folded, first_object(file) if is_json else open_table(file).header))
