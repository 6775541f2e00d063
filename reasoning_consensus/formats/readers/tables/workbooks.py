"""Excel workbooks. A cell is read as its owner sees it."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import date, time, timedelta
from functools import partial
from typing import Any

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.tables.column_names import find_header, folded
from reasoning_consensus.formats.readers.tables.grids import (
    Doubtful,
    FileTable,
    Grid,
    grid_table,
    top_rows,
)

_ISO_DATE = re.compile(r"yyyy\\?-mm\\?-dd(;@)?", re.IGNORECASE)
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how a control character is stored
_MAX_ROWS = 2**20  # Excel's


def is_workbook(file: File) -> bool:
    if not file.is_zip:
        return False
    with file.archive() as archive:
        return "xl/workbook.xml" in archive.namelist()


def workbook_table(file: File) -> FileTable:
    if not is_workbook(file):
        raise InputError(f"{file.name} is no Excel workbook. Save it as .xlsx or as CSV.")
    sheet = _sheet(file)
    table = grid_table(file, partial(_grid, file, sheet), "row")
    return replace(table, notes=[f"the sheet {sheet!r}", *table.notes])


def _sheet(file: File) -> str:
    with _workbook(file, values=True) as book:
        names: list[str] = [sheet.title for sheet in book.worksheets]
        if wanted := file.options.get("sheet"):
            found = [n for n in names if n == wanted] or [
                n for n in names if folded(n) == folded(wanted)
            ]
            if len(found) != 1:
                raise InputError(f"{file.name} has no sheet {wanted!r}. It has {_listed(names)}.")
            return found[0]
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        tops = {s.title: [row for _, row in top_rows(_rows(s, values_only=True))] for s in shown}
    filled = [name for name, rows in tops.items() if rows]
    found = [name for name in filled if find_header(tops[name], file.options)[0]] or filled
    if len(found) > 1:
        raise InputError(f"{file.name} has the sheets {_listed(found)}. Choose with --sheet NAME.")
    return str((found or names)[0])


def _grid(file: File, sheet: str) -> Grid:
    """openpyxl gives a cell's formula or its last value, so the sheet is read once for each."""
    with _workbook(file, values=True) as values, _workbook(file, values=False) as formulas:
        both = zip(_rows(values[sheet]), _rows(formulas[sheet]), strict=True)
        for (number, cells), (_, written) in both:
            yield number, [_value(*pair) for pair in zip(cells, written, strict=True)]


def _rows(sheet: Any, values_only: bool = False) -> Grid:
    sheet.reset_dimensions()  # some programs state them wrongly
    with closing(sheet.iter_rows(values_only=values_only)) as rows:
        for number in range(1, _MAX_ROWS + 1):
            with warnings.catch_warnings(action="ignore"):  # of features that openpyxl drops
                row = next(rows, None)
            if row is None:
                return
            yield number, row
    raise ValueError(f"more than {_MAX_ROWS:,} rows")


def _value(cell: Any, written: Any) -> object:
    value = cell.value
    if value is None and written.data_type == "f" and cell.data_type != "str":
        why = "is a formula that was never computed; open the workbook and save it again"
        return Doubtful(str(written.value), why)
    if cell.data_type == "e":
        return Doubtful(str(value), f"holds the error {value}; mend the cell")
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), value)
        return text.replace("\r\n", "\n")
    if isinstance(value, date | time | timedelta):
        text = str(value).removesuffix(" 00:00:00")
        why = (
            f"is the date or time {text}, which Excel may have made of text such as 1/2; "
            "format the cell as text, and type it again"
        )
        return text if _ISO_DATE.fullmatch(cell.number_format) else Doubtful(text, why)
    if isinstance(value, int | float) and not isinstance(value, bool):
        if cell.number_format.endswith("%"):
            return f"{value * 100:.13g}%"
        if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
            return str(value).zfill(len(cell.number_format))
    return value


@contextmanager
def _workbook(file: File, values: bool) -> Iterator[Any]:
    import openpyxl  # it parses through defusedxml, which refuses entity bombs

    with file.binary() as stream:
        try:
            with warnings.catch_warnings(action="ignore"):
                book = openpyxl.load_workbook(stream, read_only=True, data_only=values)
            with closing(book):
                yield book
        except (ValueError, TypeError, LookupError, SyntaxError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{file.name} is damaged ({cause}). Save it again.") from None


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))
