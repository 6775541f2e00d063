"""The paper's benchmarks. Each is a table whose rows are reworded into the usual columns."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from reasoning_consensus.errors import InputError
from reasoning_consensus.formats.gold import by_letter
from reasoning_consensus.formats.lines import Line
from reasoning_consensus.formats.readers.files import File
from reasoning_consensus.formats.readers.tables import cells
from reasoning_consensus.formats.readers.tables.cells import BadCell
from reasoning_consensus.formats.readers.tables.column_names import folded
from reasoning_consensus.formats.readers.tables.containers import column_names, open_table
from reasoning_consensus.formats.readers.tables.grids import FileTable
from reasoning_consensus.formats.readers.tables.rows import questions
from reasoning_consensus.records.ids import digest
from reasoning_consensus.records.questions import lettered

BenchmarkRow = Mapping[str, Any]  # by folded name

_USUAL = ("question", "context", "choices", "gold")
_WRONG = ("incorrectanswer1", "incorrectanswer2", "incorrectanswer3")


@dataclass(frozen=True)
class Benchmark:
    template: str
    signatures: tuple[set[str], ...]  # the columns of each form in which it is published
    reword: Callable[[BenchmarkRow, int], dict[str, object]]  # with the seed
    also_used: tuple[str, ...] = ()
    id: str | None = None  # its own column for one; otherwise the id is a hash of the question

    def recognises(self, file: File) -> bool:
        """Not where the user says what the question is."""
        is_mapped = "question" in (file.options.get("columns") or {})
        return not is_mapped and any(names <= column_names(file) for names in self.signatures)

    def read(self, file: File) -> Iterator[Line]:
        table = _unnested(open_table(file))
        present = set(map(folded, table.header))
        if not any(signature <= present for signature in self.signatures):
            lacking = ", ".join(sorted(self.signatures[0] - present))
            raise InputError(
                f"{file.name} is not {file.format}: it lacks {lacking}. Check --format."
            )
        used = {*_USUAL, *self.also_used}.union(*self.signatures)
        rest = [column for column in table.header if folded(column) not in used]
        own_id = next((column for column in rest if folded(column) == self.id), None)
        header = [*_USUAL, *("question_id" if column == own_id else column for column in rest)]

        def rows() -> Iterator[Line]:
            for row in table.rows():
                try:
                    usual = self.reword({folded(c): v for c, v in row.fields.items()}, file.seed)
                    kept = zip(header[len(_USUAL) :], map(row.fields.get, rest), strict=True)
                    yield row if row.fault else row.holding(dict(kept) | usual)
                except BadCell as error:
                    yield row if row.fault else row.bad(None, str(error))

        for line in questions(file, replace(table, header=header, rows=rows)):
            yield replace(line, template=self.template)
        file.columns = {c: field for c, field in file.columns.items() if c in rest}


def _folio(row: BenchmarkRow, _: int) -> dict[str, object]:
    label = cells.text(row.get("label")).strip().capitalize()
    return {
        "question": row.get("conclusion"),
        "context": row.get("premises"),
        "choices": ["True", "False", "Uncertain"],
        "gold": "Uncertain" if label == "Unknown" else label,
    }


def _musr(row: BenchmarkRow, _: int) -> dict[str, object]:
    choices = cells.choices([row.get("choices")])
    index = cells.identifier(row.get("answerindex", row.get("answer")))
    letters = {str(number): letter for number, letter in enumerate(lettered(choices))}
    if index and index not in letters:
        raise BadCell(f"has the answer {index[:40]!r}; give a choice's number, from 0")
    return {
        "question": row.get("question"),
        "context": row.get("context", row.get("narrative")),
        "choices": choices,
        "gold": by_letter(letters[index], choices) if index else None,
    }


def _sara(row: BenchmarkRow, _: int) -> dict[str, object]:
    """`sara_numeric` has the same columns, and an amount as its answer."""
    answer = cells.text(row.get("answer")).strip()
    parts = (cells.prose(row.get(name)) for name in ("statute", "description"))
    return {
        "question": row.get("question"),
        "context": "\n\n".join(parts),
        "choices": None if re.match(r"\$?\d", answer) else ["Entailment", "Contradiction"],
        "gold": answer,
    }


def _gpqa(row: BenchmarkRow, seed: int) -> dict[str, object]:
    """The order depends on the seed and the question, and not on the row's place in a file."""
    question = cells.prose(row.get("question"))
    options = [cells.prose(row.get(name)) for name in ("correctanswer", *_WRONG)]
    if not all(options):
        raise BadCell("lacks one of its four answers; fill it in")
    order = sorted(range(len(options)), key=lambda index: digest(seed, question, index))
    choices = [options[index] for index in order]
    gold = by_letter("ABCD"[order.index(0)], choices)
    return {"question": question, "choices": choices, "gold": gold}


def _unnested(table: FileTable) -> FileTable:
    """MuSR lists a story's questions under it."""
    if "questions" not in table.header:
        return table

    def rows() -> Iterator[Line]:
        for row in table.rows():
            story = dict(row.fields)
            asked = story.pop("questions", None)
            if isinstance(asked, list) and all(isinstance(item, dict) for item in asked):
                yield from (row.holding(story | item) for item in asked)
            else:
                yield row if row.fault else row.bad("questions", "should be a list of objects")

    names = dict.fromkeys(name for row in rows() for name in row.fields)
    return replace(table, header=[*names, "questions"], rows=rows)


FOLIO = Benchmark("entailment", ({"premises", "conclusion"},), _folio, also_used=("label",))
MUSR = Benchmark(
    "narrative",
    ({"context", "questions"}, {"narrative", "question", "choices", "answerindex"}),
    _musr,
    also_used=("answer", "answerchoice"),
)
SARA = Benchmark(
    "statute",
    ({"statute", "description", "question"},),
    _sara,
    also_used=("answer", "text"),  # `text` only repeats the others
    id="caseid",
)
GPQA = Benchmark("multiple-choice", ({"question", "correctanswer", *_WRONG},), _gpqa, id="recordid")
