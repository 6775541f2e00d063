import gzip
import json
import re
from datetime import date

import pyarrow.parquet
import pytest

from reasoning_consensus import InputError
from reasoning_consensus.formats.exporters.spreadsheet import claim_table
from reasoning_consensus.formats.readers.known_formats import read_sources
from tests.support.builders import derived, parsed, worked_example, write_lines
from tests.support.files import outcomes, votes, write_csv, write_workbook

HEADER = ["id", "question", "A", "B", "gold", "model", "text"]
ROWS = [
    [1, "Is the café open?", "True", "False", "True", "m", 'It says "open",\nso. Answer: True'],
    [2, "Два или три?", 2, 3, 3, "m", "Answer: B"],
    [1, "Is the café open?", "True", "False", "True", "n", "Answer: False"],
    [1, "Is the café open?", "True", "False", "True", "n", "Answer: False"],
]
RECORDS = [dict(zip(HEADER, map(str, row), strict=True)) for row in ROWS]
CLEAN = [
    parsed(
        {
            "id": id,
            "question": rows[0]["question"],
            "choices": [rows[0]["A"], rows[0]["B"]],
            "gold": rows[0]["gold"],
            "traces": [{"model": row["model"], "text": row["text"]} for row in rows],
        }
    )
    for id in "12"
    if (rows := [row for row in RECORDS if row["id"] == id])
]


@pytest.fixture
def table(tmp_path):
    return lambda *rows, **dialect: write_csv(tmp_path / "t.csv", *rows, **dialect)


CONTAINERS = {
    "csv": lambda path: write_csv(path, HEADER, *ROWS),
    "tsv": lambda path: write_csv(path, HEADER, *ROWS, delimiter="\t"),
    "xlsx": lambda path: write_workbook(path, notes=[["Read me"]], data=[HEADER, *ROWS]),
    "parquet": lambda path: pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), path),
    "json": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
}


@pytest.mark.parametrize("name", CONTAINERS)
def test_every_container_is_known_by_its_content_gzipped_or_not(tmp_path, name):
    plain, packed = tmp_path / "plain", tmp_path / "packed"
    CONTAINERS[name](plain)
    packed.write_bytes(gzip.compress(plain.read_bytes()))

    assert outcomes(plain) == outcomes(packed) == CLEAN
    assert [file.format for file in read_sources([plain, packed]).files] == [name, name]
    assert votes(CLEAN[0]) == [("m", "A"), ("n", "B"), ("n", "B")]


ORDINARY = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "Windows line ends": lambda text: text.replace("\n", "\r\n"),
    "commas": lambda text: text.replace(";", ","),
    "spaces after commas": lambda text: text.replace(";", ", "),
    "Excel's hint": lambda text: "sep=;\n" + text,
    "headers": lambda text: text.replace("id;question;A", "Question ID; QUESTION ;a"),
    "blank rows": lambda text: "\n" + text.replace("\n2;", "\n\n;;;\n2;") + "\n;\n",
    "title": lambda text: "Question\nSaved, at last;today\n\n" + text,
    "copied from a chat": lambda text: f"```csv\n{text}```\n",
    "header again": lambda text: text.replace("\n2;", f"\n{';'.join(HEADER)}\n2;"),
    "id as a float": lambda text: text.replace("\n1;", "\n1.0;", 2),
    "Excel's booleans": lambda text: text.replace("?;True;False", "?;TRUE;FALSE"),
    "decomposed accent": lambda text: "e\u0301".join(text.rsplit("é", 1)),
    "question given once": lambda text: text.replace(
        "Is the café open?;True;False;True;n", ";;;;n"
    ),
}


@pytest.mark.parametrize("change", ORDINARY)
def test_an_ordinary_file_reads_like_a_clean_one(table, change):
    path = table(HEADER, *ROWS, delimiter=";")
    clean = path.read_text("utf-8")
    path.write_bytes(ORDINARY[change](clean).encode())

    assert path.read_bytes() != clean.encode()
    assert outcomes(path) == CLEAN


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
def test_another_encoding_must_be_named(tmp_path, encoding):
    path = tmp_path / "t.csv"
    path.write_bytes("question,gold\nCafé?,sí\n".encode(encoding))

    with pytest.raises(InputError, match="--encoding"):
        outcomes(path)
    assert outcomes(path, encoding=encoding) == [parsed({"question": "Café?", "gold": "sí"})]


