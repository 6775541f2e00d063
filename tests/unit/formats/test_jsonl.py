import json

import pytest

from reasoning_consensus import InputError
from reasoning_consensus.errors import FieldError
from reasoning_consensus.formats.file_format import Replacements, parse_line
from reasoning_consensus.formats.readers import files, json_objects
from reasoning_consensus.formats.readers.known_formats import read_sources
from tests.support.builders import parsed, question

LINE = question({"model": "m", "text": "Él pagó. <answer>b</answer>"}, choices=["Sí", "No"])


def read(path):
    return [parse_line(line, Replacements()) for line in read_sources([path])]


@pytest.mark.parametrize(
    "layout", ["\ufeff{0}\n{0}\n", "{0}\r\n{0}\r\n", "\n{0}\n  \n{0}", "\ufeff\r\n{0}\n\ufeff{0}\n"]
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, layout):
    path = tmp_path / "saved.jsonl"
    path.write_bytes(layout.format(json.dumps(LINE, ensure_ascii=False)).encode())

    assert read(path) == [parsed(LINE)] * 2


@pytest.mark.parametrize(
    ("content", "field", "message"),
    [
        (b'{"question": "a"', None, "is not JSON"),
        (rb'{"question": "\sqrt{4}"}', None, "write each backslash twice"),
        (b"[1]", None, "should be a JSON object"),
        ('{"question": "é"}'.encode("cp1252"), None, "save the file as UTF-8"),
        (b'{"question": "a", "x": ' + b"[" * 100_000, None, "recursion limit"),
        ({"id": "q"}, "question", "is missing"),
        ({"question": " "}, "question", "is blank"),
        (question({"text": "t"}), "traces[0].model", "is missing"),
        (question(choices="A or B"), "choices", "valid list"),
        (question(choices=["x", "y"], gold="C"), "gold", "none of the choices"),
        (question(weighting={"name": "w", "priors": {"m": 0}}), "weighting.priors.m", "than 0"),
        (question(*[{"model": "m", "text": "t"}] * 1001), "traces", "at most 1000"),
        (question({"model": "m", "text": "t" * 1_000_001}), "traces[0].text", "at most 1000000"),
    ],
    ids=range(13),
)
def test_a_bad_line_names_its_field_and_fault(tmp_path, content, field, message):
    path = tmp_path / "bad.jsonl"
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    path.write_bytes(json.dumps(LINE).encode() + b"\n" + content)

    with pytest.raises(FieldError, match=message) as caught:
        read(path)

    assert caught.value.field == field


def test_a_line_past_the_limit_is_refused_and_the_next_is_read(tmp_path, monkeypatch):
    for module in (files, json_objects):
        monkeypatch.setattr(module, "MAX_LINE_BYTES", 2**20)
    path = tmp_path / "long.jsonl"
    path.write_text("x" * 3 * 2**20 + "\n" + json.dumps(LINE))

    long, good = read_sources([path])

    with pytest.raises(FieldError, match="is longer than"):
        parse_line(long, Replacements())
    assert (good.number, parse_line(good, Replacements())) == (2, parsed(LINE))


def test_a_missing_file_is_refused_before_any_is_read(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_sources([LINE, tmp_path / "absent.jsonl"])


def test_a_verdict_is_read_from_the_text_only_where_the_key_is_absent():
    text = {"model": "m", "text": "The answer is (B)."}
    traces = [text, text | {"answer": None}, text | {"answer": "x"}, text | {"answer": "Z"}]

    evidence = parsed(question(*traces, choices=["x", "y"]))

    assert [(t.verdict, t.verdict_key, t.discard_reason) for t in evidence.traces] == [
        ("B", "B", None),
        (None, None, "no verdict"),
        ("x", "A", None),
        ("Z", None, "the verdict is none of the choices"),
    ]


def test_numbers_and_booleans_are_read_as_their_text():
    line = question({"model": 7, "text": "t", "answer": False}, id=12, choices=[True, False])

    evidence = parsed(line | {"gold": True})

    assert (evidence.question.id, evidence.gold_key) == ("12", "A")
    assert (evidence.traces[0].model, evidence.traces[0].verdict_key) == ("7", "B")


def test_nan_is_a_missing_value(tmp_path):
    (tmp_path / "a").write_text('{"question": "Q?", "gold": NaN, "score": -1e999}')

    [evidence] = read(tmp_path / "a")

    assert (evidence.gold, evidence.metadata) == (None, {"score": None})


def test_spaces_around_a_collection_or_a_model_do_not_make_another():
    padded = question({"model": " m ", "text": "t"}, collection="tax ")

    assert parsed(padded) == parsed(question({"model": "m", "text": "t"}, collection="tax"))


def test_ids_come_from_content_and_never_change():
    sample = {"model": "m", "text": "Yes."}

    evidence = parsed({"question": "Is it so?", "traces": [sample, sample]})

    assert (evidence.question.id, evidence.question.uid) == (
        "212c6ef9d98f993a",
        "q-f6554b65ce3803641691",
    )
    assert [trace.id for trace in evidence.traces] == ["t21968e1eefac5c05", "tfb9af203bfcfbb19"]
    assert parsed({"question": "Is it so?", "context": "c"}).question.id != evidence.question.id
