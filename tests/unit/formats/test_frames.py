"""A DataFrame is read as the same table in a file would be."""

import numpy
import pandas
import pytest

from reasoning_consensus import InputError
from reasoning_consensus.formats.readers.known_formats import read_sources
from tests.support.files import outcomes, votes


def runs():
    return pandas.DataFrame(
        {
            "id": [1, 1, 2, 3],
            "question": ["One or two?", None, "What is 6 times 7?", "Why?"],
            "choices": [["one", "two"], ["one", "two"], None, None],
            "gold": [numpy.nan, numpy.nan, 42, numpy.nan],
            "model": pandas.Categorical(["a", "b", "a", None]),
            "text": pandas.array(["Answer: A", "Answer: B", "Answer: 42", pandas.NA], "string"),
            "tokens": pandas.array([7, pandas.NA, 9, 1], "Int64"),
            "cached": numpy.array([True, False, True, True]),
            "at": pandas.to_datetime(["2031-01-02 03:04:05", None, None, None]),
        },
    ).set_index("id")


def test_a_frame_gives_what_its_files_give(tmp_path):
    frame = runs()
    frame.to_parquet(parquet := tmp_path / "runs.parquet")
    frame.to_csv(csv := tmp_path / "runs.csv")

    first, second, third = read = outcomes(frame)

    assert read == outcomes(parquet) == outcomes(pandas.read_parquet(parquet))
    assert read == outcomes(pandas.read_parquet(parquet, dtype_backend="pyarrow"))
    assert read == outcomes(pandas.read_csv(csv))
    assert read[::2] == outcomes(csv)[::2]  # which spells the other's gold answer 42.0
    assert (first.question.id, votes(first)) == ("1", [("a", "A"), ("b", "B")])
    assert first.traces[0].metadata == {"tokens": 7, "cached": True, "at": "2031-01-02 03:04:05"}
    assert (second.gold_key, third.traces) == ("42", ())
    assert frame.equals(runs())


def test_cells_may_hold_anything():
    usage = {"in": numpy.int8(3), 4: numpy.array([0.5, numpy.nan]), "out": pandas.NA}
    traces = numpy.array([{"model": numpy.str_("m"), "text": "Answer: 2"}])
    frame = pandas.DataFrame([{"id": 7.0, "question": "1 + 1?", "usage": usage, "traces": traces}])

    [read] = outcomes(frame)

    assert (read.question.id, votes(read)) == ("7", [("m", "2")])
    assert read.metadata == {"usage": {"in": 3, "4": [0.5, None]}}


@pytest.mark.parametrize(
    ("labels", "question", "metadata"),
    [
        ([0, 1, 2], 0, ["1", "2"]),
        (["q", "note", "note"], "q", ["note", "note_"]),
        (["q", numpy.nan, pandas.NA], "q", ["column_2", "column_3"]),
        (pandas.MultiIndex.from_tuples([("a", "q"), ("a", 1), ("b", "")]), "a.q", ["a.1", "b"]),
    ],
)
def test_columns_may_have_any_labels(labels, question, metadata):
    frame = pandas.DataFrame([["Why?", "x", "y"]], columns=labels, index=[5])

    [read] = outcomes(frame, columns={"question": question})

    assert (read.question.text, [*read.metadata]) == ("Why?", metadata)


def test_an_index_that_is_also_a_column_counts_once():
    frame = runs().reset_index()

    assert outcomes(frame.set_index(["id", "model"], drop=False)) == outcomes(frame)


def test_a_bad_row_is_reported_by_its_position():
    endless = []
    endless.append(endless)
    rows = {"question": ["Why?", None, "How?"], "note": [1, 2, endless]}

    good, blank, deep = outcomes(pandas.DataFrame(rows, index=[9, 8, 7]))

    assert good.question.text == "Why?"
    assert blank.startswith("row 2, question: is blank")
    assert deep.startswith("row 3, None: is nested past")


def test_frames_join_each_with_its_model():
    frames = [pandas.DataFrame([{"question": "1 + 1?", "text": f"Answer: {n}"}]) for n in (2, 3)]

    [read] = outcomes(*frames, trace_model=["a", "b"], format="csv")

    assert votes(read) == [("a", "2"), ("b", "3")]


def test_a_benchmark_is_recognised():
    frame = pandas.DataFrame([{"premises": ["All fly."], "conclusion": "I fly.", "label": "True"}])

    [line] = read_sources([frame])

    assert (line.template, line.fields["context"]) == ("entailment", "All fly.")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (pandas.DataFrame({"x": [1]}), "<DataFrame> has no column for the question among 'x'"),
        (pandas.DataFrame(), "<DataFrame> has no column for the question"),
        (pandas.Series(["Why?"]), "a pandas DataFrame or a dict, not a Series"),
    ],
)
def test_what_is_no_table_of_questions_is_refused(source, message):
    with pytest.raises(InputError, match=message):
        outcomes(source)