@pytest.mark.parametrize(
    "cell",
    [
        '["x, y", "it\'s"]',
        "['x, y', \"it's\"]",
        "['x, y'\n \"it's\"]",
        "x, y | it's",
        "x, y;it's",
        "(A) x, y\n(B) it's",
        '{"B": "it\'s", "A": "x, y"}',
        '{"text": ["x, y", "it\'s"], "label": ["A", "B"]}',
    ],
)
def test_choices_in_one_cell(table, cell):
    [read] = outcomes(table(["question", "options"], ["Q?", cell]))

    assert read.question.choices == ("x, y", "it's")


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (["", "", "x", "y", "", ""], "question: is blank"),
        (["2", "Q?", "x", "", "z", ""], "choices: has a blank before"),
        (["2", "Q?", "x", "y", "", "w"], "gold: 'w' is none of the choices"),
        (["2", "Q", "so?", "x", "y", "", "x"], "None: has more cells than the header's 6"),
        (["1.0", "Other?", "x", "y", "", "x"], "id: '1' is also the id at .*t.csv, line 2"),
        (["1", "Q?", "x", "y", "", "y"], "gold: differs from the one at"),
    ],
)
def test_a_bad_row_is_placed_and_the_others_are_read(table, row, fault):
    header = ["id", "question", "option 1", "option 2", "option 3", "gold"]

    found = outcomes(table(header, ["1", "Q?", "x", "y", "", "x"], row))

    [bad], [good] = ([o for o in found if isinstance(o, str) == kind] for kind in (True, False))
    assert re.match(f"line 3, {fault}", bad)
    assert good == parsed({"id": "1", "question": "Q?", "choices": ["x", "y"], "gold": "x"})


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("Frage,Antwort", "--map question=COLUMN"),
        ("question,Question", "could be in 'question', 'Question'"),
        ("question,response", "--trace-model"),
        ("question,model,thoughts", "--map text=COLUMN"),
        ("question,model,reasoning,response", "--map text=reasoning,response"),
        ("question,model,text,answer", "--map gold=answer or --map answer=answer"),
        ('question\n"never closed', "line 2: unexpected end of data"),
    ],
)
def test_doubt_stops_the_file_and_names_the_fix(tmp_path, header, message):
    (tmp_path / "t.csv").write_text(f"{header}\nx,y\n")

    with pytest.raises(InputError, match=message):
        outcomes(tmp_path / "t.csv")


@pytest.mark.parametrize(
    ("extra", "cells", "columns", "gold", "verdicts"),
    [
        ("gold", ["x", "x"], {}, "x", ["y", "y"]),
        ("prediction", ["z", "z"], {}, "y", ["z", "z"]),
        ("note", ["", ""], {"gold": "answer"}, "y", ["t", "t"]),
        ("note", ["", ""], {"answer": "answer"}, None, ["y", "y"]),
    ],
)
def test_the_answer_column_is_what_is_left_for_it(table, extra, cells, columns, gold, verdicts):
    rows = [["Q?", "m", "Answer: t", "y", cell] for cell in cells]

    [read] = outcomes(table(["question", "model", "text", "answer", extra], *rows), columns=columns)

    assert (read.gold, [trace.verdict for trace in read.traces]) == (gold, verdicts)


def test_an_answer_is_gold_without_traces_and_a_verdict_if_it_varies(table):
    assert outcomes(table(["question", "answer"], ["Q?", "y"]))[0].gold == "y"
    rows = [["question", "model", "text", "answer"], ["Q?", "m", "t", "y"], ["Q?", "n", "t", "z"]]
    assert votes(outcomes(table(*rows))[0]) == [("m", "y"), ("n", "z")]


@pytest.mark.parametrize(("column", "choices"), [("label", "x|y|z"), ("answer_index", "3|2|1")])
def test_a_gold_index_is_never_guessed(table, column, choices):
    path = table(["question", "choices", column], ["Q?", choices, "1"])

    with pytest.raises(InputError, match="--gold-base"):
        outcomes(path)
    assert [outcomes(path, gold_base=base)[0].gold_key for base in (0, 1)] == ["B", "A"]


