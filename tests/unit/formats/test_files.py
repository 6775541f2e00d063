"""Opening and recognising files, the benchmarks, and the limits."""

import gzip
import io
import json
import os
import threading
import tracemalloc

import pytest

from reasoning_consensus import InputError
from reasoning_consensus.formats.readers import files
from reasoning_consensus.formats.readers.known_formats import read_sources
from tests.support.builders import parsed, worked_example, write_lines
from tests.support.files import outcomes, write_csv, write_workbook

LOOKALIKE = {
    "question": " Q? ",
    "id": 1.0,
    **dict.fromkeys(["premises", "conclusion", "label", "statute", "description"], "x"),
    **dict.fromkeys(["text", "answer", "custom_id", "response", "doc_id", "resps"], "y"),
}


@pytest.mark.parametrize("name", ["a.jsonl", "a.csv", "a.json", "a.xlsx", "a.eval", "a.gz", "a"])
@pytest.mark.parametrize("before", ["", "question,gold\n", '[{"a": 1}]\n', "[log] {\n"])
def test_json_lines_are_json_lines_whatever_their_name_and_fields(tmp_path, name, before):
    (tmp_path / name).write_text(before + json.dumps(LOOKALIKE) + "\n")

    assert outcomes(tmp_path / name)[bool(before) :] == [parsed(LOOKALIKE)]


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_reads_like_its_lines_up_to_any_damage(tmp_path, indent):
    lines = [worked_example(id=id, note="é" * 50_000) for id in "abc"]
    path = tmp_path / "a.json"
    path.write_text(json.dumps(lines, indent=indent))

    assert outcomes(path) == [parsed(line) for line in lines]
    path.write_text(path.read_text()[:-99])
    assert outcomes(path)[2].startswith("item 3, None: is not JSON")


@pytest.mark.parametrize("shift", range(65_490, 65_536, 3))
def test_an_array_may_hold_what_python_writes_wherever_a_piece_of_it_ends(tmp_path, shift):
    lines = [
        {
            "pad": "x" * shift,
            "gold": float("nan"),
            "question": 'NaN,] \\", \ud83d 😀',
            "traces": [],
        },
        {"question": "Big?", "n": 10**30, "low": float("-inf"), "traces": []},
    ]
    (tmp_path / "a.json").write_text(json.dumps(lines)[:-1] + ",\n]")

    assert outcomes(tmp_path / "a.json") == [parsed(line) for line in lines]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ("[" * 100_000, "nested too deeply"),
        ('"\\sqrt"', "backslash twice"),
        ("1e" + "9" * 30, "JSON"),
    ],
    ids=["deep", "latex", "huge"],
)
def test_an_item_that_cannot_be_read_is_named(tmp_path, value, cause):
    sound = '{"question": "Q?", "traces": [], "n": %s}' % ("7" * 5_000)
    (tmp_path / "a.json").write_text(f'[{sound}, {{"question": {value}}}]')

    first, second = outcomes(tmp_path / "a.json")

    assert (first.question.text, second.startswith("item 2"), cause in second) == ("Q?", True, True)


def test_an_array_that_ends_inside_a_long_string_keeps_its_earlier_items(tmp_path):
    lines = [worked_example(), {"question": 'He said "yes", and ' * 20_000}]
    (tmp_path / "a.json").write_text(json.dumps(lines)[:-9])

    assert outcomes(tmp_path / "a.json")[0] == parsed(lines[0])


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(monkeypatch, tmp_path, pack):
    rows = [["question"], *([f"{n}?"] for n in range(3))]
    for path in write_csv(tmp_path / "c", *rows), write_workbook(tmp_path / "x", s=rows):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(pack(path.read_bytes()))))

        assert [read.question.text for read in outcomes("-")] == ["0?", "1?", "2?"]


def test_a_named_pipe(tmp_path):
    lines = [{"question": f"{n}?" * 9_000} for n in range(20)]
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=write_lines, args=(tmp_path / "pipe", *lines)).start()

    assert outcomes(tmp_path / "pipe") == [parsed(line) for line in lines]


def test_json_lines_in_a_named_encoding(tmp_path):
    (tmp_path / "a.jsonl").write_bytes('{"question": "é?"}\r\n'.encode("cp1252"))

    with pytest.raises(InputError, match="--encoding"):
        outcomes(tmp_path / "a.jsonl")
    assert outcomes(tmp_path / "a.jsonl", encoding="cp1252") == [parsed({"question": "é?"})]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (gzip.compress(b'{"question": "Q?"}\n' * 99)[:-9], {}, "is damaged"),
        (gzip.compress(b"\n" * 3 * 2**20), {}, "unpacks to more than 1 MiB"),
        (b"PK\x03\x04 and no more", {}, "is damaged"),
        (b"PAR1 and no more", {}, "not sound Parquet"),
        (b"\xd0\xcf\x11\xe0", {}, "save it as CSV"),
        (b"question\nQ?", {"format": "xlsx"}, "no Excel workbook"),
        (b"question\nQ?", {"format": "gpqa"}, "it lacks correctanswer"),
        (b"question\nQ?", {"format": "doc"}, "There is no format"),
        (b"question\nQ?", {"encoding": "rot13"}, "There is no encoding"),
        (b"question\nQ?", {"columns": {"Q": "question"}}, "there is no field 'Q'"),
        (b"question\nQ?", {"columns": {"gold": "key"}}, "no column 'key'"),
        (b"question\nQ?", {"trace_model": ["m", "n"]}, "2 times for 1 file"),
    ],
    ids=range(12),
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, monkeypatch, content, options, message):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    (tmp_path / "a").write_bytes(content)

    with pytest.raises(InputError, match=message):
        outcomes(tmp_path / "a", **options)


