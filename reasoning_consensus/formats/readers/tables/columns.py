"""Decide what each column of a table is. Where there is doubt, the user decides with --map."""

from collections.abc import Mapping, Sequence
from itertools import islice

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.readers.files import Origin
from reasoning_consensus.formats.readers.tables.column_names import (
    USUAL,
    choice_columns,
    columns_called,
    folded,
    is_blank,
    listed,
    mapped_names,
    named,
)
from reasoning_consensus.formats.readers.tables.grids import FileTable
from reasoning_consensus.verdicts.values import value_of

ColumnRoles = dict[str, list[str]]  # the columns of each field; only choices and text have several

_ROWS_COMPARED = 10_000


def find_layout(file: Origin, table: FileTable) -> ColumnRoles:
    if {"claimid", "questionuid"} <= set(map(folded, table.header)):
        raise InputError(
            f"{file.name} is an export of claims, which holds no traces. "
            "Ingest the output of `consensus export --format jsonl` instead."
        )
    layout = _mapped(file, table.header)
    taken = set(table.nested).union(*layout.values())
    free = [column for column in table.header if column not in taken]
    answers = [column for column in free if folded(column) == "answer"]
    has_rows_of_traces = named("text", free) and named("model", free)
    if "text" not in layout and named("traces", free) and not has_rows_of_traces:
        layout |= {"text": [], "model": []}
    for field in [field for field in USUAL if field not in layout]:
        if field == "gold" and answers and not _has_traces(layout, free):
            # Beside `answer_index`, which would need --gold-base, `answer` says the same.
            free = [c for c in free if folded(c) not in ("answerindex", "answeridx")]
        if found := _usual(file, field, free):
            layout[field] = found
    if answers:
        _place_answer(file, table, layout, _only(file, "gold", answers))
    layout = {field: columns for field, columns in layout.items() if columns}
    _check(file, table.header, layout)
    if "text" not in layout:
        layout = {f: c for f, c in layout.items() if f not in ("answer", "dag")}
    return layout


def _mapped(file: Origin, header: Sequence[str]) -> ColumnRoles:
    for field, name in (file.options.get("columns") or {}).items():
        if field not in USUAL:
            raise InputError(
                f"--map {field}={name}: there is no field {field!r}. "
                f"Write FIELD=COLUMN, with one of {', '.join(USUAL)}."
            )
    mapped = mapped_names(file.options, header)
    return {field: [_column(file, header, name) for name in mapped[field]] for field in mapped}


def _column(file: Origin, header: Sequence[str], name: str) -> str:
    found = columns_called(name, header)
    if len(found) != 1:
        raise InputError(f"{file.name} has no column {name!r} for --map. It has {listed(header)}.")
    return found[0]


def _has_traces(layout: ColumnRoles, free: Sequence[str]) -> bool:
    return bool(layout.get("text", named("text", free)))


def _usual(file: Origin, field: str, free: Sequence[str]) -> list[str]:
    found = named(field, free)
    if field == "choices" and not found:
        return choice_columns(free)
    if field == "id" and len(found) > 1:  # a bare `id` then numbers the rows
        found = [column for column in found if folded(column) != "id"] or found
    return _only(file, field, [c for c in found if folded(c) == field] or found)


def _only(file: Origin, field: str, found: list[str]) -> list[str]:
    if len(found) > 1:
        both = f", or join them with --map text={','.join(found)}" if field == "text" else ""
        raise InputError(
            f"{file.name}: the {field} could be in {listed(found)}. "
            f"Choose with --map {field}=COLUMN{both}."
        )
    return found


def _place_answer(file: Origin, table: FileTable, layout: ColumnRoles, answer: list[str]) -> None:
    """`answer` is the gold answer in a benchmark, and a model's verdict in our own format."""
    if not layout.get("text") or "answer" in layout:
        layout.setdefault("gold", answer)
    elif "gold" in layout or _varies(table, layout, answer[0]):
        layout["answer"] = answer
    else:
        raise InputError(
            f"{file.name}: the column {answer[0]!r} could hold the right answer or each trace's "
            f"verdict. Say which, with --map gold={answer[0]} or --map answer={answer[0]}, "
            "or rename it to gold or verdict."
        )


def _varies(table: FileTable, layout: ColumnRoles, column: str) -> bool:
    """Among the rows of one question, which a gold answer cannot."""
    asked = [c for f in ("id", "question", "context", "choices") for c in layout.get(f, ())]
    seen: dict[int, str] = {}
    for row in islice(table.rows(), _ROWS_COMPARED):
        if not is_blank(cell := row.fields.get(column)):
            key = value_of(str(cell)).exact
            if seen.setdefault(hash(repr([row.fields.get(c) for c in asked])), key) != key:
                return True
    return False


def _check(file: Origin, header: Sequence[str], layout: Mapping[str, list[str]]) -> None:
    if "question" not in layout:
        raise InputError(
            f"{file.name} has no column for the question among {listed(header)}. "
            "Name it with --map question=COLUMN, or name the file's --format."
        )
    has_model = "model" in layout or file.options.get("trace_model")
    if "text" in layout and not has_model:
        raise InputError(
            f"{file.name} does not say which model wrote {layout['text'][0]!r}. Give --trace-model "
            "NAME or --map model=COLUMN; or --map text= if that column holds no traces."
        )
    if "model" in layout and "text" not in layout:
        raise InputError(
            f"{file.name} names models, but has no column for their reasoning among "
            f"{listed(header)}. Give --map text=COLUMN; or --map model= if it holds no traces."
        )
