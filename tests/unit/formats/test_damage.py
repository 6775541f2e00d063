"""Text as careless programs write it: UTF-16, half an emoji, unescaped LaTeX, names in any case."""

import gzip
import json

import pytest

from reasoning_consensus.formats.readers.known_formats import read_text
from reasoning_consensus.text.latex import swallowed_commands
from tests.support.builders import parsed, question, write_lines
from tests.support.files import outcomes
from tests.unit.formats.test_logs import archive, header, request, result, sample

HALF, MENDED = "Zinc \ud83d, 😀, \\ud83d. Answer: C", "Zinc \ufffd, 😀, \\ud83d. Answer: C"
LINE = question({"model": "m", "text": "Café 上. Answer: 3"})


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(LINE, ensure_ascii=False) + "\r\n",
        json.dumps([LINE], ensure_ascii=False, indent=1),
        json.dumps(header() | {"plan": {}, "samples": [sample("Café. ANSWER: B")]}, indent=1),
        "question\tmodel\ttext\r\nCafé?\tm\t上. Answer: 3\r\n",
        "question,model,text\nCafé?,m,上. Answer: 3\n",
    ],
    ids=["lines", "array", "log", "tsv", "csv"],
)
def test_a_byte_order_mark_names_the_encoding(tmp_path, content, encoding):
    (tmp_path / "plain").write_bytes(content.encode())
    (tmp_path / "marked").write_bytes(marked := f"\ufeff{content}".encode(encoding))
    (tmp_path / "packed").write_bytes(gzip.compress(marked))

    [expected] = outcomes(tmp_path / "plain")

    assert expected.traces[0].verdict_key
    assert outcomes(tmp_path / "marked") == outcomes(tmp_path / "packed") == [expected]
    assert read_text(tmp_path / "marked") == read_text(tmp_path / "plain")


def test_half_a_surrogate_pair_is_replaced_wherever_it_comes_from(tmp_path):
    line = question({"model": "m", "text": HALF, HALF: [HALF]}, context=HALF)
    logged = sample(HALF, input=HALF)
    table = tmp_path / "t.csv"
    table.write_bytes(f'question,model,text\nQ?,m,"{HALF}"'.encode("utf-16", "surrogatepass"))
    sources = [
        [line],
        [{"question": HALF, "model": "m", "response": HALF}],
        [table],
        [write_lines(tmp_path / "lines", line)],
        [write_lines(tmp_path / "array", [line])],
        [write_lines(tmp_path / "log", header() | {"plan": {}, "samples": [logged]})],
        [archive(tmp_path / "z", {"header.json": header(), "samples/1_epoch_1.json": logged})],
        [write_lines(tmp_path / "in", request()), write_lines(tmp_path / "out", result(HALF))],
    ]

    assert [outcomes(*each)[0].traces[0].text for each in sources] == [MENDED] * len(sources)


def test_a_given_answer_with_unescaped_latex_equals_an_escaped_one():
    row = {"question": "Q?", "model": "m", "text": "t", "gold": "\frac{1}{2}", "verdict": "\theta"}
    line = question({"model": "m", "text": "t", "answer": "\theta"}, gold="\frac{1}{2}")

    for found in outcomes(row, line):
        assert (found.gold, found.traces[0].verdict) == ("\\frac{1}{2}", "\\theta")


@pytest.mark.parametrize(
    "text", ["if x:\n\treturn 1\n\text = 2", "a\tan apple\to be", "end.\fand the next", "a\r\nb"]
)
def test_ordinary_tabs_and_page_breaks_are_no_latex(text):
    assert not swallowed_commands(text)


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("$\nabla f$, $x \neq 0$ and $\nu$", ["\\nabla", "\\neq", "\\nu"]),
        ("Let \neq = 1 and \nequal parts.\neq 3 gives\nu = 2", []),
    ],
)
def test_a_line_break_is_latex_only_where_it_can_be_nothing_else(text, commands):
    assert swallowed_commands(text) == commands


@pytest.mark.parametrize("text", ["\x1b[1;32mAnswer: 25\x1b[0m\x1b[?25h", "Answer: 25\0\0"])
def test_what_a_terminal_would_not_show_is_no_part_of_a_verdict(text):
    [trace] = parsed(question({"model": "m", "text": text})).traces

    assert (trace.text, trace.verdict) == (text, "25")