@pytest.mark.parametrize("depth", [201, 700, 100_000])
@pytest.mark.parametrize("layout", ["{}", "[{}]"])
def test_metadata_past_the_limit_of_nesting_is_a_bad_line(tmp_path, depth, layout):
    deep = '{"question": "Q?", "x": ' + "[" * depth + "]" * depth + "}"
    (tmp_path / "a").write_text(layout.format(deep))

    [bad] = outcomes(tmp_path / "a")

    assert "nest" in bad


def test_a_question_with_too_many_rows_is_refused(tmp_path):
    path = write_csv(tmp_path / "a", ["question", "text"], *[["Q?", "t"]] * 1001, ["R?", "t"])

    bad, good = outcomes(path, trace_model="m")

    assert ("1,000 traces" in bad, good.question.text) == (True, "R?")


def test_a_line_with_too_many_characters_is_refused(tmp_path):
    traces = [{"model": "m", "text": "x" * 10**6}] * 11

    [bad] = outcomes(write_lines(tmp_path / "a", {"question": "Q?", "traces": traces}))

    assert "10,000,000 characters in all" in bad


def test_json_lines_that_look_like_a_table_say_how_to_read_them_as_one(tmp_path):
    row = {"question": "Q?", "options": ["x", "y"]}
    reading = read_sources([write_lines(tmp_path / "a", row)])
    list(reading)

    assert "here: options; --format json" in reading.files[0].notes[0]
    assert outcomes(tmp_path / "a", format="json")[0].question.choices == ("x", "y")


def test_rows_far_apart_are_joined_without_holding_the_file(tmp_path):
    rows = ([f"{n % 100}?", f"{n} " * 10_000] for n in range(300))
    path = write_csv(tmp_path / "a", ["question", "text"], *rows)

    tracemalloc.start()
    sizes = {len(line.fields["traces"]) for line in read_sources([path], {"trace_model": "m"})}
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert sizes == {3}
    assert peak < path.stat().st_size / 5


def benchmark(path, **options):
    [template] = {line.template for line in read_sources([path], options)}
    return template, outcomes(path, **options)


@pytest.mark.parametrize("premises", [["Owls hoot. ", "Bo hoots."], "Owls hoot.\nBo hoots."])
def test_folio(tmp_path, premises):
    labels = {"Bo is an owl.": "Unknown", "Bo flies.": "Uncertain", "Bo hoots.": True}
    rows = [{"premises": premises, "conclusion": c, "label": v, "k": 1} for c, v in labels.items()]

    template, read = benchmark(write_lines(tmp_path / "a.jsonl", *rows))

    assert (template, [r.gold_key for r in read]) == ("entailment", ["C", "C", "A"])
    asked = {"context": "Owls hoot.\nBo hoots.", "choices": ["True", "False", "Uncertain"]}
    assert read[2] == parsed({"question": "Bo hoots.", "gold": "True", "k": 1, **asked})


def test_musr_as_its_authors_and_as_hugging_face_have_it(tmp_path):
    asked = [{"question": q, "choices": ["1", "0"], "answer": n} for n, q in enumerate("PQ")]
    (tmp_path / "a.json").write_text(json.dumps([{"context": "A tale.", "questions": asked}]))
    header = ["narrative", "question", "choices", "answer_index", "answer_choice"]
    rows = [["A tale.", q["question"], q["choices"], q["answer"], "-"] for q in asked]

    template, read = benchmark(tmp_path / "a.json")

    assert (template, [r.gold_key for r in read]) == ("narrative", ["A", "B"])
    assert read[0].question.context == "A tale."
    assert benchmark(write_csv(tmp_path / "b.csv", header, *rows)) == (template, read)


def test_sara(tmp_path):
    header = ["index", "case id", "statute", "description", "question", "text", "answer"]
    rows = [[0, "s9", "  (a) Law.", "Facts.", "Due?", "-", "Contradiction"]]
    rows.append([1, "t1", "Law.", "Facts.", "How much?", "-", "$12"])

    template, (case, amount) = benchmark(write_csv(tmp_path / "a", header, *rows, delimiter="\t"))

    assert (template, case.question.id, case.gold_key) == ("statute", "s9", "B")
    assert (case.question.context, case.traces_given) == ("(a) Law.\n\nFacts.", False)
    assert (amount.question.choices, amount.gold_key) == ((), "12")


def test_gpqa_is_shuffled_by_the_seed_and_not_by_the_order_of_rows(tmp_path):
    header = ["Question", "Correct Answer", *(f"Incorrect Answer {n}" for n in "123"), "Record ID"]
    rows = [[f"Which is {n}?", "B\n", "1", "2", "3", f"r{n}"] for n in range(20)]
    path = write_csv(tmp_path / "a.csv", header, *rows)

    template, read = benchmark(path)

    assert (template, read[0].question.id) == ("multiple-choice", "r0")
    assert {r.gold_key for r in read} == set("ABCD")
    assert {r.question.choices["ABCD".index(r.gold_key)] for r in read} == {"B"}
    assert outcomes(write_csv(tmp_path / "b.csv", header, *rows[::-1])) == read[::-1]
    assert outcomes(path, seed=1) != read
