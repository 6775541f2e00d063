"""A gold answer that is one choice's letter and another's text."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reasoning_consensus.errors import FieldError
from tests.support.builders import parsed, question, write_lines
from tests.support.files import outcomes, write_csv
from tests.unit.formats.test_logs import header, sample

GROUPS = ["O", "A", "B", "AB"]
SPELLINGS = ["A", "B", "C", "b", "B.", "(A)", "(B)", "(C)", "B)", "(B) A", "option (B)", "x", "AB"]


def ways_out(message):
    return re.findall(r"(?:write|, or) '(.+?)' for the choice", message)


@pytest.mark.parametrize("gold", ["B", " B ", "b", "B.", "**B**"])
def test_it_is_refused_with_a_way_to_write_each_meaning(gold):
    with pytest.raises(FieldError, match="letter of choice B and the text of choice C") as caught:
        parsed(question(choices=GROUPS, gold=gold))

    assert (caught.value.field, ways_out(str(caught.value))) == ("gold", ["(B)", "(C)"])


@given(st.lists(st.sampled_from(SPELLINGS), min_size=1, unique=True))
def test_both_ways_work_whatever_the_other_choices(others):
    choices = ["B", *(choice for choice in others if choice not in ("B", "B.")), "y"]
    with pytest.raises(FieldError) as caught:
        parsed(question(choices=choices, gold="B"))

    golds = ways_out(str(caught.value))
    assert [parsed(question(choices=choices, gold=gold)).gold_key for gold in golds] == ["B", "A"]


@pytest.mark.parametrize(
    ("choices", "gold", "key"),
    [
        (["A", "B", "AB", "O"], "B", "B"),
        (GROUPS, "AB", "D"),
        (GROUPS, "D", "D"),
        (["b", "a"], "B", "B"),
        (["b", "a"], "b", "A"),
    ],
)
def test_one_with_a_single_meaning_stands(choices, gold, key):
    assert parsed(question(choices=choices, gold=gold)).gold_key == key


def test_a_table_is_refused_unless_it_says_which_it_means(tmp_path):
    def read(columns, *cells, **options):
        rows = ["question", "choices", *columns], ["Which?", "|".join(GROUPS), *cells]
        [found] = outcomes(write_csv(tmp_path / "t.csv", *rows), **options)
        return found if isinstance(found, str) else found.gold_key

    assert [read(["gold"], way) for way in ways_out(read(["gold"], "B"))] == ["B", "C"]
    assert read(["gold"], 1, gold_base=0) == "B"
    assert read(["answer", "answer_index"], "B", 1) == "B"
    assert ways_out(read(["answer", "answer_index"], "B", 2))
    assert read(["answer", "answer_index"], "B", 2, gold_base=0) == "C"


def test_benchmarks_and_logs_mean_the_letter(tmp_path):
    musr = {"narrative": "n", "question": "Which?", "choices": GROUPS, "answer_index": 1}
    arc = {"question": "Which?", "choices": {"text": GROUPS, "label": [*"ABCD"]}, "answerKey": "B"}
    logs = [
        header(model) | {"plan": {}, "samples": [sample(choices=choices, target=target)]}
        for model, choices, target in [("a", GROUPS, "B"), ("b", GROUPS[::-1], "C")]
    ]
    logs = [write_lines(tmp_path / f"{n}.json", log) for n, log in enumerate(logs)]
    for name, row in {"musr": musr, "arc": arc}.items():
        (tmp_path / name).write_text(json.dumps([row]))
    wrong = [f"Incorrect Answer {n}" for n in (1, 2, 3)]
    gpqa = write_csv(tmp_path / "g", ["Question", "Correct Answer", *wrong], ["Which?", *"ABCD"])

    for paths in [tmp_path / "musr"], [tmp_path / "arc"], logs:
        assert [found.gold_key for found in outcomes(*paths)] == ["B"]
    for seed in range(6):
        [found] = outcomes(gpqa, seed=seed)
        assert found.question.choices["ABCD".index(found.gold_key)] == "A"