def test_a_decimal_comma_is_never_guessed(table):
    rows = [["question", "gold", "cost"], ["P?", "2,500", "0,5"], ["Q?", "1.018", "v1.2"]]
    path = table(*rows, delimiter=";")

    with pytest.raises(InputError, match=r"line 2: 'gold' is 2,500.*--decimal-mark"):
        outcomes(path)
    comma, point = (outcomes(path, decimal_mark=mark) for mark in ("comma", "point"))
    assert [(r.gold_key, r.metadata["cost"]) for r in comma] == [("2.5", 0.5), ("1018", "v1.2")]
    assert [r.gold_key for r in point] == ["2500", "1.018"]
    assert outcomes(table(*rows)) == point


def test_what_a_spreadsheet_writes_for_no_value_is_no_answer(table):
    rows = [[f"{cell}?", cell, "m", "Answer: 7", cell] for cell in ("NA", "#DIV/0!", "(40)")]

    blank, error, debt = outcomes(table(["question", "gold", "model", "text", "verdict"], *rows))

    assert (blank.gold, votes(blank)) == (None, [("m", "7")])
    assert error.startswith("line 3, gold: holds the error #DIV/0!")
    assert debt.startswith("line 4, gold: is (40), which may be negative")


def test_map_names_columns_of_any_table(tmp_path):
    row = {"Frage": "Q?", "ja": "x", "nein": "y", "why": "So.", "then": "Answer: B", "id": 9}
    columns = {"question": "frage", "choices": "ja,nein", "text": "why,then", "id": ""}

    [read] = outcomes(write_lines(tmp_path / "t.jsonl", row), columns=columns, trace_model="m")

    assert (read.traces[0].text, votes(read)) == ("So.\n\nAnswer: B", [("m", "B")])
    assert read.metadata == {"id_column": 9}


def test_other_columns_are_the_traces_and_if_they_agree_the_questions(table):
    header = ["question", "model", "text", "code", "top_k", "ok"]

    [read] = outcomes(
        table(header, ["Q?", "m", "t", "007", 40, "TRUE"], ["Q?", "m", "u", "007", 9])
    )

    assert read.traces[0].metadata == {"code": "007", "top_k_column": 40, "ok": True}
    assert (read.metadata["code"], "top_k_column" in read.metadata) == ("007", False)


def test_a_file_for_each_model_makes_one_question(tmp_path):
    rows = [["question", "output"], ["Q?", "Answer: 1"], ["Q?", "Answer: 1"]]
    a, b = write_csv(tmp_path / "a.csv", *rows), write_workbook(tmp_path / "b.xlsx", s=rows[:2])

    assert votes(*outcomes(a, b, trace_model=["m", "n"])) == [("m", "1"), ("m", "1"), ("n", "1")]
    assert outcomes(a, b, a, trace_model="m") == outcomes(a, trace_model="m")


def test_several_sheets_need_a_choice(tmp_path):
    path = write_workbook(tmp_path / "t.xlsx", one=[["question"], ["A?"]], two=[["prompt"], ["B?"]])

    with pytest.raises(InputError, match=r"'one', 'two'\. Choose with --sheet"):
        outcomes(path)
    assert outcomes(path, sheet="Two") == [parsed({"question": "B?"})]


def test_excels_cells_are_read_as_they_show_or_refused(tmp_path):
    day = date(2031, 1, 2)
    golds = [day, 0.25, 7, True, day, "=1+1", "#DIV/0!"]
    rows = [["question", "gold", "seen"], *([f"{n}?", gold, day] for n, gold in enumerate(golds))]
    formats = {"B3": "0%", "B4": "000", "B6": "d-mmm", "C2": "d-mmm"}

    *good, dated, formula, error = outcomes(write_workbook(tmp_path / "t.xlsx", formats, s=rows))

    assert [read.gold for read in good] == ["2031-01-02", "25%", "007", "True"]
    assert good[0].metadata == {"seen": "2031-01-02"}
    assert dated.startswith("row 6, gold: is the date or time 2031-01-02")
    assert "never computed" in formula
    assert "#DIV/0!" in error


def test_our_own_csv_is_said_to_be_no_input(tmp_path):
    line = worked_example()
    (tmp_path / "t.csv").write_text("".join(claim_table([(parsed(line), derived(line))])))

    with pytest.raises(InputError, match="is an export of claims"):
        outcomes(tmp_path / "t.csv")


def test_a_column_says_which_questions_are_open_ended(table):
    read = outcomes(table(["question", "Open-ended"], ["P?", "TRUE"], ["Q?", 0], ["R?", ""]))

    assert [evidence.question.open_ended for evidence in read] == [True, False, None]
