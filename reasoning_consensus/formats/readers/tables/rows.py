"""Questions from a table with a row for each question, or for each trace."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.file_format import LineFields, TraceFields
from reasoning_consensus.formats.gold import by_letter, two_readings
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File, Origin
from reasoning_consensus.formats.readers.tables import cells
from reasoning_consensus.formats.readers.tables.cells import BadCell
from reasoning_consensus.formats.readers.tables.column_names import (
    GOLD_INDEX,
    USUAL,
    folded,
    is_blank,
    tells_of_trace,
)
from reasoning_consensus.formats.readers.tables.columns import ColumnRoles, find_layout
from reasoning_consensus.formats.readers.tables.containers import CONTAINERS
from reasoning_consensus.formats.readers.tables.grids import FileTable
from reasoning_consensus.formats.readers.tables.nesting import with_paths
from reasoning_consensus.formats.unfinished import stated_cut_off
from reasoning_consensus.records.questions import lettered
from reasoning_consensus.verdicts.answers import answer_key
from reasoning_consensus.verdicts.mentions import Force
from reasoning_consensus.verdicts.reading import find_verdicts, read_verdict

_READ: dict[str, Callable[[object], object]] = {
    "id": cells.identifier,
    "collection": cells.identifier,
    "question": cells.prose,
    "context": cells.prose,
    "model": lambda cell: cells.text(cell).strip(),
    "open_ended": cells.identifier,
    "dag": cells.structure,
    "traces": cells.structure,
}
_OF_TRACE = ("model", "text", "answer", "dag")
# Metadata under one of these names would be taken for the file format's field.
_RESERVED = {*LineFields.model_fields, *TraceFields.model_fields}


def read_table(file: File) -> Iterator[Line]:
    return questions(file, CONTAINERS[file.format](file))


def questions(file: Origin, table: FileTable) -> Iterator[Line]:
    table = with_paths(file, table)
    layout = find_layout(file, table)
    fields = {column: field for field, columns in layout.items() for column in columns}
    others = {c: f"{c}_column" if c in _RESERVED else c for c in table.header if c not in fields}
    file.columns |= {column: fields[column] for column in table.header if column in fields}
    file.notes += table.notes
    for row in table.rows():
        if row.fault or (row.unit == "item" and is_whole(row.fields)):
            yield row
        elif not all(map(is_blank, row.fields.values())):
            row = _with_points(file, table, layout, row)
            yield _question(file, layout, row, _metadata(row.fields, others, table.typed))


def _with_points(file: Origin, table: FileTable, layout: ColumnRoles, row: Line) -> Line:
    """Decimal commas, in free-form answers and metadata. Choices are matched as written."""
    mark = file.options.get("decimal_mark")
    if mark == "point" or not (mark or table.semicolons):
        return row
    has_choices = not all(is_blank(row.fields.get(c)) for c in layout.get("choices", ()))
    answers = [] if has_choices else [*layout.get("gold", ()), *layout.get("answer", ())]
    if mark:
        kept = {column for columns in layout.values() for column in columns} - set(answers)
        return row.holding(
            {c: v if c in kept else cells.with_point(v) for c, v in row.fields.items()}
        )
    for column in answers:
        written = str(row.fields.get(column)).strip()
        if "," in written and cells.with_point(written) != written:
            raise InputError(
                f"{row.place}: {column!r} is {written[:40]}, whose comma may be a decimal mark. "
                "Say which the file uses, with --decimal-mark comma or --decimal-mark point."
            )
    return row


def _question(file: Origin, layout: ColumnRoles, row: Line, metadata: Mapping[str, object]) -> Line:
    read: dict[str, Any] = {}
    for field in USUAL:  # in which `choices` comes before `gold` and `answer`
        given = [row.fields.get(column) for column in layout.get(field, ())]
        try:
            if all(map(is_blank, given)):
                continue
            if field == "choices":
                read[field] = cells.choices(given)
            elif field == "text":
                texts = [_trace_text(cell, read.get("choices", [])) for cell in given]
                read[field] = "\n\n".join(filter(None, texts))
                if texts[1:] and stated_cut_off(metadata) and not _answers(texts[-1], read):
                    read["answer"] = None  # the columns before the reply hold its thinking
            elif field == "gold":
                read[field] = _gold(file, row, layout[field][0], read.get("choices", []))
            elif field == "answer":
                read[field] = cells.answer(given[0], read.get("choices", []))
            else:
                read[field] = _READ[field](given[0])
        except BadCell as error:
            return row.bad(layout[field][0] if len(given) == 1 else field, str(error))
    read = {field: value for field, value in read.items() if value != ""}
    if "question" not in read and "id" not in read:
        return row.bad(
            layout["question"][0], "is blank; write the question, or its id, in each row"
        )
    if trace := {field: read.pop(field) for field in _OF_TRACE if field in read}:
        listed = read.get("traces", [])
        if not isinstance(listed, list):
            return row.bad(layout["traces"][0], "should be a list of objects, [{...}]")
        read["traces"] = [*listed, {**metadata, "text": "", **trace}]
        metadata = {name: value for name, value in metadata.items() if not tells_of_trace(name)}
    elif "text" in layout:
        read.setdefault("traces", [])
    return row.holding({**metadata, **read})


def _trace_text(cell: object, choices: Sequence[str]) -> str:
    """A list holds the steps of one reply, unless each item has an answer of its own."""
    if not isinstance(cell, list | dict):
        return cells.text(cell)
    text = cells.prose(cell)
    if len(cell) > 1 and all(_states_verdict(cells.text(item), choices) for item in cell):
        raise BadCell("lists several replies, each with its answer; give each reply its own row")
    return text


def _states_verdict(text: str, choices: Sequence[str]) -> bool:
    return any(found.force >= Force.STATED for found in find_verdicts(text, choices).statements)


def _answers(reply: str, read: Mapping[str, Any]) -> bool:
    return bool(read_verdict(reply, read.get("choices", []), read.get("question", "")))


def _gold(file: Origin, row: Line, column: str, choices: list[str]) -> str:
    gold = cells.answer(row.fields[column], choices)
    number = cells.identifier(row.fields[column])
    if not (choices and re.fullmatch(r"[0-9]{1,3}", number)):
        return _settled(file, row, gold, choices)
    base, letters = file.options.get("gold_base"), list(lettered(choices))
    if base is not None:
        if not 0 <= int(number) - base < len(letters):
            raise BadCell(f"is {number}, but there is no such choice; check --gold-base")
        return by_letter(letters[int(number) - base], choices)
    is_index = folded(column).endswith(("index", "idx"))
    if is_index or (answer_key(gold, choices) is None and int(number) <= len(letters)):
        raise InputError(
            f"{row.place}: {column!r} gives a choice by its number, {number}. "
            "Say whether the first choice is 0 or 1, with --gold-base 0 or --gold-base 1."
        )
    return gold


def _settled(file: Origin, row: Line, gold: str, choices: list[str]) -> str:
    """A letter that is a choice's text too is settled if the row's other cells allow one reading:
    an index beside it, as in MMLU-Pro, or labels among its choices, as in ARC."""
    if not (readings := two_readings(gold, choices)):
        return gold
    base, letters = file.options.get("gold_base"), list(lettered(choices))
    meant = set()
    for column, cell in row.fields.items():
        if isinstance(cell, dict) and cell.get("label") == letters:
            meant.add(readings.as_letter)
        elif folded(column) in GOLD_INDEX:
            meant |= {
                letter
                for letter in readings
                for first in ((0, 1) if base is None else (base,))
                if cells.identifier(cell) == str(letters.index(letter) + first)
            }
    return by_letter(meant.pop(), choices) if len(meant) == 1 else gold


def _metadata(row: Mapping[str, object], names: Mapping[str, str], typed: bool) -> dict[str, Any]:
    kept = {
        names[column]: cells.metadata(cell, typed)
        for column, cell in row.items()
        if column in names and not is_blank(cell)
    }
    if "metadata" in kept:
        with suppress(ValueError):
            kept["metadata"] = cells.structure(kept["metadata"])
    return kept


def is_whole(item: Mapping[str, object]) -> bool:
    """It can be no row of a table."""
    return "question" in item and ("traces" in item or "weighting" in item)
