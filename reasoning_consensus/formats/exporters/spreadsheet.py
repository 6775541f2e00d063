"""Write CSV in which no cell is a formula: a query's rows, or a row for each claim."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from reasoning_consensus.formats.exporters import flat_rows
from reasoning_consensus.formats.exporters.flat_rows import shortened

# The signs that OWASP lists under "CSV Injection". Some spreadsheets skip blanks before them.
_FORMULA = re.compile(r"[\0\t\r\n]|[\s\x00-\x1f\ufeff]*[-=+@－＝＋＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")

_QUESTION_LENGTH = 300


def csv_lines(columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> Iterator[str]:
    """The header, then a record for each row. Records end in CRLF: write them untranslated."""
    yield _record(columns)
    for row in rows:
        yield _record(row.get(column) for column in columns)


def _record(values: Iterable[object]) -> str:
    buffer = io.StringIO()
    csv.writer(buffer, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_cell, values))
    return buffer.getvalue()


def _cell(value: object) -> str | float | None:
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False)
    if value is None or isinstance(value, int | float):
        return value
    text = str(value)
    return f"'{text}" if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text) else text


def claim_table(snapshots: Iterable[flat_rows.Snapshot]) -> Iterator[str]:
    columns = [*flat_rows.QUESTION_KEY, *flat_rows.CLAIM_COLUMNS, *flat_rows.QUESTION_COLUMNS]
    return csv_lines(columns, _rows(snapshots))


def _rows(snapshots: Iterable[flat_rows.Snapshot]) -> Iterator[flat_rows.FlatRow]:
    for evidence, result in snapshots:
        question = flat_rows.question_row(evidence, result)
        # Every row repeats it, and a whole contract can stand in a question.
        question["question"] = shortened(evidence.question.text, _QUESTION_LENGTH)
        if not result.claims:
            yield question
        for claim in flat_rows.claim_rows(evidence, result):
            yield claim | question
